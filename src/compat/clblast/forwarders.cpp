/* CLBlast's C++ interface. Each instance of a template passes its arguments to the C function for that precision. */
#include "kiln/clblast.h"
#include "kiln/clblast_c.h"
#include "os/compiler.h"
#include <complex>

namespace {

/* Converts an argument to the type that the C function takes: an enumeration by its value, and an array in place. */
template <typename To> struct as {
  template <typename From> static To from(From value) { return static_cast<To>(value); }
  template <typename Real> static To from(std::complex<Real> value) { return {{value.real(), value.imag()}}; }
  template <typename Real> static To from(const std::complex<Real> *values) { return reinterpret_cast<To>(values); }
};

template <typename... Parameters, typename... Arguments>
clblast::StatusCode call(CLBlastStatusCode (*function)(Parameters...), Arguments... arguments) {
  return static_cast<clblast::StatusCode>(function(as<Parameters>::from(arguments)...));
}

} // namespace

namespace clblast {

#define NAME(type, name) name
#define NAME_ENUM NAME

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of templates and types

#define CLBLAST_TEMPLATE(name, family)
#define CLBLAST_INSTANCE(name, family, function, c_scalar, T)                                                          \
  template <> EXPORTED StatusCode name<T>(family(CLBLAST_CXX, T), CLBLAST_C_QUEUE) {                                   \
    return call(function, family(NAME, T), queue, event);                                                              \
  }
#include "kiln/clblast_routines.h"

#define HER2K(function, R)                                                                                             \
  template <> EXPORTED StatusCode Her2k(CLBLAST_HER2K(CLBLAST_CXX, std::complex<R>, R), CLBLAST_C_QUEUE) {             \
    return call(function, CLBLAST_HER2K(NAME, , ), queue, event);                                                      \
  }
HER2K(CLBlastCher2k, float)
HER2K(CLBlastZher2k, double)

#define GEMM(gemm, buffer_size, T)                                                                                     \
  template <> EXPORTED StatusCode Gemm(CLBLAST_GEMM(CLBLAST_CXX, T), CLBLAST_C_QUEUE, cl_mem temporary) {              \
    return call(gemm, CLBLAST_GEMM(NAME, T), queue, event, temporary);                                                 \
  }                                                                                                                    \
  template <>                                                                                                          \
  EXPORTED StatusCode GemmTempBufferSize<T>(CLBLAST_GEMM_STORAGE(CLBLAST_CXX), cl_command_queue * queue,               \
                                            size_t & size) {                                                           \
    return call(buffer_size, CLBLAST_GEMM_STORAGE(NAME), queue, &size);                                                \
  }
GEMM(CLBlastHgemmWithTempBuffer, CLBlastHGemmTempBufferSize, cl_half)
GEMM(CLBlastSgemmWithTempBuffer, CLBlastSGemmTempBufferSize, float)
GEMM(CLBlastDgemmWithTempBuffer, CLBlastDGemmTempBufferSize, double)
GEMM(CLBlastCgemmWithTempBuffer, CLBlastCGemmTempBufferSize, std::complex<float>)
GEMM(CLBlastZgemmWithTempBuffer, CLBlastZGemmTempBufferSize, std::complex<double>)

EXPORTED StatusCode ClearCache() { return call(CLBlastClearCache); }
EXPORTED StatusCode FillCache(cl_device_id device) { return call(CLBlastFillCache, device); }

/* Kiln has none of CLBlast's kernels, so there are no parameters to give, set or tune. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters): CLBlast's interface fixes them

EXPORTED StatusCode RetrieveParameters(cl_device_id device, const std::string &kernel, Precision precision,
                                       CLBLAST_PARAMETERS &parameters) {
  return StatusCode::kSuccess;
}

EXPORTED StatusCode OverrideParameters(cl_device_id device, const std::string &kernel, Precision precision,
                                       const CLBLAST_PARAMETERS &parameters) {
  return StatusCode::kSuccess;
}

#define TUNER_IN(T, name, ...)                                                                                         \
  template <>                                                                                                          \
  EXPORTED StatusCode name<T>(cl_command_queue * queue, __VA_ARGS__, double fraction,                                  \
                              CLBLAST_PARAMETERS &parameters) {                                                        \
    return StatusCode::kSuccess;                                                                                       \
  }
#define TUNER(...)                                                                                                     \
  TUNER_IN(cl_half, __VA_ARGS__)                                                                                       \
  TUNER_IN(float, __VA_ARGS__)                                                                                         \
  TUNER_IN(double, __VA_ARGS__)                                                                                        \
  TUNER_IN(std::complex<float>, __VA_ARGS__)                                                                           \
  TUNER_IN(std::complex<double>, __VA_ARGS__)
CLBLAST_TUNERS(TUNER)

// NOLINTEND(misc-unused-parameters)
// NOLINTEND(bugprone-macro-parentheses)

} // namespace clblast

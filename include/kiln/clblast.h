/* CLBlast's C++ interface, as Kiln's libclblast implements it. clblast_routines.h lists the routines. Each is a
 * template on half, float, double, std::complex<float> or std::complex<double>, and ends with a pointer to a queue and
 * an optional pointer to an event. */
#ifndef KILN_CLBLAST_H
#define KILN_CLBLAST_H
#include "clblast_common.h"
#include <cstdlib>
#include <string>
#include <unordered_map>

namespace clblast {

#define CLBLAST_CXX_STATUS(name, value) k##name = (value),
enum class StatusCode { CLBLAST_STATUSES(CLBLAST_CXX_STATUS) };
enum class Layout { kRowMajor = 101, kColMajor };
enum class Transpose { kNo = 111, kYes, kConjugate };
enum class Triangle { kUpper = 121, kLower };
enum class Diagonal { kNonUnit = 131, kUnit };
enum class Side { kLeft = 141, kRight };
enum class KernelMode { kCrossCorrelation = 151, kConvolution };
enum class Precision {
  kAny = -1,
  kHalf = 16,
  kSingle = 32,
  kDouble = 64,
  kComplexSingle = 3232,
  kComplexDouble = 6464
};

#define CLBLAST_CXX(type, name) type name
#define CLBLAST_CXX_ENUM CLBLAST_CXX
#define CLBLAST_CXX_QUEUE cl_command_queue *queue, cl_event *event = nullptr

#define CLBLAST_TEMPLATE(name, family) template <typename T> StatusCode name(family(CLBLAST_CXX, T), CLBLAST_CXX_QUEUE);
#define CLBLAST_INSTANCE(name, family, c_function, c_scalar, cxx_scalar)
#include "clblast_routines.h"

template <typename T, typename R> StatusCode Her2k(CLBLAST_HER2K(CLBLAST_CXX, T, R), CLBLAST_CXX_QUEUE);

/* Kiln keeps its own scratch: the size that a GEMM asks for is 0, and its temporary buffer is ignored. */
template <typename T> StatusCode Gemm(CLBLAST_GEMM(CLBLAST_CXX, T), CLBLAST_CXX_QUEUE, cl_mem temporary = nullptr);
template <typename T>
StatusCode GemmTempBufferSize(CLBLAST_GEMM_STORAGE(CLBLAST_CXX), cl_command_queue *queue, size_t &size);

/* Releases Kiln's programs and scratch, for every context. */
StatusCode ClearCache();

/* The rest succeed and do nothing. Kiln compiles a program when a call first needs it, and is tuned by kiln-tune. */
#define CLBLAST_PARAMETERS std::unordered_map<std::string, size_t>
StatusCode FillCache(cl_device_id device);
StatusCode RetrieveParameters(cl_device_id device, const std::string &kernel, Precision precision,
                              CLBLAST_PARAMETERS &parameters);
StatusCode OverrideParameters(cl_device_id device, const std::string &kernel, Precision precision,
                              const CLBLAST_PARAMETERS &parameters);

// clang-format off
#define CLBLAST_TUNERS(X) \
  X(TuneXaxpy, size_t n) X(TuneXdot, size_t n) X(TuneXgemv, size_t m, size_t n) X(TuneXger, size_t m, size_t n) \
  X(TuneCopy, size_t m, size_t n) X(TunePad, size_t m, size_t n) X(TuneTranspose, size_t m, size_t n) \
  X(TunePadtranspose, size_t m, size_t n) X(TuneXgemm, size_t m, size_t n, size_t k) \
  X(TuneXgemmDirect, size_t m, size_t n, size_t k) X(TuneInvert, size_t m, size_t n, size_t k)
// clang-format on
#define CLBLAST_TUNER(name, ...)                                                                                       \
  template <typename T>                                                                                                \
  StatusCode name(cl_command_queue *queue, __VA_ARGS__, double fraction, CLBLAST_PARAMETERS &parameters);
CLBLAST_TUNERS(CLBLAST_TUNER)

} // namespace clblast
#endif

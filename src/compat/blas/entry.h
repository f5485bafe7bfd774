/* What the kinds of signatures.h mean in Fortran and in CBLAS, and the entry points that are made from them. */
#pragma once
#include "compat/signatures.h"
#include "face.h"
#include "os/integer.h"
#include <limits.h>
#include <string.h>

/* A precision is Kiln's type, and the C types of a scalar, of a scalar as CBLAS passes it, and of a real scalar. */
#define SINGLE KILN_F32, float, float, float
#define DOUBLE KILN_F64, double, double, double
#define COMPLEX KILN_C32, float complex, const float complex *, float
#define DOUBLE_COMPLEX KILN_C64, double complex, const double complex *, double

/* An unknown letter gives a value out of range. */
static inline int choice_of(char letter, const char *letters, int first) {
  return first + (int)(strchrnul(letters, ascii_upper(letter)) - letters);
}

#define FORTRAN_PARAMETER_CHOICE(name, letters, first) , const char *name
#define FORTRAN_PARAMETER_SIZE(name) , const int *name
#define FORTRAN_PARAMETER_SCALAR(T, name) , const T *name
#define FORTRAN_PARAMETER_ARRAY(name) , void *name
#define FORTRAN_PARAMETER_INPUT FORTRAN_PARAMETER_SCALAR
#define FORTRAN_PARAMETER_RESULT()
#define FORTRAN_PARAMETER_VECTOR(name) FORTRAN_PARAMETER_ARRAY(name), const int *name##_stride
#define FORTRAN_PARAMETER_MATRIX FORTRAN_PARAMETER_VECTOR
#define FORTRAN_PARAMETER_END

#define CBLAS_PARAMETER_LAYOUT() , int layout
#define CBLAS_PARAMETER_CHOICE(name, letters, first) , int name
#define CBLAS_PARAMETER_SIZE(name) , int name
#define CBLAS_PARAMETER_SCALAR(T, name) , T name
#define CBLAS_PARAMETER_ARRAY(name) , void *name
#define CBLAS_PARAMETER_INPUT CBLAS_PARAMETER_SCALAR
#define CBLAS_PARAMETER_RESULT()
#define CBLAS_PARAMETER_VECTOR(name) CBLAS_PARAMETER_ARRAY(name), int name##_stride
#define CBLAS_PARAMETER_MATRIX CBLAS_PARAMETER_VECTOR
#define CBLAS_PARAMETER_END

#define FORTRAN_FIELD_CHOICE(name, letters, first) .name = choice_of(*(name), letters, first),
#define FORTRAN_FIELD_SIZE(name) .name = *(name),
#define FORTRAN_FIELD_SCALAR(T, name) .name = *(name),
#define FORTRAN_FIELD_ARRAY(name) .name = {name, 0, 1},
#define FORTRAN_FIELD_INPUT(T, name) FORTRAN_FIELD_ARRAY(name)
#define FORTRAN_FIELD_RESULT()
#define FORTRAN_FIELD_VECTOR(name) .name = {name, 0, *name##_stride},
#define FORTRAN_FIELD_MATRIX FORTRAN_FIELD_VECTOR
#define FORTRAN_FIELD_END

#define CBLAS_FIELD_LAYOUT() .layout = layout,
#define CBLAS_FIELD_CHOICE(name, letters, first) .name = (name),
#define CBLAS_FIELD_SIZE(name) .name = (name),
#define CBLAS_FIELD_SCALAR(T, name) .name = *_Generic(name, float : &(name), double : &(name), default : (name)),
#define CBLAS_FIELD_ARRAY(name) .name = {name, 0, 1},
#define CBLAS_FIELD_INPUT(T, name) .name = {&(name), 0, 1},
#define CBLAS_FIELD_RESULT()
#define CBLAS_FIELD_VECTOR(name) .name = {name, 0, name##_stride},
#define CBLAS_FIELD_MATRIX CBLAS_FIELD_VECTOR
#define CBLAS_FIELD_END

/* The parameters by name, to hand on to the host BLAS, and their rules. Both interfaces share these. */
#define NAME_LAYOUT() , layout
#define NAME_CHOICE(name, letters, first) , name
#define NAME_SIZE(name) , name
#define NAME_SCALAR(T, name) , name
#define NAME_ARRAY(name) , name
#define NAME_INPUT(T, name) , name
#define NAME_RESULT()
#define NAME_VECTOR(name) , name, name##_stride
#define NAME_MATRIX NAME_VECTOR
#define NAME_END

#define RULE(rule, name, least, most) {rule, offsetof(blas_call, name), least, most},
#define RULE_LAYOUT() RULE(IN_RANGE, layout, ROW_MAJOR, ROW_MAJOR + 1)
#define RULE_CHOICE(name, letters, first) RULE(IN_RANGE, name, first, (first) + sizeof(letters) - 2)
#define RULE_SIZE(name) RULE(IN_RANGE, name, 0, INT_MAX)
#define RULE_SCALAR(T, name) RULE_ARRAY(name)
#define RULE_ARRAY(name) RULE(ANYTHING, name, 0, 0)
#define RULE_INPUT(T, name) RULE_ARRAY(name)
#define RULE_RESULT()
#define RULE_VECTOR(name) RULE_ARRAY(name) RULE(INCREMENT, name, 0, 0)
#define RULE_MATRIX(name) RULE_ARRAY(name) RULE(LEADING_DIMENSION, name, 0, 0)
#define RULE_END

/* Above level 1, a signature starts with the layout, which Fortran lacks. */
#define WITHOUT_LAYOUT(...) AFTER_FIRST(__VA_ARGS__)

/* The host BLAS's function, looked up once. `cache` points to itself if there is none. */
static inline void *host_function(void *_Atomic *cache, const char *name) {
  void *function = atomic_load_explicit(cache, memory_order_acquire);
  if (!function) {
    function = find_host_function(name);
    *cache = function = function ? function : cache;
  }
  return function == cache ? NULL : function;
}

/* The body of an entry point. `forward` calls `host`, and `result_` is where a function's result belongs. */
#define BODY(symbol, blas, kiln_type_, interface, signature, result_, forward)                                         \
  static const blas_argument rules[] = {EACH(RULE_, signature)};                                                       \
  static const entry_point entry = {#symbol, rules, COUNT_OF(rules)};                                                  \
  static void *_Atomic cache;                                                                                          \
  __typeof__(symbol) *host = host_function(&cache, #symbol);                                                           \
  if (host && level_of(blas) < lowest_offloaded_level) {                                                               \
    forward;                                                                                                           \
  } else {                                                                                                             \
    blas_call call = {                                                                                                 \
        .routine = (blas), .type = (kiln_type_), .result = {result_, 0, 1}, EACH(interface##_FIELD_, signature)};      \
    double started = 0;                                                                                                \
    if (!offload(&entry, &call, host, &started) && host)                                                               \
      (forward);                                                                                                       \
    if (started > 0)                                                                                                   \
      host_has_run(&entry, &call, started);                                                                            \
  }

/* Fortran passes the length of each string last. None is read here, but the host BLAS may expect room for them. */
#define LENGTH_PARAMETERS size_t, size_t, size_t, size_t
#define FORTRAN_SUBROUTINE(symbol, blas, type, signature)                                                              \
  EXPORT void symbol(LIST(FORTRAN_PARAMETER_, signature)) {                                                            \
    typedef void with_lengths(LIST(FORTRAN_PARAMETER_, signature), LENGTH_PARAMETERS);                                 \
    BODY(symbol, blas, type, FORTRAN, signature, NULL,                                                                 \
         ((with_lengths *)(void *)host)(LIST(NAME_, signature), 1, 1, 1, 1))                                           \
  }

#define CBLAS_SUBROUTINE(symbol, blas, type, signature)                                                                \
  EXPORT void symbol(LIST(CBLAS_PARAMETER_, signature)) {                                                              \
    BODY(symbol, blas, type, CBLAS, signature, NULL, host(LIST(NAME_, signature)))                                     \
  }

/* The device's result replaces `start`, which is what reference BLAS returns for an empty vector. */
#define FUNCTION(symbol, blas, type, interface, signature, returned, start)                                            \
  EXPORT returned symbol(LIST(interface##_PARAMETER_, signature)) {                                                    \
    returned value = start;                                                                                            \
    BODY(symbol, blas, type, interface, signature, &value, value = host(LIST(NAME_, signature)))                       \
    return value;                                                                                                      \
  }

/* Kiln's indices are 32 bits wide here and start at 0, and -1 stands for none. */
#define SEARCH_FUNCTION(symbol, type, interface, signature, returned, first)                                           \
  EXPORT returned symbol(LIST(interface##_PARAMETER_, signature)) {                                                    \
    int32_t index = -1;                                                                                                \
    BODY(symbol, IAMAX, type, interface, signature, &index, index = (int32_t)host(LIST(NAME_, signature)) - (first))   \
    return index < 0 ? 0 : (returned)index + (first);                                                                  \
  }

#define CBLAS_DOT_SUBROUTINE(symbol, blas, type, signature, T)                                                         \
  EXPORT void symbol(LIST(CBLAS_PARAMETER_, signature), void *result) {                                                \
    T value = 0;                                                                                                       \
    BODY(symbol, blas, type, CBLAS, signature, &value, host(LIST(NAME_, signature), &value))                           \
    memcpy(result, &value, sizeof value);                                                                              \
  }

/* Each of these defines a routine's Fortran and CBLAS symbols in one precision. */
#define LEVEL_1(fortran, cblas, blas, precision) SUBROUTINES(fortran, cblas, blas, WHOLE, precision)
#define LEVEL_2(fortran, cblas, blas, precision) SUBROUTINES(fortran, cblas, blas, WITHOUT_LAYOUT, precision)
#define LEVEL_3 LEVEL_2
#define SUBROUTINES(fortran, cblas, blas, in_fortran, type, T, PASSED, R)                                              \
  FORTRAN_SUBROUTINE(fortran, blas, type, (in_fortran(blas##_SIGNATURE(T, R))))                                        \
  CBLAS_SUBROUTINE(cblas, blas, type, (blas##_SIGNATURE(PASSED, R)))

#define REAL_FUNCTION(fortran, cblas, blas, precision, returned)                                                       \
  FUNCTIONS(fortran, cblas, blas, returned, 0, 0, precision)
#define SHIFTED_DOT(fortran, cblas, precision) FUNCTIONS(fortran, cblas, SDSDOT, float, *alpha, alpha, precision)
#define FUNCTIONS(fortran, cblas, blas, returned, fortran_start, cblas_start, type, T, PASSED, R)                      \
  FUNCTION(fortran, blas, type, FORTRAN, (blas##_SIGNATURE(T, R)), returned, fortran_start)                            \
  FUNCTION(cblas, blas, type, CBLAS, (blas##_SIGNATURE(PASSED, R)), returned, cblas_start)

#define COMPLEX_DOT(fortran, cblas, blas, precision) COMPLEX_DOTS(fortran, cblas, blas, precision)
#define COMPLEX_DOTS(fortran, cblas, blas, type, T, PASSED, R)                                                         \
  FUNCTION(fortran, blas, type, FORTRAN, (DOT_SIGNATURE(T, R)), T, 0)                                                  \
  CBLAS_DOT_SUBROUTINE(cblas, blas, type, (DOT_SIGNATURE(T, R)), T)

#define SEARCH(fortran, cblas, precision) SEARCHES(fortran, cblas, precision)
#define SEARCHES(fortran, cblas, type, T, PASSED, R)                                                                   \
  SEARCH_FUNCTION(fortran, type, FORTRAN, (IAMAX_SIGNATURE(T, R)), int, 1)                                             \
  SEARCH_FUNCTION(cblas, type, CBLAS, (IAMAX_SIGNATURE(T, R)), size_t, 0)

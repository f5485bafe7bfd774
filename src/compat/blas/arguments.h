/* A call's arguments: reading them from a frame, checking them as reference BLAS and LAPACK do, and its result. */
#pragma once
#include "frame.h"
#include "symbols.h"

typedef struct {
  blas_call call;
  int integer_size; /* in bytes */
  union {           /* of a function; call.result points here */
    int64_t index;
    float real;
    double complex widest;
  } value;
  void *value_address; /* where one of CBLAS's _sub functions wants the value */
} decoded_call;

void decode(const blas_function *function, const call_frame *frame, int integer_size, decoded_call *decoded);

/* Puts a function's value where its caller expects it. */
void return_value(const blas_function *function, const decoded_call *decoded, call_frame *frame);

/* The position of the first bad argument, from 1, or else 0. */
int first_bad_argument(const blas_function *function, const blas_call *call, const blas_work *work);

/* Whether reference BLAS or LAPACK returns at once. */
bool has_nothing_to_do(const blas_call *call, const blas_work *work);

/* A bit for each word of a frame that gives one of the function's sizes. */
uint32_t size_positions(const blas_function *function);

/* Whether every size is so small that the call need not be decoded. It reads only the low half of a 64-bit size. */
static inline bool is_small_call(const blas_function *function, uint32_t positions, const call_frame *frame) {
  enum { SMALL = 128 };
  uint32_t all = 0;
  for (; positions; positions &= positions - 1) {
    argument_word word = frame_word(frame, __builtin_ctz(positions));
    all |= function->interface == CBLAS ? (uint32_t)word.integer : *(const uint32_t *)word.pointer;
  }
  return all < SMALL;
}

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

/* The index of the view that was made from one of a call's operands, or -1. */
static inline int view_of(const blas_work *work, const blas_operand *source) {
  int view = work->view_count - 1;
  while (view >= 0 && work->sources[view] != source)
    view--;
  return view;
}

/* The position of the first bad argument, from 1, or else 0. */
int first_bad_argument(const blas_function *function, const blas_call *call, const blas_work *work);

/* Whether reference BLAS or LAPACK returns at once. */
bool has_nothing_to_do(const blas_call *call, const blas_work *work);

/* Where a frame has three sizes whose product is small only if the call cannot gain from a device. They may repeat. */
typedef struct {
  uint8_t words[3];
  bool are_pointers;
} size_positions;

size_positions find_sizes(const blas_function *function);

/* Whether a call is too small to be worth decoding. It reads only the low half of a 64-bit size. */
static inline bool is_small_call(size_positions positions, const call_frame *frame) {
  uint64_t sizes[3];
  for (int i = 0; i < 3; i++) {
    argument_word word = frame_word(frame, positions.words[i]);
    sizes[i] = positions.are_pointers ? *(const uint32_t *)word.pointer : (uint32_t)word.integer;
  }
  uint64_t limit = 1 << 22, area = sizes[0] * sizes[1];
  return area < limit && area * sizes[2] < limit;
}

/* A call as the registers and the stack hold it, and the contract between entry.S and the C code.
 *
 * An exported function does not know its caller's signature: integers may have 64 bits, and Fortran may add hidden
 * arguments. So it never makes a typed call to the host. It finds the caller's route and jumps to the route's target
 * with the arguments where they were. If there is no route yet, or its target is null, it first saves the registers in
 * a call_frame and asks dispatch(). */
#pragma once

/* Offsets in a route (route.h), and in a call_frame. */
#define ROUTE_START 0
#define ROUTE_END 8
#define ROUTE_NEXT 16
#define ROUTE_TARGET 24
#define FRAME_STACK 72
#define FRAME_CALLER 80
#define FRAME_VECTORS 96
#define FRAME_SIZE 224

/* More words than any routine takes on the stack, with Fortran's string lengths. */
#define STACK_WORDS 16

#ifndef __ASSEMBLER__
#include <stddef.h>
#include <stdint.h>

/* After the argument registers comes one more: %rax, which counts a variadic call's vectors and carries the result, or
 * x8, which points to a result in memory. A float complex result lies in one register, or in two. */
#ifdef __x86_64__
enum { INTEGER_REGISTERS = 6, RESULT_REGISTER = 6, FLOATS_PER_RESULT_REGISTER = 2 };
#else
enum { INTEGER_REGISTERS = 8, RESULT_REGISTER = 0, FLOATS_PER_RESULT_REGISTER = 1 };
#endif

typedef union {
  int64_t integer;
  void *pointer;
} argument_word;

typedef struct {
  argument_word integers[9];
  const argument_word *stack; /* the first argument that the registers had no room for */
  const char *caller;         /* the return address */
  _Alignas(16) char vectors[8][16];
} call_frame;

_Static_assert(offsetof(call_frame, stack) == FRAME_STACK && offsetof(call_frame, caller) == FRAME_CALLER &&
                   offsetof(call_frame, vectors) == FRAME_VECTORS && sizeof(call_frame) == FRAME_SIZE,
               "entry.S knows the frame by these offsets");

/* An integer or a pointer, by its position among the arguments of those kinds. */
static inline argument_word frame_word(const call_frame *frame, int position) {
  return position < INTEGER_REGISTERS ? frame->integers[position] : frame->stack[position - INTEGER_REGISTERS];
}

/* Returns the function to jump to, or null if the call is complete and the frame holds its result. */
void *dispatch(int symbol, call_frame *frame);

/* Makes the call that a frame holds, and stores the result registers in it. It is for the few calls that Kiln must see
 * the end of. The function is given `call_with_frame_return` as its return address. */
void call_with_frame(void *function, call_frame *frame);
extern const char call_with_frame_return[];

/* Calls a function on another stack, given by its highest address. */
void call_on_stack(void *argument, void (*function)(void *), void *top);
#endif

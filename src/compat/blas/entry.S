/* The exported functions. Each loads its symbol's number and goes to follow_route. frame.h has the design. */
#include "frame.h"

.macro begin_function name
  .globl \name
  .type \name, %function
  .balign 16
\name:
  .cfi_startproc
.endm

.macro end_function name
  .cfi_endproc
  .size \name, . - \name
.endm

  .text
  .hidden routes, dispatch, follow_route, call_with_frame, call_with_frame_return, call_on_stack
  .globl call_with_frame_return

#ifdef __x86_64__
#include "entry_x86_64.inc"
#else
#include "entry_aarch64.inc"
#endif

.macro export name, spelling
  begin_function \name
  enter (.Lfirst_symbol + \spelling)
  end_function \name
.endm

/* In the order of the spellings in symbols.h. */
.macro export_spellings name
  export \name, 0
  export \name\()64_, 1
  export scipy_\name, 2
  export scipy_\name\()64_, 3
.endm

#define NEXT_FUNCTION .set .Lfirst_symbol, .Lfirst_symbol + 4
#define LAPACK(name, routine, type) export_spellings name; NEXT_FUNCTION
#define BLAS(fortran, cblas, routine, type) LAPACK(fortran, routine, type); LAPACK(cblas, routine, type)
#define HELPER(name, function) export name, 0; NEXT_FUNCTION

  .set .Lfirst_symbol, 0
#include "symbols.def"

  .section .note.GNU-stack, "", %progbits

/* entry.S for AArch64, in which x9 to x17 carry no argument. */

.macro enter symbol
  mov x9, \symbol
  b follow_route
.endm

.macro open_frame
  stp x29, x30, [sp, -16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
.endm

.macro close_frame
  mov sp, x29
  .cfi_def_cfa_register sp
  ldp x29, x30, [sp], 16
  .cfi_def_cfa_offset 0
  .cfi_restore x29
  .cfi_restore x30
.endm

/* `one` and `pair` are str and stp, or ldr and ldp. */
.macro move_registers one, pair, frame
  \pair x0, x1, [\frame]
  \pair x2, x3, [\frame, 16]
  \pair x4, x5, [\frame, 32]
  \pair x6, x7, [\frame, 48]
  \one x8, [\frame, 64]
  \pair q0, q1, [\frame, FRAME_VECTORS]
  \pair q2, q3, [\frame, FRAME_VECTORS + 32]
  \pair q4, q5, [\frame, FRAME_VECTORS + 64]
  \pair q6, q7, [\frame, FRAME_VECTORS + 96]
.endm

/* A route is reached through the pointer that published it, and that dependency orders the loads. */
begin_function follow_route
  adrp x10, routes
  add x10, x10, :lo12:routes
  ldr x10, [x10, x9, lsl 3]
  b 2f
1:
  ldr x10, [x10, ROUTE_NEXT]
2:
  cbz x10, 3f
  ldp x11, x12, [x10, ROUTE_START]
  cmp x30, x11
  b.lo 1b
  cmp x30, x12
  b.hs 1b
  ldr x16, [x10, ROUTE_TARGET]
  cbz x16, 3f
  br x16
3:
  open_frame
  sub sp, sp, FRAME_SIZE
  move_registers str, stp, sp
  add x10, x29, 16
  stp x10, x30, [sp, FRAME_STACK]
  mov x0, x9
  mov x1, sp
  bl dispatch
  mov x16, x0
  move_registers ldr, ldp, sp
  close_frame
  cbz x16, 4f
  br x16
4:
  ret
end_function follow_route

begin_function call_with_frame
  open_frame
  sub sp, sp, 16 + 8 * STACK_WORDS
  str x1, [x29, -8]
  mov x16, x0
  mov x9, x1
  ldr x10, [x9, FRAME_STACK]
  .set .Loffset, 0
  .rept STACK_WORDS / 2
  ldp x11, x12, [x10, .Loffset]
  stp x11, x12, [sp, .Loffset]
  .set .Loffset, .Loffset + 16
  .endr
  move_registers ldr, ldp, x9
  blr x16
call_with_frame_return:
  ldr x9, [x29, -8]
  move_registers str, stp, x9
  close_frame
  ret
end_function call_with_frame

begin_function call_on_stack
  open_frame
  mov sp, x2
  blr x1
  close_frame
  ret
end_function call_on_stack

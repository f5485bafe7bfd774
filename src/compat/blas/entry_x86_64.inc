/* entry.S for the System V ABI of x86-64, in which %r10 and %r11 carry no argument. */

.macro enter symbol
  movl $\symbol, %r11d
  jmp follow_route
.endm

.macro open_frame
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
.endm

.macro close_frame
  leave
  .cfi_def_cfa %rsp, 8
  .cfi_restore %rbp
.endm

.macro store_registers frame
  .set .Loffset, 0
  .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
  mov %\register, .Loffset(\frame)
  .set .Loffset, .Loffset + 8
  .endr
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7
  movaps %xmm\i, FRAME_VECTORS + 16 * \i(\frame)
  .endr
.endm

.macro load_registers frame
  .set .Loffset, 0
  .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
  mov .Loffset(\frame), %\register
  .set .Loffset, .Loffset + 8
  .endr
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7
  movaps FRAME_VECTORS + 16 * \i(\frame), %xmm\i
  .endr
.endm

begin_function follow_route
  mov %r11, -16(%rsp) /* the symbol waits in the red zone, below where open_frame pushes */
  lea routes(%rip), %r10
  mov (%r10, %r11, 8), %r10
  mov (%rsp), %r11
  jmp 2f
1:
  mov ROUTE_NEXT(%r10), %r10
2:
  test %r10, %r10
  jz 3f
  cmp ROUTE_START(%r10), %r11
  jb 1b
  cmp ROUTE_END(%r10), %r11
  jae 1b
  mov ROUTE_TARGET(%r10), %r10
  test %r10, %r10
  jz 3f
  jmp *%r10
3:
  mov -16(%rsp), %r10
  open_frame
  sub $(FRAME_SIZE), %rsp
  store_registers %rsp
  mov %r11, FRAME_CALLER(%rsp)
  lea 16(%rbp), %r11
  mov %r11, FRAME_STACK(%rsp)
  mov %r10d, %edi
  mov %rsp, %rsi
  call dispatch
  mov %rax, %r11
  load_registers %rsp
  close_frame
  test %r11, %r11
  jz 4f
  jmp *%r11
4:
  ret
end_function follow_route

begin_function call_with_frame
  open_frame
  sub $(16 + 8 * STACK_WORDS), %rsp
  mov %rsi, -8(%rbp)
  mov %rdi, %r11
  mov %rsi, %r10
  mov FRAME_STACK(%r10), %rax
  .set .Loffset, 0
  .rept STACK_WORDS
  mov .Loffset(%rax), %rcx
  mov %rcx, .Loffset(%rsp)
  .set .Loffset, .Loffset + 8
  .endr
  load_registers %r10
  call *%r11
call_with_frame_return:
  mov -8(%rbp), %r10
  store_registers %r10
  close_frame
  ret
end_function call_with_frame

begin_function call_on_stack
  open_frame
  mov %rdx, %rsp
  call *%rsi
  close_frame
  ret
end_function call_on_stack

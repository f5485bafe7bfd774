#!/usr/bin/env bash
# usage: assemble.sh KERNEL_FOLDER KERNEL TARGET...
# Compiles a kernel to PTX with each of its lint-options lines, and assembles it for each target if ptxas is present.
set -euo pipefail
folder=$1 kernel=$1/$2
shift 2
builtins=/usr/lib/clc/nvptx64--nvidiacl.bc
if ! command -v clang-15 >/dev/null || [[ ! -f $builtins ]]; then
  echo "Skipped: compiling to PTX needs clang-15 and libclc-15."
  exit 77
fi
PATH=$PATH:/usr/local/cuda/bin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mapfile -t programs < <(sed -n 's|^// lint-options:||p' "$kernel")
((${#programs[@]}))
for program in "${programs[@]}"; do
  read -ra options <<<"$program"
  clang-15 -x cl -cl-std=CL1.2 -O2 -w -target nvptx64-nvidia-nvcl -march=sm_80 -S -Xclang -mlink-builtin-bitcode \
    -Xclang "$builtins" -I"$folder" -D__OPENCL_VERSION__=120 -DKERNEL=checked -DIS_CPU=0 "${options[@]}" "$kernel" \
    -o "$work/plain.ptx"
  echo "compiled with$program"
  if [[ $program == *-DIN_PARTS* && $(sed -n '/begin inline asm/,/end inline asm/p' "$work/plain.ptx") == *%ctaid* ]]; then
    echo "Inline PTX reads %ctaid, which starts again from 0 in each part of a launch."
    exit 1
  fi
  if ! command -v ptxas >/dev/null; then
    echo "not assembled: there is no ptxas"
    continue
  fi
  for target; do
    sed "s/^\.version .*/.version 8.5/; s/^\.target .*/.target sm_$target/; s|//@||" "$work/plain.ptx" >"$work/$target.ptx"
    # A register limit, as the driver derives from the group's size, lets ptxas honour setmaxnreg.
    limit=$([[ $target == 90a ]] && echo 168 || echo 255)
    ptxas -O1 -arch="sm_$target" -maxrregcount="$limit" "$work/$target.ptx" -o "$work/kernel.cubin"
    echo "assembled for sm_$target"
  done
done

#!/usr/bin/env bash
# Runs the scenes of loader.c for another processor, whose entry points are other assembly code.
# Arguments: its C compiler, its libkiln_blas.so, and then the command that starts QEMU.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
source "$here/common.sh"
cc=$1 library=$2 qemu=("${@:3}")

for bits in 32 64; do
  "$cc" -O2 -shared -fPIC -DIDENTITY=$bits "$here/private_blas.c" -o "$work/blas$bits.so"
  "$cc" -O2 -shared -fPIC "$here/plugin.c" "$work/blas$bits.so" -o "$work/plugin$bits.so"
done
"$cc" "$here/loader.c" -DPLUGIN_32="\"$work/plugin32.so\"" -DPLUGIN_64="\"$work/plugin64.so\"" -o "$work/loader"

set +e
loader=("${qemu[@]}" -E "LD_PRELOAD=$library" "$work/loader")
for scene in two_hosts bare_jump tail_call; do
  KILN_OFFLOAD=auto forbid 0 . "${loader[@]}" $scene
  KILN_OFFLOAD=always forbid 0 . "${loader[@]}" $scene
done
KILN_REPORT=1 expect 0 'cblas_dasum +0 +[0-9.]+ +4 ' "${loader[@]}" two_hosts
finish

#!/usr/bin/env bash
# kiln-run, in place and installed. Arguments: kiln-run, the build folder, and a program that is linked to OpenBLAS.
set -u
source "$(dirname "$0")/common.sh"
run=$1 build=$2 guest=$3

expect 0 '^usage: kiln-run' "$run" --help
expect 125 '^usage: kiln-run' "$run" --report
expect 125 '--fast: unknown option' "$run" --fast true
expect 127 'no-such-program: No such file' "$run" no-such-program
expect 7 '^--report \$HOME; x$' "$run" -- sh -c 'echo "$1"; exit 7' sh '--report $HOME; x'
LD_PRELOAD=libm.so.6 expect 0 '^libm.so.6:/.*/libkiln_blas.so.0:/.*/libclblast.so.1$' "$run" printenv LD_PRELOAD
LD_LIBRARY_PATH='' expect 0 '^/[^:]*/kiln$' "$run" printenv LD_LIBRARY_PATH

forbid 0 . "$run" "$guest" small
expect 0 'cblas_sgemm +0 +0.0000 +2 +[0-9.]+$' "$run" --report "$guest" small blocks
expect 0 'no BLAS or LAPACK call of true reached Kiln' "$run" --report true
forbid 0 'call of true' "$run" --report sh -c '/bin/true; exec /bin/echo'

if [[ -x $build/venv/bin/python ]]; then
  KILN_OFFLOAD=always expect 0 'scipy_dgesv_64_ +1 ' "$run" --report "$build/venv/bin/python" \
    "$(dirname "$0")/../../../examples/numpy_blas.py"
else
  echo "skipped NumPy from PyPI: ./dev test installs it"
fi

# Through a symbolic link, to an installed tree that has been moved to a path with a space.
cmake --install "$build" --prefix "$work/first" >/dev/null
mv "$work/first" "$work/moved here"
ln -s "$work/moved here/bin/kiln-run" "$work/link"
KILN_OFFLOAD=always expect 0 'cblas_sgemm +1 +[0-9.]+ +0 +0.0000$' "$work/link" --report "$guest" small
expect 0 'moved here/.*/kiln/libclblast' "$work/link" cat /proc/self/maps
mv "$work/moved here" "$work/a:b"
expect 125 'cannot take a path with a colon' "$work/a:b/bin/kiln-run" true
finish

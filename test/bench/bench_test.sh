#!/usr/bin/env bash
# Runs kiln-bench as a user does. Arguments: the program, and the folders of a wrong OpenBLAS and of Kiln's drop-in.
set -u
bench=$1 wrong_blas=$2 drop_in=$3 failures=0

# expect STATUS PATTERN ARGUMENTS...: the status must match, and so must a line of the output.
expect() {
  local output status
  output=$("$bench" --time 0.001 "${@:3}" 2>&1)
  status=$?
  ((status == $1)) && grep -Eq -- "$2" <<<"$output" && return
  printf 'FAILED: kiln-bench %s\nwanted status %s and /%s/, got status %s and:\n%s\n' "${*:3}" "$1" "$2" $status "$output"
  failures=$((failures + 1))
}

expect 0 '^  level3 ' --help
expect 2 '"gemmm" is not a routine' gemmm
expect 2 '"gemm" is not a suite' --suite gemm
expect 2 '"q" is not a type' gemm -t s,q
for size in 0 -4 12x 1x2x3x4 2^31 99999999999999999999 1.5; do
  expect 2 'is not a size' gemm --size=$size
done
expect 2 'axpy has at most 1 number' axpy -s 4x4
expect 2 'is not a transposition' gemm --trans nx
expect 2 'neither left nor right' trsm --side up
expect 2 'is not a positive number' gemm --time nan
expect 2 'is not a single value' gemm --beta 0,5
expect 2 'is not a peer' gemm -p mkl
expect 2 'is empty' gemm -t ' '
expect 2 'unrecognized option' --fast
expect 2 'nothing to run' herk -t s
expect 2 'has its own shapes' level3 -s 8
expect 1 'too large' gemm -s 2^30 -p none
KILN_DEVICE='no such device' expect 1 'no such device' axpy

expect 0 '^gemm +f32 +9x8x7 \*2 \+1 +tn .*GFLOP/s.* openblas loop .*x \[1e-09x met\]' \
  ' GEMM ' -t ' F32, s' -s $'9X8x7\r' --trans T -b 2 --offset 1 --beta 2 -p OpenBLAS --target openblas=1e-9
expect 0 'launch .*\[1e\+09x MISSED\]' axpy -s 8 -p none --target launch=1e9
expect 0 '^axpy +f32 +16 +host .* launch .*\[within 2 us' overhead -r axpy -p none
expect 0 '^"[^"]+",axpy,f32,256,,1,0,openblas,ok,([-+.e0-9]+,){3}GB/s,[-+.e0-9]+,,$' axpy -s 2^8 -p openblas --csv
LD_LIBRARY_PATH=$wrong_blas expect 0 'openblas: y\(99999, 0\) of batch 0 is' axpy -s 100000 -p openblas

# Standard output holds only records, each with every field: a header, and two libraries on two sizes.
fields=$("$bench" axpy -s 3,5 --trans n,t -p openblas --time 0.001 --csv 2>/dev/null | sed 's/"[^"]*"//' | awk -F, '{print NF}' | xargs)
[[ $fields == '16 16 16 16 16' ]] || { echo "FAILED: the CSV lines have $fields fields" && failures=$((failures + 1)); }

exit $((failures > 0))

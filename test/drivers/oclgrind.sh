#!/usr/bin/env bash
# Runs each portable GPU kernel in Oclgrind, which finds data races and accesses out of bounds. kiln-bench checks the
# results. The simulator is slow, so the sizes are the least that span work-groups, or a partial one.
# usage: oclgrind.sh OCLGRIND KILN_BENCH
set -euo pipefail
oclgrind=$1 bench=$2
[[ -x $oclgrind ]] || { echo "Skipped: oclgrind is not installed." && exit 77; }
log=$(mktemp)
trap 'rm -f "$log"' EXIT

check() {
  KILN_DEVICE='' "$oclgrind" --data-races --log "$log" "$bench" "$@" -p none --time 0.00001 --calls 1
  [[ ! -s $log ]] || { head -40 "$log" && exit 1; }
}

check axpy,dot,iamax -t s -s 9001 --offset 1
check laswp,gbmv,symv,tpmv,trsv,ger,omatcopy -t s -s 37 --band 5
check gemv -t s -s 9x1100,1100x9
check gemm -t s -s 37x19x21,5x3x700 --beta 1
check symm,syrk,trsm -t s -s 19

#!/usr/bin/env bash
# Runs LAPACK's tester of linear equations with the factorisations on the device.
# Arguments: libkiln_blas.so, the folder of Debian's liblapack-test, s, d, c or z, and "all" for its own input file.
# Otherwise it takes a few sizes, and only the paths that test Kiln's routines directly.
set -euo pipefail
library=$1 folder=$2 type=$3
source "$(dirname "$0")/common.sh"

cp "$folder/${type}test.in" "$work/input"
[[ ${4-} == all ]] || sed -Ei 's/^.*(Number of values of [MN])$/3 \1/; s/^.*(Values of [MN] )/0 3 18 \1/
  s/^.*(Number of values of (NRHS|NB))$/1 \1/; s/^.*(Values of (NRHS|NB|NX))/2 \1/
  /^[SDCZ][A-Z][A-Z0-9]( |$)/{/^.(GE|PO|QR|LS)/!d}' "$work/input"

# Reference BLAS stands ahead of Kiln, or the tester's millions of tiny checks would each go to the device too.
KILN_OFFLOAD=always KILN_REPORT=1 LD_LIBRARY_PATH=$folder LD_PRELOAD="$folder/../blas/libblas.so.3 $library" \
  "$folder/xlintst$type" <"$work/input" >"$work/report" 2>&1 || echo "failed with status $?" >>"$work/report"
cat "$work/report"
for routine in getrf getrs gesv getri potrf potrs posv geqrf '(or|un)mqr' '(or|un)gqr' gels; do
  grep -Eq "^kiln: $type${routine}_ +[1-9]" "$work/report" || { echo "no $routine ran on the device" && exit 1; }
done
grep -q 'End of tests' "$work/report"
! grep -E 'fail|\*\*\*|runs on the host' "$work/report"

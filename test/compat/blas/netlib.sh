#!/usr/bin/env bash
# Runs one of Netlib's BLAS testers with every call on the device.
# Arguments: libkiln_blas.so, the tester, its input file if it has one, and a variant. Kiln is the only BLAS, unless
# the variant is "hosted" or "tiled": then it is preloaded in front of reference BLAS, and with "tiled" it cuts the
# matrices into tiles.
set -euo pipefail
library=$1 tester=$2 input=${3:-/dev/null}
source "$(dirname "$0")/common.sh"
cd "$work"

cp "$input" input
if [[ ${4-} == tiled ]]; then
  export KILN_SCRATCH_LIMIT=4K
  sed -Ei 's/^.*(NUMBER OF VALUES OF (N|INCX AND INCY))$/2 \1/; s/^[0-9 ]+  (VALUES OF N)$/2 27 \1/
           s/^[-0-9 ]+  (VALUES OF INCX)/1 -2 \1/' input
fi

hide_hosts "$library"
libraries=(LD_LIBRARY_PATH="$work/none")
[[ -z ${4-} ]] || libraries=(LD_LIBRARY_PATH="$(dirname "$tester")" LD_PRELOAD="$library")
env KILN_OFFLOAD=always KILN_LOG=builds "${libraries[@]}" "$tester" <input >report 2>&1 || echo "FAILED: status $?" >>report
find . -name '*.out' -exec cat {} + >>report
cat report
grep -q 'the host BLAS uses' report
grep -q PASS report
! grep -E 'FAIL|FATAL|SUSPECT|ABANDONED|NOT DETECTED|\*\*\*\*|on the host' report

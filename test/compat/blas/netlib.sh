#!/usr/bin/env bash
# Runs one of Netlib's BLAS testers with every call on the device.
# Arguments: libkiln_blas.so, the tester, its input file if it has one, and "tiled" to have its matrices cut into tiles.
set -euo pipefail
library=$1 tester=$2 input=${3:-/dev/null}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cp "$input" input
if [[ ${4-} == tiled ]]; then
  export KILN_SCRATCH_LIMIT=4K
  sed -Ei 's/^.*(NUMBER OF VALUES OF (N|INCX AND INCY))$/2 \1/; s/^[0-9 ]+  (VALUES OF N)$/2 27 \1/
           s/^[-0-9 ]+  (VALUES OF INCX)/1 -2 \1/' input
fi

KILN_OFFLOAD=always KILN_LOG=builds LD_PRELOAD=$library "$tester" <input >report 2>&1 || echo "FAILED: status $?" >>report
find . -name '*.out' -exec cat {} + >>report
cat report
grep -q 'the host BLAS uses' report
grep -q PASS report
! grep -E 'FAIL|FATAL|SUSPECT|ABANDONED|NOT DETECTED|\*\*\*\*|on the host' report

#!/usr/bin/env bash
# Runs ScaLAPACK's tester of distributed level 3 on two MPI ranks, with every call of both on the device.
set -euo pipefail
library=$1 tester=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Its process grids become 1 by 2 and 2 by 1.
sed -E 's/^.*(number of process grids)/2 \1/; s/^.*(values of P)$/1 2 \1/; s/^.*(values of Q)$/2 1 \1/' \
  "$(dirname "$tester")/PDBLAS3TST.dat" >PDBLAS3TST.dat
mpirun --allow-run-as-root --oversubscribe --bind-to none --mca btl self,vader --mca mpi_yield_when_idle 1 -n 2 \
  env KILN_OFFLOAD=always KILN_LOG=builds LD_PRELOAD="$library" "$tester" >report 2>&1 || { cat report && exit 1; }
tail -n 20 report
[[ $(grep -c 'the host BLAS uses' report) == 2 ]]
[[ $(grep -Ec '^ *\| +PD[A-Z0-9]+ +[0-9]+ +[1-9][0-9]* +0 +0 *$' report) == 8 ]] # tests, passed, failed, skipped
! grep -E 'on the host|ERROR' report

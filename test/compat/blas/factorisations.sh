#!/usr/bin/env bash
# LAPACK's interface, with a host and with none. Arguments: libkiln_blas.so, and the program of factorisations.c.
set -u
source "$(dirname "$0")/common.sh"
library=$1 program=$2
export KILN_LOG=calls KILN_OFFLOAD=always

hide_hosts "$library"
LD_LIBRARY_PATH=$work/none forbid 0 'host BLAS:|on the host' "$program" widths breakdowns workspaces
log=$("$program" widths breakdowns workspaces extremes 2>&1) || log="failed with status $?"
expect 0 'dgesv_ ran on the device' echo "$log"
expect 0 'dposv_ is left to the host BLAS: the matrix is singular or indefinite' echo "$log"
expect 0 'dgels_ is left to the host BLAS: A or B needs scaling' echo "$log"
forbid 0 'runs on the host' echo "$log"
KILN_OFFLOAD=never KILN_LOG='' forbid 0 . "$program" breakdowns workspaces extremes
finish

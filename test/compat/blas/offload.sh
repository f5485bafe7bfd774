#!/usr/bin/env bash
# Where calls run, and that they are right wherever they do.
# Arguments: libkiln_blas.so, the programs of client.c and extensions.c, and a slow BLAS.
set -u
source "$(dirname "$0")/common.sh"
library=$1 client=$2 extensions=$3 slow_blas=$4
export KILN_LOG=calls
on_device='cblas_sgemm ran on the device'

forbid 0 . "$client" small
KILN_OFFLOAD=never forbid 0 . "$client" repeated
KILN_OFFLOAD=$' Always\r' expect 0 "$on_device" "$client" small
KILN_OFFLOAD=yes expect 0 'KILN_OFFLOAD is "yes", not auto, always or never' "$client" small

mkdir "$work/slow" && ln -s "$slow_blas" "$work/slow/libblas.so.3"
log=$(KILN_DEVICE=${KILN_DEVICE:-0} LD_LIBRARY_PATH=$work/slow "$client" repeated transposing 2>&1) || log="failed with status $?"
expect 0 "$on_device" echo "$log"
forbid 0 'sgemm_ ran on the device' echo "$log" # from within the host's cblas_sgemm, while that is being timed

hide_hosts "$library"
LD_LIBRARY_PATH=$work/none forbid 0 host.BLAS: "$client" edges unread
LD_LIBRARY_PATH=$work/none forbid 0 host.BLAS: "$extensions" spellings triangles bfloat16 axpby copies
LD_LIBRARY_PATH=$work/none KILN_SCRATCH_LIMIT=4K forbid 0 host.BLAS: "$extensions" triangles bfloat16 copies
LD_LIBRARY_PATH=$work/none expect 0 "$on_device" "$client" small
LD_LIBRARY_PATH=$work/none KILN_DEVICE=absent expect 134 'no host BLAS, and .*absent' "$client" small

export KILN_OFFLOAD=always
forbid 0 'on the host|left to' "$client" large panels threads constant
forbid 0 'on the host|ran on the device' "$client" edges
ALLOCATION_LIMIT=4096 forbid 0 'on the host|left to' "$client" reductions structures
KILN_SCRATCH_LIMIT=1M forbid 0 'on the host' "$client" large
expect 0 'runs on the host: a transfer gave OpenCL error' "$client" failing
KILN_SCRATCH_LIMIT=1M expect 0 'runs on the host: a transfer gave OpenCL error' "$client" failing
expect 0 'runs on the host: a forked child' "$client" forking
expect 0 "$on_device" "$client" fork_then_open
expect 0 'runs on the host: a forked child' "$client" fork_after_own_opencl
KILN_LOG='' KILN_DEVICE=absent expect 0 'runs on the host: .*absent' "$client" small

if [[ $(KILN_DEVICE=cpu POCL_DEVICES='pthread pthread' "$client" small 2>&1) == *'number 1 of 2'* ]]; then
  KILN_DEVICE=cpu POCL_DEVICES='pthread pthread' OMPI_COMM_WORLD_LOCAL_RANK=3 expect 0 'number 2 of 2' "$client" small
else
  echo "skipped the choice of a device by rank: it needs PoCL to offer two"
fi
finish

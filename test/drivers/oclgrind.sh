#!/usr/bin/env bash
# Runs a test in Oclgrind, and fails if the test does or Oclgrind finds a data race or a bad access.
# usage: oclgrind.sh [OCLGRIND_OPTION...] PROGRAM [TEST_PATTERN]
set -euo pipefail
command -v oclgrind >/dev/null || { echo "Skipped: oclgrind is not installed." && exit 77; }
log=$(mktemp)
trap 'head -40 "$log"; rm -f "$log"' EXIT

KILN_DEVICE='' oclgrind --data-races --log "$log" "$@"
[[ ! -s $log ]]

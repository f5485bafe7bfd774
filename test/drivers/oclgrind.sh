#!/usr/bin/env bash
# Runs a test in Oclgrind, and fails if the test does or Oclgrind finds a data race or a bad access. It also
# fails if the pattern matches no test.
# usage: oclgrind.sh [OCLGRIND_OPTION...] PROGRAM [TEST_PATTERN]
set -euo pipefail
command -v oclgrind >/dev/null || { echo "Skipped: oclgrind is not installed." && exit 77; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if KILN_DEVICE='' oclgrind --data-races --log "$work/findings" "$@" &>"$work/output" && [[ ! -s $work/findings ]] &&
  ! grep -q 'Running 0 test' "$work/output"; then
  echo "$*: $(grep PASSED "$work/output")"
else
  echo "$*: failed in Oclgrind"
  grep -v 'warnings\? generated' "$work/output"
  head -40 "$work/findings"
  exit 1
fi

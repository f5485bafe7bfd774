#!/usr/bin/env bash
# Runs the linalg tests of PyPI's NumPy and SciPy alone and under kiln-run, and fails on any new failure.
# Arguments: kiln-run, a Python that has them and pytest, and then the modules to test in place of the usual ones.
set -euo pipefail
run=$1 python=$2 modules=("${@:3}")
((${#modules[@]})) || modules=(numpy.linalg scipy.linalg)
source "$(dirname "$0")/common.sh"
cd "$work"

# tests NAME [LAUNCHER...] leaves the failures in NAME. Status 1 means only that some tests failed.
tests() {
  local status=0
  "${@:2}" "$python" -m pytest -q -p no:cacheprovider -rfE --tb=line -m 'not slow' --pyargs "${modules[@]}" \
    >"$1.log" 2>&1 || status=$?
  echo "$1: $(grep -E ' in [0-9.]+s' "$1.log" | tail -n 1)"
  ((status <= 1)) || { tail -n 40 "$1.log" && exit 1; }
  sed -En 's/^(FAILED|ERROR) //; T; s/ - .*//; p' "$1.log" | sort >"$1"
}

tests alone
for mode in auto always; do
  KILN_OFFLOAD=$mode tests $mode "$run" --report
  comm -13 alone $mode | sed 's/^/new failure: /' | grep . && failures=$((failures + 1))
done
grep '^kiln: ' always.log | head -n 20 || true
grep -Eq '^kiln: scipy_[a-z0-9_]+ +[1-9]' always.log || { echo "no call ran on the device" && exit 1; }
finish

#!/usr/bin/env bash
# Runs CLBlast's own testers (Debian's clblast-tests), which call the C++ interface, on Kiln's drop-in.
#   testers.sh LIBRARY [ROUTINE...]    every routine, if none is named
set -euo pipefail
drop_in=$1

command -v clblast_test_xgemm >/dev/null || { echo "skipped: Debian's clblast-tests is not installed" && exit 77; }
if (($# > 1)); then testers=("${@:2}") && testers=("${testers[@]/#/clblast_test_x}"); else mapfile -t testers < <(compgen -c clblast_test_x | sort -u); fi

# The testers also use CLBlast's internal helpers. So CLBlast is loaded too, by its path and after the drop-in.
clblast=$(LD_LIBRARY_PATH='' ldd "$(command -v clblast_test_xgemm)" | awk '$1 == "libclblast.so.1" { print $3 }')
output=$(mktemp)
trap 'rm "$output"' EXIT
total=0 failures=0
for tester in "${testers[@]}"; do
  # Kiln's log shows that the calls reached it.
  if KILN_LOG=calls LD_PRELOAD="$drop_in $clblast" "$tester" -q >"$output" 2>&1 && grep -q 'kiln: ' "$output"; then
    passed=$(awk '/test\(s\) passed/ { sum += $1 } END { print sum + 0 }' "$output")
    echo "$tester: $passed cases passed"
    total=$((total + passed))
    ((passed)) || failures=$((failures + 1))
  else
    grep -v '^kiln: ' "$output" || true
    echo "$tester: FAILED"
    failures=$((failures + 1))
  fi
done
echo "$total cases passed, and $failures testers failed."
((failures == 0))

#!/usr/bin/env bash
# usage: costs_test.sh SMALL_GPU_TUNE
# Fits costs on the real device, disguised by small_gpu.c, and checks where they go.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export KILN_PROFILE_DIR="$work/my profiles" KILN_CACHE_DIR=$work/cache TMPDIR=$work
fail() { echo "FAILED: $*" && exit 1; }

"$1" --fit --type f32 --minutes 0.0001 | grep -q 'old ones stay' || fail "costs were kept though time ran out"
[[ -z $(ls "$KILN_PROFILE_DIR") ]] || fail "a profile was written without costs"

"$1" --type f32 --timings "$work/timings.csv" | tee "$work/log"
grep -q '^Compiled 1 of 1 tilings' "$work/log" || fail "the workers did not compile"
profile=$(echo "$KILN_PROFILE_DIR"/*)
grep -qx '\[costs device\]' "$profile" && grep -q '^\[costs tile f32 ' "$profile" || fail "the profile lacks its costs"
(($(grep -c '^F32,.*,tile f32 ' "$work/timings.csv") > 20)) || fail "the timings are missing"

# A second fit replaces its own sections, and keeps the user's text and the costs of other types.
sed -i 's/^step = .*/step = 999999999 # mine/' "$profile"
printf '[gemm_mma f16 tall]\r\nrows = 64\r\ncolumns = 64 # keep\r\n[costs mma f64 packing]\r\nfixed = 77\r\nper_mib = 1' >>"$profile"
"$1" --fit --type f32 >/dev/null
for line in '# mine' 'columns = 64 # keep' 'fixed = 77' '\[costs device\]'; do
  (($(grep -cx "$line" "$profile") == 1)) || fail "a second fit did not leave one line \"$line\""
done
! grep -q 999999999 "$profile" || fail "an old cost outlived a second fit"

before=$(cat "$profile")
"$1" --type f32 --table "$work/table.c" >/dev/null
[[ $(cat "$profile") == "$before" ]] || fail "--table changed the profile"
grep -q '"tile", "f32"' "$work/table.c" && ! grep -q 'fixed = 77,' "$work/table.c" || fail "the table has the wrong costs"

# Workers that are stopped leave nothing behind, and the exit status tells that the cache is not full.
! "$1" --warm --type f32 --minutes 0.002 >"$work/log" && grep -q '^Compiled [0-9]* of' "$work/log" || fail "a short --warm"
! KILN_DISABLE=disk-cache "$1" --warm 2>"$work/log" && grep -q 'no disk cache' "$work/log" || fail "--warm without a cache"
[[ -z $(find "$work" -name 'kiln-tune-*') ]] || fail "temporary folders were left"
echo "Fitting passed."

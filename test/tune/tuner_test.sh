#!/usr/bin/env bash
# usage: tuner_test.sh KILN_TUNE
# Tunes against a stand-in for kiln-bench, whose times are a known function of the candidate, and then the real one.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$1" "$work/kiln-tune"
export KILN_PROFILE_DIR="$work/my profiles" TMPDIR=$work
fail() { echo "FAILED: $*" && exit 1; }

# Any candidate beats the defaults, by an amount that its values decide, unless MISCHIEF has it do something else.
cat >"$work/kiln-bench" <<'END'
#!/usr/bin/env bash
sum=$(awk '/^\[/ { n++ } n == 1 && /=/ { s += $3 } END { print s + 0 }' "$KILN_PROFILE_DIR"/*.profile)
seconds=$((sum == 0 ? 1000 : 500 + sum % 400))
if ((sum > 0)); then
  case ${MISCHIEF-} in
  crash) kill -SEGV $$ ;;
  hang) exec sleep 100 ;;
  hangup) kill -HUP $PPID && exec sleep 100 ;;
  wrong) [[ $* == *0.0001* ]] && echo '"device",gemm,f32,1,nn,1,0,kiln,WRONG,,,,,,,' && exit 1 ;;
  noise) seconds=990 ;;
  slow) sleep 0.2 ;;
  esac
fi
echo "\"device\",gemm,f32,1,nn,1,0,kiln,ok,${seconds}e-6,1,1,GFLOP/s,1,,"
END
chmod +x "$work/kiln-bench"
tune() { "$work/kiln-tune" --type F32 --class large "$@"; }
profiles() { cat "$KILN_PROFILE_DIR"/* 2>/dev/null || true; }

for mischief in crash wrong noise; do
  MISCHIEF=$mischief tune --minutes 0.02 | grep -q 'None gained' || fail "a $mischief candidate counted as a gain"
done
start=$SECONDS
MISCHIEF=hang tune --minutes 0.02 >/dev/null
((SECONDS - start < 30)) || fail "a hung candidate held the tuner past its time"
[[ -z $(profiles) ]] || fail "a profile was written without a gain"

# Ctrl-C keeps the first gain. Job control lets the tuner see the signal.
set -m
MISCHIEF=slow "$work/kiln-tune" --type f32 --class large >"$work/log" &
until [[ -n $(profiles) ]]; do kill -0 $! && sleep 0.1; done
kill -INT $!
wait $! || fail "Ctrl-C gave a failure"
set +m
grep -q "x the defaults' speed" "$work/log" || fail "the gain was not shown"
profile=$(echo "$KILN_PROFILE_DIR"/*)
grep -qx 'kiln profile 1' "$profile" && grep -q '^\[.* F32 large\]$' "$profile" || fail "the profile is incomplete"

# Values whose timing is cut short have not failed, and stay. Under nohup, a hangup does not cut it short.
before=$(profiles)
MISCHIEF=hangup tune --minutes 0.04 >/dev/null
[[ $(profiles) == "$before" ]] || fail "an interrupted timing changed the profile"
start=$SECONDS
(trap '' HUP && MISCHIEF=hangup tune --minutes 0.04 >/dev/null)
((SECONDS - start >= 2)) || fail "a hangup ended the tuner under nohup"

# A user's comments and other sections outlive a search that replaces a section, here by the faster defaults.
sed -i '/=/s/$/ # mine/' "$profile"
printf '[gemm_mma f16 tall]\r\nrows = 64\r\ncolumns = 64 # keep\r\n' >>"$profile"
chmod 640 "$profile"
MISCHIEF=crash tune --minutes 0.05 >/dev/null
[[ $(stat -c %a "$profile") == 640 ]] || fail "the profile's mode was lost"
grep -q '^# mine' "$profile" && grep -qx 'columns = 64 # keep' "$profile" || fail "the user's text was lost"
! grep -q 'F32 large' "$profile" || fail "values that crash were kept"

echo 'rows = many' >>"$profile"
before=$(profiles)
! tune 2>"$work/log" && grep -q 'line [0-9]*: rows is there twice' "$work/log" || fail "a faulty profile was not named"
[[ $(profiles) == "$before" ]] || fail "a faulty profile was changed"
rm "$profile"

for options in '--minutes 0' '--minutes soon' '--family none' 'stray' '--fit' '--warm'; do
  tune $options 2>/dev/null && fail "$options was accepted"
done
MISCHIEF=slow tune --minutes 0.01 | head -n 1 >/dev/null || fail "a closed pipe gave a failure"
[[ -z $(find "$work" -name 'kiln-tune-*') ]] || fail "temporary folders were left"

# The real kiln-bench takes the tuner's options.
"$1" --type f32 --class large --minutes 0.1 | tee "$work/log"
! grep -q 'could not be timed' "$work/log" || fail "the real kiln-bench could not be used"
"$1" --version | grep -qx 'kiln-tune [0-9.]*' || fail "--version is wrong"
echo "The tuner passed."

#!/usr/bin/env bash
# Holds Kiln's drop-in to CLBlast: the names that each exports, and what transcript.c prints on each.
#   compare.sh TRANSCRIPT FOLDER       against transcript.txt, which is what `TRANSCRIPT` prints on CLBlast 1.5.3
#   compare.sh TRANSCRIPT FOLDER all   against CLBlast itself, with every call
set -euo pipefail
program=$1 drop_in=$2

library_of() { ldd "$1" | awk '$1 == "libclblast.so.1" { print $3 }'; }
names_of() { nm -DC --defined-only --format=just-symbols "$1" | sort; }

[[ $(LD_LIBRARY_PATH=$drop_in library_of "$program") == "$drop_in/libclblast.so.1" ]]

# CLBlast also exports its internals. Its headers declare these.
declared='^(CLBlast|clblast::StatusCode clblast::[A-Za-z0-9]+<|clblast::((Clear|Fill)Cache|(Retrieve|Override)Parameters)\()'
diff <(names_of "$(library_of "$program")" | grep -E "$declared" | grep -v TunerAPI) \
  <(names_of "$drop_in/libclblast.so" | grep -v '^kiln_')

if [[ ${3-} == all ]]; then theirs=$("$program" all); else theirs=$(<"$(dirname "$0")/transcript.txt"); fi
log=$(mktemp)
trap 'rm "$log"' EXIT
ours=$(KILN_LOG=builds LD_LIBRARY_PATH=$drop_in "$program" "${@:3}" 2>"$log")
[[ $ours == *'] = '* ]]
diff --show-function-line=^CLBlast -U1 <(echo "$theirs") <(echo "$ours")

# A program that knows only CLBlast's statuses can still learn why a call was refused.
grep -q '^kiln: axpy: x needs 401 elements, its buffer holds 400$' "$log"

#!/usr/bin/env bash
# Runs a program that links CLBlast, with CLBlast and then with Kiln's drop-in, and compares what they export and print.
set -euo pipefail
program=$1 drop_in=$2

library_of() { ldd "$1" | awk '$1 == "libclblast.so.1" { print $3 }'; }
functions_of() { nm -D --defined-only --format=just-symbols "$1" | sort; }

[[ $(LD_LIBRARY_PATH=$drop_in library_of "$program") == "$drop_in/libclblast.so.1" ]]
diff <(functions_of "$(library_of "$program")" | grep '^CLBlast') <(functions_of "$drop_in/libclblast.so")

theirs=$("$program" "${@:3}")
log=$(mktemp)
trap 'rm "$log"' EXIT
ours=$(KILN_LOG=builds LD_LIBRARY_PATH=$drop_in "$program" "${@:3}" 2>"$log")
[[ $ours == *'] = '* ]]
diff --show-function-line=^CLBlast -U1 <(echo "$theirs") <(echo "$ours")

# A program that knows only CLBlast's statuses can still learn why a call was refused.
grep -q '^kiln: axpy: x needs 401 elements, its buffer holds 400$' "$log"

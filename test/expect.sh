# For tests of whole programs. Source it, call expect or forbid for each case, and end with finish.
failures=0

# expect STATUS PATTERN COMMAND...: the status must match, and so must a line of the output.
expect() { judge 0 "$@"; }

# forbid STATUS PATTERN COMMAND...: the status must match, and no line of the output may.
forbid() { judge 1 "$@"; }

judge() {
  local output status
  output=$("${@:4}" 2>&1)
  status=$?
  grep -Eq -- "$3" <<<"$output"
  (($? == $1 && status == $2)) && return
  printf 'FAILED: %s /%s/ with status %s: %s\ngot status %s and:\n%s\n' "${FUNCNAME[1]}" "$3" "$2" "${*:4}" $status "$output"
  failures=$((failures + 1))
}

finish() { exit $((failures > 0)); }

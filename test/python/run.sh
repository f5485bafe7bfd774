#!/usr/bin/env bash
# run.sh BUILD_FOLDER [pytest options]: runs the module's tests on the library in that folder.
set -euo pipefail
build=$(realpath "$1")
[[ -x $build/venv/bin/pytest ]] || { echo "skipped: there is no $build/venv, which ./dev test makes" && exit 77; }
cd "$(dirname "$0")/../.."
PYTHONPATH=$build/python PYTHONDONTWRITEBYTECODE=1 exec "$build/venv/bin/pytest" "${@:2}"

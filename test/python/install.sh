#!/usr/bin/env bash
# install.sh PYTHON: installs the package in fresh environments by each route, and uses it away from the sources.
set -euxo pipefail
python=$1 source=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH LD_LIBRARY_PATH
export KILN_CACHE_DIR=$work/cache

# The working tree as a repository, with its changes and without its build folders.
mkdir origin
git -C "$source" ls-files -z --cached --others --exclude-standard | tar -C "$source" --null --ignore-failed-read -cT - | tar -C origin -x
git -C origin init --quiet --initial-branch=main
git -C origin add .
git -C origin -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet -m Kiln

use() {
  local bin="$work/an environment/bin"
  "$bin/python" -c 'import kiln; assert kiln.matmul([[1, 2]], [3, 4]) == 11'
  KILN_OFFLOAD=always KILN_LOG=calls "$bin/kiln-run" /usr/bin/python3 -c 'import numpy; numpy.ones((99, 99)) @ numpy.eye(99)' 2>log
  grep 'dgemm.* ran on the device' log
  "$bin/kiln-run" "$bin/python" -c 'import ctypes, kiln; ctypes.CDLL("libclblast.so.1").CLBlastSgemm.__name__; assert kiln.matmul([2], [3]) == 6'
  "$bin/kiln-bench" gemm --type d --size 2 --time 0.001 --peers none
  "$bin/pip" uninstall --quiet --yes kiln-blas
}

"$python" -m venv "an environment"
pip=("$work/an environment/bin/pip" --quiet)
"${pip[@]}" wheel --no-deps --wheel-dir wheels "git+file://$work/origin"
"${pip[@]}" install wheels/kiln_blas-*-py3-none-*.whl
use
(cd origin && "${pip[@]}" install .)
use

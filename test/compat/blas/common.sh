# What the scripts of this folder share: a folder to work in, and a way to run without a host.
source "$(dirname "${BASH_SOURCE[0]}")/../../expect.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
ulimit -c 0

# hide_hosts LIBRARY: puts Kiln under every name that a host has, in $work/none, for LD_LIBRARY_PATH.
hide_hosts() {
  local name
  mkdir "$work/none"
  for name in libblas.so.3 libopenblas.so.0 libcblas.so.3 liblapack.so.3 libopenblas64_.so.0; do
    ln -s "$1" "$work/none/$name"
  done
}

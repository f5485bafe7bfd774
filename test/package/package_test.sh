#!/usr/bin/env bash
# Builds and runs the GEMM example outside the tree, with Kiln from `cmake --install`, from the .deb, or from git.
set -euxo pipefail
route=$1 source=$2 build=$3 libdir=$4
example=$source/examples/gemm.c
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

use_cmake() {
  cmake -S "$source/test/package/consumer" -B consumer -G Ninja -DEXAMPLE="$example" "$@"
  cmake --build consumer
  consumer/with_shared
  consumer/with_static
  [[ $(ldd consumer/with_static) != *libkiln* ]]
}

use_pkg_config() {
  local flags
  # Without -r, since pkg-config escapes a space with a backslash.
  read -a flags < <(PKG_CONFIG_PATH=$1/pkgconfig pkg-config --cflags --libs kiln)
  cc -std=c99 -pedantic-errors -Wall -Werror "$example" "${flags[@]}" -o as_c99
  c++ -x c++ -std=c++11 -pedantic-errors -Wall -Werror "$example" "${flags[@]}" -o as_cpp
  LD_LIBRARY_PATH=$1 ./as_c99
  LD_LIBRARY_PATH=$1 ./as_cpp
}

exported() { nm --defined-only --extern-only --format=just-symbols "$@" | grep -Ev '^$|:$' | sort; }

check_exports() {
  grep -Eo '^[a-z].*\bkiln_[a-z0-9_]+\(' "$source/include/kiln.h" | grep -Eo 'kiln_[a-z0-9_]+\($' | tr -d '(' | sort >declared
  exported -D "$1/libkiln.so" | diff declared -
  exported "$1/libkiln.a" | diff declared -
}

check_host_blas_exports() {
  exported -D "$1/libkiln_blas.so" | sed -E '/^((scipy_)?cblas_.*|.*_|RowMajorStrg)$/d' | diff /dev/null -
}

use_prefix() {
  use_cmake -DCMAKE_PREFIX_PATH="$1"
  use_pkg_config "$1/$libdir"
  for api in kiln kiln-clblast kiln-blas; do
    "$1/bin/kiln-bench" axpy --api $api --size 8 --time 0.001 --peers none
  done
}

case $route in
install)
  cmake --install "$build" --prefix first
  mv first "moved here"
  check_exports "moved here/$libdir"
  check_host_blas_exports "moved here/$libdir"
  use_prefix "$work/moved here"
  ;;
deb)
  command -v dpkg-deb || { echo "skipped: this system has no dpkg-deb" && exit 77; }
  cpack --config "$build/CPackConfig.cmake" -B "$work"
  dpkg-deb --extract kiln_*.deb root
  use_prefix "$work/root/usr"
  ;;
fetch)
  git init --quiet --initial-branch=main origin
  cp -r "$source"/{CMakeLists.txt,cmake,include,src} origin
  git -C origin add .
  git -C origin -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet -m Kiln
  use_cmake -DKILN_GIT_URL="file://$work/origin" -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON
  check_exports consumer/_deps/kiln-build/src
  ;;
esac

#!/usr/bin/env bash
# Builds a program for CLBlast from what Kiln installs, and runs it, also through a link such as update-alternatives makes.
set -euxo pipefail
rules=$1 libdir=$2
consumer=$(realpath "$(dirname "$0")/consumer")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake --install "$rules" --prefix first
mv first "moved here"
folder="$work/moved here/$libdir/kiln"

# Runs a program, and checks by Kiln's log where its call went.
runs_on_kiln() { KILN_LOG=calls "$@" 2>log && grep '^kiln: .*gemm' log; }

cmake -S "$consumer" -B with_cmake -G Ninja -DCMAKE_PREFIX_PATH="$folder"
cmake --build with_cmake
runs_on_kiln with_cmake/program

# Without -r, since pkg-config escapes a space with a backslash.
read -a flags < <(PKG_CONFIG_PATH=$folder/pkgconfig pkg-config --cflags --libs clblast)
strict=(-pedantic-errors -Wall -Wextra -Wconversion -Werror)
c++ -std=c++11 "${strict[@]}" -MD "$consumer/program.cpp" "${flags[@]}" -o with_pkg_config
grep -q 'include/kiln/clblast.h' with_pkg_config.d
runs_on_kiln ./with_pkg_config
cc -std=c99 "${strict[@]}" -fsyntax-only -xc -include clblast_half.h -include clblast_c.h /dev/null "${flags[@]}"

mkdir links
ln -s "$folder/libclblast.so.1" links
[[ $(LD_LIBRARY_PATH=$work/links ldd with_cmake/program) == *"$work/links/libclblast.so.1"* ]]
LD_LIBRARY_PATH=$work/links runs_on_kiln with_cmake/program

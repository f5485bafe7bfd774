# Sourced by ./run: fetches and builds, under $work, what each target system needs that this one lacks.
# A folder is made under another name and then renamed, so that an interrupted step starts again.

once() {
  local folder=$work/$1
  [[ ! -d $folder ]] || return 0
  rm -rf "$folder.partial" && mkdir -p "$folder.partial"
  (cd "$folder.partial" && "${@:2}")
  mv "$folder.partial" "$folder"
}

# apt with its state in the current folder, which leaves the system's alone.
private_apt() {
  mkdir -p lists/partial archives/partial && touch status
  apt-get -qq -o Dir::State::Lists="$PWD/lists" -o Dir::State::status="$PWD/status" -o Dir::Cache="$PWD" \
    -o APT::Sandbox::User="$(id -un)" "$@"
}

pip_install() { /usr/bin/python3 -m pip install --quiet --root-user-action=ignore --only-binary :all: --target . "$@"; }

# The functions of an OpenCL version, such as 120.
opencl_functions() {
  cc -E -P -DCL_TARGET_OPENCL_VERSION="$1" /usr/include/CL/cl.h | grep -oE '\bcl[A-Z][A-Za-z0-9]+ *\(' | tr -d ' (' | sort -u
}

# A library with the names of an OpenCL version, to link against: make_opencl COMPILER VERSION FILE [options]
make_opencl() {
  mkdir include
  opencl_functions "$2" | sed 's/.*/void &(void) {}/' >opencl.c
  "$1" -shared -fPIC opencl.c -o "${@:3}"
}

make_linux_opencl() { make_opencl "$1" 300 libOpenCL.so -Wl,-soname,libOpenCL.so.1 && ln -s /usr/include/CL include/CL; }

# Zig's Clang carries macOS's C library. CMake wants each tool as one word.
# Apple's OpenCL headers lie in another folder than Khronos's, and end at version 1.2.
make_macos_tools() {
  pip_install 'ziglang>=0.14,<0.18'
  local tool
  for tool in 'cc -target aarch64-macos' ar ranlib; do
    printf '#!/bin/sh\nexec "${0%%/*}/ziglang/zig" %s "$@"\n' "$tool" >"${tool%% *}"
    chmod +x "${tool%% *}"
  done
  make_opencl ./cc 120 libOpenCL.dylib
  mkdir include/OpenCL
  cp /usr/include/CL/cl{,_platform,_version}.h include/OpenCL
  sed -i 's|<CL/|<OpenCL/|' include/OpenCL/*.h
  sed -i '1i #undef CL_TARGET_OPENCL_VERSION\n#define CL_TARGET_OPENCL_VERSION 120' include/OpenCL/cl.h
  echo '#include <OpenCL/cl.h>' >include/OpenCL/opencl.h
}

make_headers() { ln -s /usr/include/CL CL && ln -s /usr/include/CL OpenCL; }

make_arm64_root() {
  local arm64=(-o APT::Architecture=arm64 -o APT::Architectures=arm64) package
  private_apt "${arm64[@]}" update
  private_apt "${arm64[@]}" install -y --download-only --no-install-recommends pocl-opencl-icd ocl-icd-opencl-dev >/dev/null
  for package in archives/*.deb; do dpkg-deb --extract "$package" .; done
  rm -r archives lists
}

pkg_config_file() {
  printf '%s\n' "Name: $1" 'Description: for the tests' 'Version: 0' 'Cflags: -I${pcfiledir}/include' \
    'Libs: -L${pcfiledir} '"-l$1" >"$1.pc"
}

# Debian has no cmocka for Windows, so this builds its source package.
make_windows_cmocka() {
  mkdir sources
  local file
  for file in /etc/apt/sources.list /etc/apt/sources.list.d/*; do
    ! grep -qs 'debian-archive-keyring\|debian.org\|ubuntu.com' "$file" ||
      sed -E 's/^(Types: )?deb( |$)/\1deb-src\2/' "$file" >"sources/${file##*/}"
  done
  local sources=(-o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$PWD/sources")
  private_apt "${sources[@]}" update
  private_apt "${sources[@]}" source --download-only cmocka
  mkdir cmocka && tar -xf cmocka_*.orig.tar.?z -C cmocka --strip-components 1
  "$mingw-gcc" -c -O1 -w -Icmocka/include -DHAVE_{SIGNAL,INTTYPES,MALLOC,STRINGS}_H -D__USE_MINGW_ANSI_STDIO=1 cmocka/src/cmocka.c
  "$mingw-ar" rc libcmocka.a cmocka.o
  sed 's/__printf__/gnu_printf/' cmocka/include/cmocka.h >include/cmocka.h
  pkg_config_file cmocka
  rm -r lists archives
}

# SciPy's build of OpenBLAS has a prefix on every name, which the import library takes off.
make_windows_openblas() {
  pip_install --platform win_amd64 --no-deps scipy-openblas32
  cp scipy_openblas32/lib/*.dll openblas.dll
  { echo EXPORTS && "$mingw-objdump" -p openblas.dll | sed -nE 's/^\s*\[ *[0-9]+\] scipy_(\w+)$/\1 == scipy_\1/p'; } >openblas.def
  "$mingw-dlltool" -d openblas.def -D openblas.dll -l libopenblas.a
  sed -E 's/\bscipy_//' scipy_openblas32/include/cblas.h >include/cblas.h
  cp scipy_openblas32/include/openblas_config.h include
  pkg_config_file openblas
}

make_windows_libraries() {
  mkdir include && ln -s /usr/include/CL include/CL
  { echo EXPORTS && opencl_functions 300; } >OpenCL.def
  "$mingw-dlltool" -d OpenCL.def -D OpenCL.dll -l libOpenCL.a
  make_windows_cmocka
  make_windows_openblas
}

# shellcheck shell=bash
# ./run package [PRESET], and the tests of what it makes.
: "${root:?}"
declare -a libraries # system.sh lists them.

declare -A architectures=([release]=amd64 [aarch64]=arm64 [armhf]=armhf)
declare -A triplets=([release]=x86_64-linux-gnu [aarch64]=aarch64-linux-gnu
  [armhf]=arm-linux-gnueabihf)
declare -A packaged=([release]=amd64 [aarch64]=aarch64 [armhf]=armhf) # The preset that is built.
packages=$root/build/packages

# need_system NAME SUITE PRESET PACKAGE...: as much of a Debian system as `qemu -L` needs.
need_system() {
  local system=$root/build/systems/$1-$2-$3 link
  unpack_debian "$system" "$2" "${architectures[$3]}" install "${@:4}"
  # Links that trixie leaves to its installer, and links that would lead to the host's files.
  for link in lib lib64; do [[ -e $system/$link ]] || ln -sfT "usr/$link" "$system/$link"; done
  find "$system" -lname '/*' -printf '%l %p\n' | while read -r target link; do
    ln -sfrT "$system$target" "$link"
  done
}

# need_emulated_python SUITE PRESET: makes usr/bin/python in that system a program for the host.
need_emulated_python() {
  need_system python "$1" "$2" python3 libpython3-dev libstdc++6
  local system=$root/build/systems/python-$1-$2 triplet=${triplets[$2]}
  # Pointer authentication, which QEMU's default Arm processor has, is very slow to emulate.
  local -A emulators=([release]=qemu-x86_64 [aarch64]='qemu-aarch64 -cpu cortex-a72')
  # shellcheck disable=SC2016 # The script expands these.
  printf '#!/bin/bash\nexec %s -L %q -0 "$0" %q "$@"\n' \
    "${emulators[$2]}" "$system" "$system/usr/bin/python3" >"$system/usr/bin/python"
  chmod +x "$system/usr/bin/python"
  # The usual pyconfig.h only points to this one, which is not on the compiler's path.
  cp -p "$system/usr/include/$triplet"/python3.*/pyconfig.h "$system"/usr/include/python3.*/
}

# notices PRESET: our licence, then those of all that the packages may contain.
notices() {
  local system='' name file site=("$root"/.venv/lib/python3*/site-packages)
  cat "$root/LICENSE" "$root/cmake/package/third-party.txt"
  if [[ $1 == release ]]; then
    dpkg-query --show "${libraries[@]}"
  else
    system=$root/build/sysroots/${triplets[$1]}
    grep -Fwf <(printf '%s\n' "${libraries[@]}") "$system/versions.txt"
    dpkg-query --show "libc6-dev-${architectures[$1]}-cross"
  fi
  local files=("${site[0]}"/{halide,nanobind}-*.dist-info/licenses/*)
  for name in "${libraries[@]}"; do files+=("$system/usr/share/doc/$name/copyright"); done
  files+=(/usr/share/doc/libc6/copyright /usr/share/common-licenses/{Apache-2.0,LGPL-2.1,MPL-2.0})
  for file in "${files[@]}"; do
    name=${file##*/usr/share/}
    printf '\n======== %s ========\n\n' "${name#"${site[0]}"/}"
    cat "$file"
  done
  printf '\n======== robin-map, a part of nanobind ========\n\n'
  sed '/\*\//q' "${site[0]}/nanobind/ext/robin_map/include/tsl/robin_map.h"
}

# make_wheel PRESET SUITE: that suite's own Python builds it, and so names its ABI and processor.
make_wheel() {
  local folder=$root/build/${packaged[$1]} site=("$root"/.venv/lib/python3*/site-packages)
  local work=$folder/wheel-$2 defines=("sbcformer_DIR=$folder/installed/lib/cmake/sbcformer"
    "nanobind_DIR=${site[0]}/nanobind/cmake" "SBCFORMER_NOTICES=$folder/third-party-notices.txt"
    "CMAKE_TOOLCHAIN_FILE=$root/cmake/${packaged[$1]}.cmake")
  need_emulated_python "$2" "$1"
  say "making the $1 wheel for the Python of Debian $2"
  rm -f "$work"/*.whl
  PYTHONPATH=${site[0]} quietly "$root/build/systems/python-$2-$1/usr/bin/python" -m build "$root" \
    --wheel --no-isolation --skip-dependency-check --outdir "$work" -Cbuild-dir="$work/build" \
    "${defines[@]/#/-Ccmake.define.}"
  # Copies the image libraries in, and finds the oldest Linux that the result runs on.
  quietly auditwheel repair --wheel-dir "$packages" "$work"/*.whl
}

package() {
  if [[ ! -v architectures[$1] ]]; then
    say "there is no package for '$1'; choose release, aarch64 or armhf"
    exit 2
  fi
  local preset=${packaged[$1]} folder=$root/build/${packaged[$1]}
  build "$preset"
  need_packages dpkg-dev file qemu-user
  need_python .venv package
  notices "$1" >"$folder/third-party-notices.txt"
  quietly cmake "$folder" -DSBCFORMER_NOTICES="$folder/third-party-notices.txt"
  compile "$preset" sbcformer_shared

  say "making the $1 Debian package"
  mkdir -p "$packages"
  rm -rf "$packages"/*{_"${architectures[$1]}".deb,_"${triplets[$1]%%-*}".whl} "$folder"/{installed,*.deb}
  (cd "$folder" && quietly cpack && mv ./*.deb "$packages")
  [[ $1 != armhf ]] || return 0
  quietly cmake --install "$folder" --strip --prefix "$folder/installed"
  make_wheel "$1" bookworm
  make_wheel "$1" trixie
}

need_packaging_system() {
  need_debian_12 "$1" "because packages made with a newer C library would not run there"
  [[ -z ${Halide_DIR-} ]] || stop "$1 takes Halide and its notices from PyPI; unset Halide_DIR"
}

command_package() {
  need_packaging_system package
  package "${1:-release}"
  realpath --relative-base=. "$packages"/*
}

# Each Debian package is unpacked with only what it declares that it depends on.
test_packages() {
  local preset suite deb
  need_packages git man-db
  for preset in "${!architectures[@]}"; do
    package "$preset"
    deb=("$packages"/*_"${architectures[$preset]}".deb)
    for suite in bookworm trixie; do
      rm -rf "$root/build/systems/deb-$suite-$preset"
      need_system deb "$suite" "$preset" "${deb[0]}"
      dpkg-deb --extract "${deb[0]}" "$root/build/systems/deb-$suite-$preset"
    done
  done
  SBCFORMER_BIN=$root/build/release/bin SBCFORMER_PACKAGES=$packages pytest tests/packages "$@"
}

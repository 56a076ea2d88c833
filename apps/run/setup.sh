# shellcheck shell=bash
# Installs packages and builds presets, for all the other parts of ./run.
: "${root:?}"

libraries=(libcli11-dev libeigen3-dev libexif-dev libfmt-dev libjpeg62-turbo-dev
  libminizip-dev libstb-dev libutf8proc-dev libwebp-dev nlohmann-json3-dev zlib1g-dev)

say() { echo "run: $*" >&2; }

need_packages() {
  local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  mapfile -t missing < <(printf '%s\n' "$@" | grep -Fxvf <(
    dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p'))
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update >&2
  "${apt[@]}" install --no-install-recommends "${missing[@]}" >/dev/null
}

# need_python FOLDER LIST: the folder keeps a copy of each list that it has installed.
need_python() {
  local venv=$root/$1 list=$root/requirements/$2.txt
  cmp -s "$list" "$venv/$2.txt" && return
  need_packages python3-venv
  say "installing requirements/$2.txt into $1"
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$list" >&2
  cp "$list" "$venv/$2.txt"
}

need_build_tools() {
  if [[ $(uname -m) != x86_64 ]]; then
    say "Halide 21 has no package for Linux on $(uname -m). On an x86-64 machine, run"
    say "'./run build aarch64' (armhf for a 32-bit OS) and copy the result: docs/raspberry-pi.md"
    exit 1
  fi
  need_packages g++ pkg-config "${libraries[@]}"
  need_python .venv build
}

# unpack_debian FOLDER SUITE ARCHITECTURE download|install PACKAGE...: `install` brings their
# dependencies too. apt gets package lists of its own and only downloads, so the host stays as it is.
unpack_debian() {
  local folder=$1 work=$1/apt mirror package
  cmp -s "$folder/packages.txt" <(echo "${*:2}") && return
  say "unpacking $3 packages of Debian $2 into $folder"
  rm -rf "$folder"
  mkdir -p "$work"/{archives,lists}/partial
  local apt=(apt-get -qq -o "APT::Architecture=$3" -o "APT::Architectures=$3"
    -o "APT::Sandbox::User=$(id -un)" -o Dir::State::status=/dev/null -o Debug::NoLocking=true
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
  if [[ $2 != bookworm ]]; then
    # shellcheck disable=SC2016 # The variable is apt's.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm')
    echo "deb ${mirror%%$'\n'*} $2 main" >"$work/sources.list"
    apt+=(-o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null)
  fi
  "${apt[@]}" update >&2
  (cd "$work/archives" && "${apt[@]}" -o APT::Get::Download-Only=true \
    -o APT::Install-Recommends=false "${@:4}" >&2)
  for package in "$work"/archives/*.deb; do
    dpkg-deb --extract "$package" "$folder"
    dpkg-deb --show "$package" >>"$folder/versions.txt"
  done
  rm -r "$work"
  echo "${*:2}" >"$folder/packages.txt"
}

# need_cross_tools DEBIAN_ARCHITECTURE TRIPLET
need_cross_tools() {
  need_packages "g++-$2"
  local sysroot=$root/build/sysroots/$2
  # fmt's CMake package insists that its shared library exists.
  unpack_debian "$sysroot" bookworm "$1" download "${libraries[@]}" libfmt9 libgmock-dev libgtest-dev
  rm -f "$sysroot/usr/lib/$2"/*.so # So that CMake finds the static libraries.
}

need_test_tools() {
  need_build_tools
  need_packages ffmpeg libbenchmark-dev libgmock-dev libgtest-dev llvm-19 ocl-icd-opencl-dev \
    pocl-opencl-icd python3-dev qemu-user
  need_python .venv test
}

need_preset_tools() {
  case $1 in
    aarch64) need_cross_tools arm64 aarch64-linux-gnu ;;
    armhf) need_cross_tools armhf arm-linux-gnueabihf ;;
  esac
}

# configure PRESET ON|OFF: with or without the tests, which need more packages.
configure() {
  need_preset_tools "$1"
  cmake -S "$root" --preset "$1" -DSBCFORMER_TESTS="$2" >/dev/null
}

# A preset that is configured already may still lack a library that the sources have come to need.
need_configured() {
  if [[ -f $root/build/$1/build.ninja ]]; then need_preset_tools "$1"; else configure "$1" OFF; fi
}

# compile PRESET TARGET...: silent when there is nothing to do, and shows the log on failure.
compile() {
  local folder=$root/build/$1 line announced=''
  cmake --build "$folder" --target "${@:2}" 2>&1 | tee "$folder/build.log" |
    while read -r line; do
      if [[ -z $announced && $line =~ Building|Linking|Generating\ the ]]; then
        say "building $1, which takes minutes the first time; progress is in $folder/build.log"
        announced=yes
      fi
    done || { cat "$folder/build.log" >&2 && return 1; }
}

build() {
  need_build_tools
  need_configured "$1"
  compile "$1" sbcformer
}

command_build() { build "${1:-release}"; }

# shellcheck shell=bash
# Installs packages and builds presets, for all the other parts of ./run.
: "${root:?}"
declare host_suite libraries sysroot_extras # system.sh sets them.

need_packages() {
  need_known_system
  local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  mapfile -t missing < <(printf '%s\n' "$@" | grep -Fxvf <(
    dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p'))
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update >&2
  "${apt[@]}" install --no-install-recommends "${missing[@]}" >/dev/null
}

# python_fits PYTHON MODULE: NumPy's pin needs 3.11, and Halide 21 has no wheel for 3.14 or for a
# free-threaded Python.
python_fits() {
  "$1" -Ic "import sys, $2
sys.exit(not (3, 11) <= sys.version_info < (3, 14) or 't' in sys.abiflags)" 2>/dev/null
}

# make_venv FOLDER: with the Python on PATH if it will do, and else with the system's.
make_venv() {
  local python=python3
  if ! python_fits "$python" ensurepip; then
    python=/usr/bin/python3
    [[ -z $host_suite ]] || need_packages python3-venv
    python_fits "$python" ensurepip ||
      stop "this needs Python 3.11, 3.12 or 3.13, with its venv module, as python3 on PATH"
  fi
  [[ ! -e $1 ]] || say "replacing $1, whose Python does not work or has no wheels"
  "$python" -m venv --clear "$1"
}

# need_python FOLDER LIST: the folder keeps a copy of each list that it has installed.
need_python() {
  local venv=$root/$1 list=$root/requirements/$2.txt
  python_fits "$venv/bin/python" pip || make_venv "$venv"
  cmp -s "$list" "$venv/$2.txt" && return
  say "installing requirements/$2.txt into $1"
  "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$list" >&2
  cp "$list" "$venv/$2.txt"
}

need_build_tools() {
  need_halide_for_this_machine
  need_packages g++ pkg-config "${libraries[@]}"
  need_python .venv build
  [[ -n ${Halide_DIR-} ]] || need_python .venv halide
}

# unpack_debian FOLDER SUITE ARCHITECTURE download|install PACKAGE...: `install` brings their
# dependencies too. apt gets package lists of its own and only downloads, so the host stays as it is.
unpack_debian() {
  local folder=$1 work=$1/apt package
  cmp -s "$folder/packages.txt" <(echo "${*:2}") && return
  say "unpacking $3 packages of $2 into $folder"
  rm -rf "$folder"
  mkdir -p "$work"/{archives,lists}/partial
  local apt=(apt-get -qq -o "APT::Architecture=$3" -o "APT::Architectures=$3"
    -o "APT::Sandbox::User=$(id -un)" -o Dir::State::status=/dev/null -o Debug::NoLocking=true
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
  apt_sources "$2" "$3" >"$work/sources.list"
  if [[ -s $work/sources.list ]]; then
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

# need_static PRESET FOLDER SOURCE_PACKAGE TARGET ARCHIVE CMAKE_OPTION...: Debian packages only the
# shared library, and a program for a board is one file.
need_static() {
  [[ ! -f $2/$5 ]] || return 0
  local work=$2/$3
  need_packages dpkg-dev
  say "building $3 for $1"
  rm -rf "$work"
  mkdir -p "$work/lists/partial"
  source_packages >"$work/sources.list"
  local apt=(apt-get -qq -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work"
    -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null)
  quietly "${apt[@]}" update
  (cd "$work" && quietly "${apt[@]}" source "$3")
  quietly cmake -S "$work/$3"-*/ -B "$work/build" -G Ninja --toolchain "$root/cmake/$1.cmake" \
    -DCMAKE_{BUILD_TYPE=Release,POSITION_INDEPENDENT_CODE=ON,POLICY_VERSION_MINIMUM=3.5} \
    -DCMAKE_ARCHIVE_OUTPUT_DIRECTORY="$2" "${@:6}"
  quietly cmake --build "$work/build" --target "$4"
  rm -r "$work"
}

# need_cross_tools DEBIAN_ARCHITECTURE TRIPLET PRESET
need_cross_tools() {
  need_packages "g++-$2"
  local sysroot=$root/build/sysroots/$2
  # The host's own release, since the C and C++ libraries are those of its cross compiler.
  unpack_debian "$sysroot" "$host_suite" "$1" download "${libraries[@]}" "${sysroot_extras[@]}" \
    libgmock-dev libgtest-dev
  rm -f "$sysroot/usr/lib/$2"/*.so # So that CMake finds the static libraries.
  need_static "$3" "$sysroot/usr/lib/$2" cpuinfo cpuinfo libcpuinfo.a \
    -DCPUINFO_{LIBRARY_TYPE=static,LOG_LEVEL=none,BUILD_{TOOLS,UNIT_TESTS,MOCK_TESTS,BENCHMARKS}=OFF}
  need_static "$3" "$sysroot/usr/lib/$2" mosquitto libmosquitto_static libmosquitto_static.a \
    -DWITH_{STATIC_LIBRARIES,PIC}=ON -DWITH_{TLS,SOCKS,CJSON,BROKER,CLIENTS,APPS,PLUGINS,LIB_CPP}=OFF \
    -DDOCUMENTATION=OFF
}

need_test_tools() {
  need_x86 testing
  need_build_tools
  need_packages ffmpeg libbenchmark-dev libgmock-dev libgtest-dev llvm-19 mosquitto \
    mosquitto-clients ocl-icd-opencl-dev pocl-opencl-icd python3-dev qemu-user
  need_python .venv test
}

need_preset_tools() {
  case $1 in
    aarch64 | jetson) need_cross_tools arm64 aarch64-linux-gnu aarch64 ;;
    armhf) need_cross_tools armhf arm-linux-gnueabihf "$1" ;;
  esac
}

# configure PRESET ON|OFF: with or without the tests, which need more packages.
configure() {
  need_preset_tools "$1"
  cmake -S "$root" --preset "$1" -DSBCFORMER_TESTS="$2" >/dev/null
}

# A preset that is configured already may still lack a library that the sources have come to need,
# or have another Halide.
need_configured() {
  [[ -f $root/build/$1/build.ninja ]] || configure "$1" OFF
  need_preset_tools "$1"
  grep -qsFx "SBCFORMER_HALIDE:PATH=${Halide_DIR-}" "$root/build/kernels/CMakeCache.txt" ||
    cmake -S "$root" --preset "$1" >/dev/null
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
  [[ ! $1 =~ ^(gpu|aarch64|jetson|armhf)$ ]] || need_x86 "the $1 preset"
  need_build_tools
  need_configured "$1"
  compile "$1" sbcformer
}

# The Python package, in build/release/python.
build_python_package() {
  build release
  if ! grep -qs '^SBCFORMER_PYTHON:BOOL=ON' "$root/build/release/CMakeCache.txt"; then
    need_packages python3-dev
    cmake -S "$root" --preset release -DSBCFORMER_PYTHON=ON >/dev/null
  fi
  compile release sbcformer_python
}

command_build() { build "${1:-release}"; }

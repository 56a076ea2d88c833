# shellcheck shell=bash
# The systems that ./run works on, and what they name differently.
: "${root:?}"

# A derivative, such as Linux Mint, names the release whose packages it uses.
# shellcheck source=/dev/null
host_suite=$(source /etc/os-release 2>/dev/null &&
  echo "${UBUNTU_CODENAME:-${DEBIAN_CODENAME:-${VERSION_CODENAME-}}}") || true

libraries=(libcli11-dev libcpuinfo-dev libeigen3-dev libexif-dev libfmt-dev libminizip-dev
  libmosquitto-dev libpng-dev libstb-dev libutf8proc-dev libwebp-dev nlohmann-json3-dev zlib1g-dev)
# A sysroot gets no dependencies. But fmt's CMake package insists that its shared library exists,
# and pkg-config insists on a newer libwebp's libsharpyuv.
# shellcheck disable=SC2034 # setup.sh reads sysroot_extras.
case $host_suite in
  bookworm) libraries+=(libjpeg62-turbo-dev) sysroot_extras=(libfmt9) ;;
  trixie) libraries+=(libjpeg62-turbo-dev) sysroot_extras=(libfmt10 libsharpyuv-dev) ;;
  noble) libraries+=(libjpeg-turbo8-dev) sysroot_extras=(libfmt9 libsharpyuv-dev) ;;
  *) host_suite='' ;;
esac

# Debian 12's default Clang is too old for C++23.
clang_suffix=''
# shellcheck disable=SC2034 # fuzz.sh reads it.
[[ $host_suite != bookworm ]] || clang_suffix=-22

say() { echo "run: $*" >&2; }

# stop LINE...
stop() {
  printf 'run: %s\n' "$@" >&2
  exit 1
}

# quietly COMMAND...: shows the output only on failure.
quietly() {
  local output
  output=$("$@" 2>&1) || { echo "$output" >&2 && return 1; }
}

need_known_system() {
  [[ -n $host_suite ]] ||
    stop "this needs Debian 12 or 13, or Ubuntu 24.04, whose packages it knows." \
      "On another Linux, install CMake 4.4, GCC 16, Halide 21 and the libraries that" \
      "docs/development.md lists under 'Plain CMake', and build as it shows."
}

# need_debian_12 WHAT WHY
need_debian_12() {
  [[ $host_suite == bookworm ]] || stop "$1 needs Debian 12, $2"
  need_x86 "$1"
}

# need_x86 WHAT. dpkg knows the programs' architecture; uname knows only the kernel's.
need_x86() {
  need_known_system
  [[ $(dpkg --print-architecture) == amd64 ]] ||
    stop "$1 needs an x86-64 machine. On a board, './run build' builds for that board."
}

need_halide_for_this_machine() {
  need_known_system
  local machine
  machine="$(dpkg --print-architecture) on $(uname -m)"
  [[ $machine =~ ^(amd64|arm64|armhf)\  && $machine != *armv6l ]] ||
    stop "this needs x86-64, 64-bit Arm or ARMv7, and the system is $machine"
  if [[ -n ${Halide_DIR-} ]]; then
    [[ -f $Halide_DIR/HalideConfig.cmake ]] ||
      stop "Halide_DIR must be the folder of HalideConfig.cmake, such as lib/cmake/Halide" \
        "in Halide's release, and it is $Halide_DIR"
    Halide_DIR=$(realpath "$Halide_DIR")
  elif [[ $machine != amd64* ]]; then
    stop "PyPI has no Halide 21 for Linux on Arm. Unpack Halide's own release and set Halide_DIR," \
      "or cross-build on an x86-64 machine. docs/raspberry-pi.md shows both."
  fi
}

host_mirror() {
  local mirrors
  # shellcheck disable=SC2016 # The variable is apt's.
  mirrors=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $host_suite")
  echo "${mirrors%%$'\n'*}"
}

# apt_sources SUITE ARCHITECTURE: prints nothing where the host's own sources have the packages.
apt_sources() {
  if [[ $1 == noble && $2 != amd64 ]]; then
    printf 'deb [signed-by=/usr/share/keyrings/ubuntu-archive-keyring.gpg] %s main universe\n' \
      "http://ports.ubuntu.com/ubuntu-ports "noble{,-updates,-security}
  elif [[ $1 != "$host_suite" ]]; then
    echo "deb $(host_mirror) $1 main"
  fi
}

# The line for apt that has the source packages of the host's own release.
source_packages() {
  local parts=main
  [[ $host_suite != noble ]] || parts='main universe'
  echo "deb-src $(host_mirror) $host_suite $parts"
}

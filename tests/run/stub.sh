#!/bin/bash
# Plays the program whose name it is called by, for test_run.py. What would change the machine is
# written to $CALLS instead.
set -eu
name=${0##*/}

fail() { echo "$name: $*" >&2 && exit 100; }

python() {
  local version=$PYTHON venv=${0%/bin/*}
  [[ $name != system-python ]] || version=$SYSTEM_PYTHON
  [[ ! -f $venv/version ]] || version=$(<"$venv/version")
  if [[ $1 == -Ic ]]; then
    local number=${version%t}
    exec "$REAL_PYTHON" -Sc "import sys
sys.version_info, sys.abiflags = (${number/./,}, 0), '${version#"$number"}'
sys.modules['pip'] = sys.modules['ensurepip'] = sys
$2"
  fi
  echo "$name $*" >>"$CALLS"
  if [[ $* == '-m venv '* ]]; then
    venv=${!#}
    [[ $3 != --clear ]] || rm -rf "$venv"
    mkdir -p "$venv/bin"
    for tool in pip python python3; do ln -s "$(readlink -f "$0")" "$venv/bin/$tool"; done
    echo "$version" >"$venv/version"
  elif [[ $* == *'install '* ]] && grep -q ^halide "${!#}"; then
    [[ $version =~ ^3.1[0-3]$ && $ARCHITECTURE == amd64 ]] || fail "no wheel of halide"
  fi
  [[ $* != "${FAILING-}" ]] || exit 1
}

apt_get() {
  local word
  echo "$name $*" >>"$CALLS"
  [[ $* != *' source '* ]] || mkdir "${*: -1}-0"
  for word; do
    [[ " $LACKS " != *" $word "* ]] || fail "no package $word"
    [[ $word != Dir::Etc::SourceList=* ]] || cat "${word#*=}" >>"$CALLS"
  done
}

cmake() {
  echo "$name $*" >>"$CALLS"
  [[ $1 == -S ]] || return 0
  local build=${2%/tests/fuzz}/build
  mkdir -p "$build"/{kernels,fuzz}
  [[ $3 == --preset ]] || return 0
  mkdir -p "$build/$4"
  touch "$build/$4/build.ninja"
  echo "SBCFORMER_HALIDE:PATH=${Halide_DIR-}" >"$build/kernels/CMakeCache.txt"
  echo "configured with ${Halide_DIR-the wheel}" >>"$CALLS"
}

case $name in
  *python* | pip) python "$@" ;;
  apt-get) apt_get "$@" ;;
  cmake) cmake "$@" ;;
  dpkg) echo "$ARCHITECTURE" ;;
  uname) echo "$KERNEL" ;;
  sudo) "$@" ;;
esac

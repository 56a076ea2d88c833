# shellcheck shell=bash
# ./run test [--quick|--full]
: "${root:?}"

run_ctest() {
  ctest --test-dir "build/$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}

# emulate PRESET QEMU PROCESSOR BOARD CTEST_PATTERN PYTEST_EXPRESSION
emulate() {
  say "testing $1 as $3"
  QEMU_CPU=$3 QEMU_LD_PREFIX=$root/build/boards/$4 run_ctest "$1" --tests-regex "$5"
  SBCFORMER_BIN=$root/build/$1/bin SBCFORMER_EMULATOR="$2 -cpu $3" pytest tests/image -k "$6"
}

# The Cortex-A9 is the least that armhf supports: it has no fused multiply-add or integer division.
test_on_arm() {
  local preset targets=(sbcformer sbcformer-crop image_tests network_tests)
  local others='(Kernels|Golden|Int8).*_XS|Resample|Motion|Caches'
  local pi4="$others|Kernels.*_B|Crop|Jpeg"
  local images='every_orientation or oddities or refusals'
  [[ $* != --full ]] || targets=(tests) pi4=. others=. images=''
  for preset in aarch64 armhf; do
    configure "$preset" ON
    compile "$preset" "${targets[@]}" sbcformer-probe
  done
  PYTHONPATH=tools python -m cost_model.disguise build/boards
  emulate aarch64 qemu-aarch64 cortex-a72 pi4 "$pi4" "$images"
  emulate aarch64 qemu-aarch64 cortex-a53 pi3 "$others" "$images"
  emulate aarch64 qemu-aarch64 cortex-a76 pi5 "$others" "$images"
  emulate armhf qemu-arm cortex-a9 pi3 "$others" "$images"
}

# test_preset PRESET TARGET [CTEST_OPTION...]
test_preset() {
  configure "$1" ON
  compile "$1" "$2"
  run_ctest "$1" "${@:3}"
}

test_the_rest() {
  test_preset gpu tests
  test_preset asan tests
  test_preset tsan tests
  build jetson
  SBCFORMER_JETSON=$root/build/jetson/bin/sbcformer pytest tests/cli/test_arm.py -k jetson
  test_flat_memory
  test_autotune
  test_packages
  test_with_pytorch
}

command_test() {
  [[ $* =~ ^(|--quick|--full)$ ]] || { usage >&2 && exit 2; }
  [[ $* != --full ]] || need_packaging_system "test --full"
  need_test_tools
  cd "$root" || return
  export SBCFORMER_BIN=$root/build/release/bin XDG_CACHE_HOME=$root/build/cache
  export XDG_DATA_HOME=$root/build/data
  unset SBCFORMER_MODEL SBCFORMER_PROFILE
  cmake --preset release -DSBCFORMER_PYTHON=ON >/dev/null
  test_preset release tests
  compile release library_clients sbcformer-qemu-plugin
  if [[ $* == --quick ]]; then
    pytest -m 'not slow'
    return
  fi
  test_on_arm "$@"
  # pytest keeps only one core busy.
  test_fuzzers &
  local fuzzing=$!
  pytest || { wait && return 1; }
  wait "$fuzzing"
  if [[ $* == --full ]]; then
    test_the_rest
  else
    test_preset gpu network_tests --tests-regex 'opencl|[Cc]uda'
  fi
}

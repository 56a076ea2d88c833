# shellcheck shell=bash
# ./run test [--full]
: "${root:?}"

run_ctest() {
  ctest --test-dir "build/$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}

# emulate PRESET QEMU PROCESSOR CTEST_PATTERN PYTEST_EXPRESSION
emulate() {
  say "testing $1 as $3"
  QEMU_CPU=$3 run_ctest "$1" --tests-regex "$4"
  SBCFORMER_BIN=$root/build/$1/bin SBCFORMER_EMULATOR="$2 -cpu $3" pytest tests/image -k "$5"
}

# The Cortex-A9 is the least that armhf supports: it has no fused multiply-add or integer division.
test_on_arm() {
  local preset targets=(sbcformer sbcformer-crop image_tests network_tests)
  local pi4='Kernels|Golden|Resample|Crop|Jpeg' others='XS|Resample'
  local images='every_orientation or oddities or refusals'
  [[ $* != --full ]] || targets=(tests) pi4=. others=. images=''
  for preset in aarch64 armhf; do
    configure "$preset" ON
    compile "$preset" "${targets[@]}" sbcformer-probe
  done
  emulate aarch64 qemu-aarch64 cortex-a72 "$pi4" "$images"
  emulate aarch64 qemu-aarch64 cortex-a53 "$others" "$images"
  emulate aarch64 qemu-aarch64 cortex-a76 "$others" "$images"
  emulate armhf qemu-arm cortex-a9 "$others" "$images"
}

command_test() {
  local preset presets=(gpu)
  case "$*" in
    '') ;;
    --full) presets+=(asan tsan) ;;
    *) usage >&2 && exit 2 ;;
  esac
  need_test_tools
  cd "$root" || return
  for preset in "${presets[@]}"; do
    configure "$preset" ON
    compile "$preset" tests
    run_ctest "$preset"
  done
  test_on_arm "$@"
  configure release ON
  compile release sbcformer sbcformer-crop sbcformer-qemu-plugin
  SBCFORMER_BIN=$root/build/release/bin pytest
}

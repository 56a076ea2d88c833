# shellcheck shell=bash
# The long runs of the tests of memory, for ./run test --full. It needs the release build.
: "${root:?}"

test_flat_memory() {
  SBCFORMER_MANY_IMAGES=20000 SBCFORMER_BIN=$root/build/release/bin \
    pytest --capture=no "$root"/tests/cli/test_{memory,watch}.py -k memory
}

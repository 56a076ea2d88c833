# shellcheck shell=bash
# ./run fuzz [SECONDS [NAME...]]
: "${root:?}"
declare clang_suffix # system.sh sets it.

build_fuzzers() {
  need_test_tools
  need_packages "clang$clang_suffix" "libclang-rt$clang_suffix-dev"
  cmake -S "$root/tests/fuzz" -B "$root/build/fuzz" -G Ninja \
    -DCMAKE_CXX_COMPILER="clang++$clang_suffix" >/dev/null
  compile fuzz "$@"
}

# fuzz_target NAME OPTION...: starts from what tests/fuzz/NAME_seeds.py writes, and from the inputs
# that earlier runs found new paths with.
fuzz_target() {
  local folder=$root/build/fuzz/$1 stem=$root/tests/fuzz/$1 options=("${@:2}")
  mkdir -p "$folder"/{seeds,corpus}
  PYTHONPATH=$root/tests:$root/apps/python python "${stem}_seeds.py" "$folder/seeds"
  [[ ! -f $stem.dict ]] || options+=("-dict=$stem.dict")
  if ! "$root/build/fuzz/bin/$1_fuzzer" -timeout=20 -artifact_prefix="$folder/" "${options[@]}" \
    "$folder"/{corpus,seeds} &>"$folder/log"; then
    tail -n 60 "$folder/log" >&2
    say "fuzzing $1 found a fault; the whole log is $folder/log"
    return 1
  fi
  say "fuzzed $1: $(tail -n 1 "$folder/log")"
}

fuzzer_names() { basename -s _fuzzer.cpp "$root"/tests/fuzz/*_fuzzer.cpp; }

# The short run of ./run test.
test_fuzzers() {
  local name
  build_fuzzers all
  for name in $(fuzzer_names); do
    fuzz_target "$name" -seed=1 -runs=20000 -max_total_time=5
  done
}

command_fuzz() {
  local name seconds=${1:-600} names=("${@:2}")
  [[ $seconds =~ ^[1-9][0-9]*$ ]] || { usage >&2 && exit 2; }
  ((${#names[@]})) || mapfile -t names < <(fuzzer_names)
  build_fuzzers "${names[@]/%/_fuzzer}"
  for name in "${names[@]}"; do fuzz_target "$name" -max_total_time="$seconds"; done
}

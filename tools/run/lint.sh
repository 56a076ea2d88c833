# shellcheck shell=bash
# ./run lint
: "${root:?}"

command_lint() {
  need_debian_12 lint "because other versions of ShellCheck and of the headers give other findings"
  need_test_tools
  need_packages clang-format-22 clang-tidy-22 shellcheck
  cd "$root" || return
  clang-format-22 --dry-run --Werror {apps,autotune,generators,runtime,schedules,tests,tools}/**/*.{c,h,cpp,hpp}
  shellcheck run .ci/run tools/run/*.sh tests/run/*.sh
  ruff format --check
  ruff check
  mypy

  cmake --preset gpu -DSBCFORMER_TESTS=ON -DSBCFORMER_PYTHON=ON >/dev/null
  mkdir -p build/lint
  # Clang cannot read GCC's precompiled header.
  sed 's/ -include [^ ]*cmake_pch.hxx//' build/kernels/compile_commands.json \
    >build/lint/compile_commands.json
  {
    printf -- '-p build/lint %s\n' {generators,schedules}/**/*.cpp
    printf -- '-p build/gpu %s\n' {apps,autotune,runtime,tests,tools}/**/*.cpp
  } | xargs -L 1 -P "$(nproc)" clang-tidy-22 --quiet 2>&1 | sed '/ warnings\? generated\.$/d'
}

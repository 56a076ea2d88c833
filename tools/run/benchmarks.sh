# shellcheck shell=bash
# ./run cost-model, and the benchmarks beside other engines.
: "${root:?}"

command_cost-model() {
  local preset=aarch64 python=python
  [[ " $* " != *' --armhf '* ]] || preset=armhf
  need_x86 cost-model
  need_packages qemu-user
  [[ $(qemu-aarch64 -h) == *-plugin* ]] ||
    stop "cost-model needs a QEMU that loads plugins, as Debian 12's does, and this one does not"
  need_build_tools
  need_packages llvm-19
  need_configured release
  need_configured "$preset"
  compile release sbcformer-qemu-plugin
  compile "$preset" sbcformer-probe sbcformer-marks
  if [[ " $*" =~ \ --(check|peers|program) ]]; then
    need_system cost-model bookworm aarch64 python3 libstdc++6 libgomp1 libx11-6 libxext6 libxcb1
  fi
  if [[ " $*" =~ \ --(peers|docs) ]]; then
    need_python .venv-peers peers
    python=$root/.venv-peers/bin/python
  fi
  PYTHONPATH=$root/apps/python:$root/tools exec "$python" -m cost_model "$@"
}

# peers PRESET MODULE [ARGS]
peers() {
  build "$1"
  need_python .venv-peers peers
  export SBCFORMER_PROFILE=none # The peers are not tuned for this machine either.
  PYTHONPATH=$root/apps/python:$root/tools exec "$root/.venv-peers/bin/python" -m "${@:2}"
}

command_peers() { peers release peers "$@"; }
command_peers-gpu() {
  need_build_tools
  # Before minutes of building and gigabytes of PyTorch.
  [[ " $* " =~ \ (-h|--help)\  ]] || PYTHONPATH=$root/tools python -m peers.driver
  peers gpu peers.gpu "$@"
}
command_peers-whole-job() {
  need_packages time
  peers release peers.whole_job "$@"
}

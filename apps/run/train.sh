# shellcheck shell=bash
# ./run train FOLDER, and its tests. PyTorch is large, so it has an environment of its own.
: "${root:?}"

command_train() {
  need_python .venv-train train
  # Keeps freed activations for the next step. A CPU otherwise faults their pages in again.
  export MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=$((1 << 40))
  export PYTHONPATH=$root/apps/python PYTHONSAFEPATH=1
  exec "$root/.venv-train/bin/python" -m sbcformer_torch.training "$@"
}

# Needs the release build.
test_training() {
  need_python .venv-train train
  SBCFORMER_BIN=$root/build/release/bin "$root/.venv-train/bin/pytest" "$root/tests/train"
}

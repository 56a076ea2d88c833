"""Starts the run, under torchrun if asked, and turns failures into messages."""

import ctypes
import os
import signal
import sys
from argparse import Namespace

from . import TrainingError
from .options import parse_options

LAUNCHER = "SBCFORMER_LAUNCHER"  # The variable that holds the process id of run_under_torchrun.
PR_SET_PDEATHSIG = 1

# PyTorch takes seconds to import, which --help need not wait for. Hence the imports in functions.


def run_under_torchrun(processes: int) -> int:
    from torch.distributed import run as torchrun
    from torch.distributed.elastic.multiprocessing import SignalException
    from torch.distributed.elastic.multiprocessing.errors import ChildFailedError

    os.environ[LAUNCHER] = str(os.getpid())
    os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, len(os.sched_getaffinity(0)) // processes)))
    launch = ["--standalone", "--local-addr=127.0.0.1", f"--nproc-per-node={processes}"]
    try:
        torchrun.run(torchrun.parse_args([*launch, "-m", "--", __package__, *sys.argv[1:]]))
    except (ChildFailedError, SignalException):  # Each has said why by now.
        return 1
    return 0


def die_with(launcher: int) -> None:
    """torchrun gives each worker a session of its own, where it would outlive a kill."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != launcher:
        sys.exit(1)


def run_here(options: Namespace) -> int:
    from torch import OutOfMemoryError

    from .processes import RANK, say
    from .session import train

    try:
        return train(options)
    except TrainingError as error:
        problem = str(error)
    except OSError as error:
        problem = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except OutOfMemoryError:
        problem = "the GPU is out of memory; try a smaller --batch, or --bf16"
    except KeyboardInterrupt:
        problem = "interrupted; repeat the command to resume from the last checkpoint"
    say(f"train: {problem}", speaker=RANK)  # The first process to fail ends the others.
    return 1


if __name__ == "__main__":
    options = parse_options()
    if LAUNCHER in os.environ:
        die_with(int(os.environ[LAUNCHER]))
    launching = options.processes > 1 and "RANK" not in os.environ
    sys.exit(run_under_torchrun(options.processes) if launching else run_here(options))

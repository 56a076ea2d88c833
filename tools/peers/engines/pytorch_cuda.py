"""PyTorch on a GPU, from pinned host memory to pinned host memory."""

import fcntl
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from ..worker import WARM_UP_RUNS, Network, Pixels, Runner
from .pytorch import deployed_model

DEVICE = "cuda"
Step = Callable[[], object]


def compile_model(
    model: torch.nn.Module, as_products: bool, max_autotune: bool, when_compiled: Step
) -> Any:
    from torch._inductor import config  # Slow to import, and eager mode does not need it.
    from torch._inductor.compile_fx import compile_fx

    config.max_autotune = max_autotune
    if not max_autotune:
        config.compile_threads = 1  # The workers already fill the cores.
    config.freezing = True
    config.conv_1x1_as_mm = as_products

    def inductor(graph: torch.fx.GraphModule, inputs: list[Any]) -> Any:
        compiled = compile_fx(graph, inputs)
        when_compiled()
        return compiled

    return torch.compile(model, backend=inductor, fullgraph=True, dynamic=False)


def capture(step: Step) -> Step:
    """One graph for the copies and the kernels. Unlike "reduce-overhead", it skips the guards."""
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
        step()
    return graph.replay


def load(
    variant: str,
    threads: int,
    compiled: bool = False,
    channels_last: bool = False,
    fused_attention: bool = False,
    max_autotune: bool = False,
    fp16: bool = False,
) -> Network:
    torch.set_num_threads(threads)
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    # The default stream cannot be captured.
    stream = torch.cuda.Stream()  # type: ignore[no-untyped-call, unused-ignore]
    torch.cuda.set_stream(stream)

    model, image = deployed_model(variant, channels_last, fused_attention)
    host_logits = torch.empty_like(model(image), pin_memory=True)
    host_image, device_image = image.pin_memory(), image.to(DEVICE)
    kind = torch.float16 if fp16 else torch.float32
    network = model.to(DEVICE, kind)

    def forward() -> None:
        device_image.copy_(host_image, non_blocking=True)
        host_logits.copy_(network(device_image.to(kind)).float(), non_blocking=True)

    # cuDNN and Triton choose kernels by timing them in the first run. Workers compile side by
    # side, but then queue on a lock (any file that they share will do) to have the GPU alone.
    with Path(__file__).open() as lock, torch.inference_mode():

        def wait_for_gpu() -> None:
            fcntl.flock(lock, fcntl.LOCK_EX)

        if compiled:
            network = compile_model(model, channels_last, max_autotune, wait_for_gpu)
        else:
            wait_for_gpu()
        for _ in range(WARM_UP_RUNS):
            forward()
        stream.synchronize()
        launch = capture(forward) if compiled else torch.inference_mode()(forward)

    logits = host_logits.zero_().numpy()  # Zeroed, so that the check sees only what `run` writes.

    def run() -> Any:
        launch()
        stream.synchronize()
        return logits

    # A graph holds bare addresses, so the tensors behind them must outlive this function.
    run.keep_alive = forward  # type: ignore[attr-defined]

    def bind(pixels: Pixels) -> Runner:
        host_image.copy_(torch.from_numpy(pixels))
        return run

    return bind

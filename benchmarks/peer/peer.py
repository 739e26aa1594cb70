"""Times one training step of the event model in PyTorch and prints events per second as JSON.

    python peer.py --types 5 --length 256 --batch 32 --mode compile
    python peer.py --types 5 --length 256 --batch 1024 --device cuda --mode compile+graph --tf32

All sequences have the same length and the batch is built beforehand, which is PyTorch's best case.
"""

from __future__ import annotations

import argparse
import json
import statistics
import time
import timeit
from collections.abc import Callable

import numpy as np
import torch
from vaetpp import Scale, Vaetpp, batch


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in dict(types=5, length=256, batch=32, intervals=5, hidden=64, components=16, steps=7).items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--mode", choices=["eager", "compile", "graph", "compile+graph"], default="eager")
    parser.add_argument("--tf32", action="store_true")
    parser.add_argument("--gemm", action="store_true", help="also time a large product on the CPU")
    return parser.parse_args()


def gemm_flops(size: int = 2048) -> float:
    """The machine's rate for a large product, through PyTorch's BLAS."""
    matrix = torch.randn(size, size)
    return 2 * size**3 / statistics.median(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=7))


def captured(step: Callable[[], None]) -> Callable[[], None]:
    """Records the whole step in a CUDA graph and returns its replay."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            step()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def main() -> None:
    args, rng = arguments(), np.random.default_rng(0)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = args.tf32
    sequences = [
        {
            "times": np.sort(rng.uniform(0, 1, args.length)),
            "types": rng.integers(args.types, size=args.length),
            "end": 1.0,
        }
        for _ in range(args.batch)
    ]
    scale = Scale.of(sequences, args.types, 1.0, args.intervals)
    data = {name: value.to(args.device) for name, value in batch(sequences, scale).items()}
    model = Vaetpp(scale, args.hidden, args.components).to(args.device)
    if "compile" in args.mode:
        for name in ("pool", "step", "clocks"):
            setattr(model, name, torch.compile(getattr(model, name), dynamic=False))
    optimiser = torch.optim.Adam(model.parameters(), 3e-3, fused=True, capturable="graph" in args.mode)

    def step() -> None:
        optimiser.zero_grad()
        model.loss(data, sparsity=0.01).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
        optimiser.step()

    run = captured(step) if "graph" in args.mode else step
    seconds = []
    for _ in range(2 + args.steps):
        start = time.perf_counter()
        run()
        if args.device != "cpu":
            torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    rate = args.batch * args.length / statistics.median(seconds[2:])
    report = vars(args) | {
        "torch": torch.__version__,
        "threads": torch.get_num_threads(),
        "events_per_second": round(rate),
    }
    if args.device != "cpu":
        report["peak_bytes"] = torch.cuda.max_memory_allocated()
    if args.gemm:
        report["gemm_flops"] = gemm_flops()
    print(json.dumps(report))


if __name__ == "__main__":
    main()

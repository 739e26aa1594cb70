"""Training steps on the CPU, beside PyTorch's eager mode on the same cores."""

from __future__ import annotations

import importlib.util
import platform
import statistics
import sys
from collections.abc import Iterator, Mapping

from suite.part import BENCHMARKS, Missing, Part, Setup, tell
from suite.process import Result
from suite.shape import Shape

# The defaults of both programs.
INTERVALS, COMPONENTS, FEATURE_COUNT, MAX_FIRED_TYPE_WIDTH = 5, 16, 5, 32
SHAPES = [
    Shape(5, 256, 32, 64),
    Shape(3, 256, 32, 32),
    Shape(3, 256, 32, 128),
    Shape(5, 1024, 8, 64),
    Shape(5, 24, 32, 64),
    Shape(10, 128, 16, 64),
    Shape(20, 64, 8, 32),
    Shape(20, 64, 8, 128),
    Shape(7, 90, 20, 48),
    Shape(13, 170, 6, 40),
]
QUICK_SHAPE = Shape(3, 10, 2, 8)
AVX2_ONLY = {
    "TEMPOGRAPH_JAVA_OPTS": "-XX:UseAVX=2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
}
SHAPE_COLUMNS = {name.capitalize(): f"{{{name}}}" for name in Shape._fields}


def flops_per_event(shape: Shape) -> float:
    """What Tempograph's matrix products do in a step, after folding. PyTorch does about a fifth more."""
    hidden, encoder = shape.hidden, -(-shape.hidden // 2)
    decoder_features = FEATURE_COUNT + min(shape.types, MAX_FIRED_TYPE_WIDTH)
    per_node = 3 * (8 * hidden**2 + 7 * encoder**2 + 3 * COMPONENTS * hidden)
    per_node += 2 * (6 * decoder_features * hidden + 2 * FEATURE_COUNT * encoder)
    # A GRU's first step has no state to multiply.
    per_pair = 3 * (16 * INTERVALS - 6) * encoder**2
    return 2 * ((shape.length + 1) * shape.types * per_node + shape.types**2 * per_pair) / shape.length


def our_rate(setup: Setup, shape: Shape, device: str = "cpu", variables: Mapping[str, str] | None = None) -> float:
    words = ["bench", "events", *shape.options(), "--seconds", 0.05 if setup.quick else 2]
    return setup.tempograph(*words, device=device, variables=variables).result()["events_per_second"]


def peer(setup: Setup, shape: Shape, variables: Mapping[str, str] | None = None) -> Result:
    if importlib.util.find_spec("torch") is None:
        raise Missing("this Python has no PyTorch")
    command = [sys.executable, BENCHMARKS / "peer/peer.py", "--steps=3", "--gemm", *shape.options()]
    return setup.run(*command, variables=variables).result()


def compare(setup: Setup, shape: Shape, variables: Mapping[str, str]) -> Result:
    # The programs take turns, so that a machine's slow spells fall on both alike.
    turns = [(peer(setup, shape, variables), our_rate(setup, shape, "cpu", variables)) for _ in range(setup.rounds)]
    ours = statistics.median(rate for _, rate in turns)
    theirs, gemm = (statistics.median(run[key] for run, _ in turns) for key in ("events_per_second", "gemm_flops"))
    tell(f"{shape}: {ours:,.0f} events a second, and PyTorch {theirs:,.0f}")
    setup.peers.add(f"PyTorch {turns[0][0]['torch']}")
    return {
        "tempograph": ours,
        "pytorch": theirs,
        "times": ours / theirs,
        "gemm_gflops": gemm / 1e9,
        "percent_of_gemm": 100 * ours * flops_per_event(shape) / gemm,
    }


def measure(setup: Setup) -> Iterator[Result]:
    shapes = [QUICK_SHAPE] if setup.quick else SHAPES
    cases: list[tuple[Shape, str, Mapping[str, str]]] = [(shape, "all", {}) for shape in shapes]
    if platform.machine() == "x86_64":
        cases.append((shapes[0], "AVX2", AVX2_ONLY))
    for shape, vectors, variables in cases:
        if setup.wants(f"{shape} {vectors}"):
            with setup.carrying_on(f"{shape}, {vectors}"):
                yield shape._asdict() | {"instructions": vectors} | compare(setup, shape, variables)


PART = Part(
    "training",
    measure,
    SHAPE_COLUMNS
    | {
        "Instructions": "{instructions}",
        "Tempograph": "{tempograph:,.0f}",
        "PyTorch": "{pytorch:,.0f}",
        "Times": "{times:.1f}",
        "GEMM, GFLOP/s": "{gemm_gflops:.0f}",
        "Share of GEMM": "{percent_of_gemm:.0f} %",
    },
)

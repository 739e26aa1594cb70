"""The CPU's kernels under JMH, each as a share of one core's measured peak."""

from __future__ import annotations

import os
from collections.abc import Iterator

from suite.part import BUILD_SECONDS, ROOT, Part, Setup, java
from suite.process import Result, execute

# Each kernel's title and the peak that it is held against, by its name in KernelBenchmark.
KERNELS = {
    "float_fma": ("Peak: float FMA", "float_fma"),
    "layer": ("A layer's product", "float_fma"),
    "scan_step": ("The product of a step of the scan", "float_fma"),
    "weight_gradient": ("A weight's gradient", "float_fma"),
    "double_fma": ("Peak: double FMA", "double_fma"),
    "gram": ("The Gram products", "double_fma"),
    "double_product": ("A sweep's product", "double_fma"),
    "row_updates": ("A sweep's row updates", "double_fma"),
    "stream": ("Peak: a streaming loop", "stream"),
    "messages": ("Pair messages, forward and back", "stream"),
    "gates": ("GRU gates, forward and back", "stream"),
    "likelihood": ("The mixture likelihood and its gradient", "stream"),
    "adam": ("Adam", "stream"),
}


def build() -> str:
    """Gives the class path."""
    options = ["-B", "-q", "-Dquick", "-Djar.only", "-Dno.spark", "-Dmaven.test.skip", "-Pbenchmarks"]
    execute([ROOT / "mvnw", *options, "test-compile"], BUILD_SECONDS, ROOT).checked()
    parts = ("tempograph.jar", "benchmarks/classes", "benchmarks/lib/*")
    return os.pathsep.join(str(ROOT / "target" / part) for part in parts)


def measure(setup: Setup) -> Iterator[Result]:
    wanted = {each for name, (_, peak) in KERNELS.items() if setup.wants(name) for each in (name, peak)}
    if not wanted:
        return
    # JMH gives each kernel a JVM of its own, with the flags of this one.
    command = [*java(), "-cp", build(), "tempograph.bench.KernelBenchmark", "-f", 1, "-foe", "true"]
    span = "100ms" if setup.quick else "500ms"
    command += ["-wi", 2 if setup.quick else 9, "-w", span, "-i", 1 + 2 * setup.rounds, "-r", span]
    done = execute([*command, "-p", f"kernel={','.join(wanted).upper()}"], setup.limit * len(wanted), setup.scratch)
    found = {row["kernel"]: row for row in done.checked().objects()}
    rates = {name: row["amount"] / row["microseconds"] / 1000 for name, row in found.items()}
    for name, (title, peak) in KERNELS.items():
        if name in wanted:
            row = found[name] | {"title": title, "rate": rates[name], "unit": "GB/s" if peak == "stream" else "GFLOP/s"}
            yield row | ({} if name == peak else {"percent_of_peak": 100 * rates[name] / rates[peak]})


PART = Part(
    "kernels",
    measure,
    {
        "Kernel": "{title}",
        "Shape": "{shape}",
        "Microseconds": "{microseconds:,.1f}",
        "Rate": "{rate:.1f} {unit}",
        "Share of the peak": "{percent_of_peak:.0f} %",
    },
)

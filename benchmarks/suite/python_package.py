"""Installs the checkout's Python package, and runs `python_times` with it."""

from __future__ import annotations

import importlib.metadata
import json
import os
import sys
from collections.abc import Iterable

from suite.part import BENCHMARKS, BUILD_SECONDS, ROOT, Missing, Part, Setup, tell
from suite.process import Finished, Result, execute
from suite.simulated import write_log


def run_python_times(setup: Setup, timeout_seconds: float, mode: str, *arguments: object) -> Finished:
    try:
        versions = {name: importlib.metadata.version(name) for name in ("hatchling", "jpype1", "pandas", "tqdm")}
    except importlib.metadata.PackageNotFoundError as error:
        raise Missing(f"the Python package needs {error.name}") from None
    setup.peers.add(f"pandas {versions['pandas']} on Python {sys.version.split()[0]}")
    site = setup.scratch / "site-packages"
    pip_options = ["--upgrade", "--no-build-isolation", "--no-deps", "--no-index", "--target", site]
    execute([sys.executable, "-m", "pip", "install", *pip_options, ROOT / "src/python"], BUILD_SECONDS).checked()
    command = [sys.executable, "-m", "suite.python_times", mode, json.dumps(arguments)]
    return execute(command, timeout_seconds, setup.scratch, {"PYTHONPATH": f"{site}{os.pathsep}{BENCHMARKS}"})


def measure(setup: Setup) -> Iterable[Result]:
    write_log(setup.scratch / "log.csv", types=7, events=2_000, sites=1)
    row_count, call_count = (10_000, 20) if setup.quick else (10_000_000, 1_000)
    rows = run_python_times(setup, 3 * setup.limit, "overheads", row_count, call_count).checked().objects()
    for row in rows:
        tell(f"{row['figure']:60} {row['milliseconds']:9.1f} ms")
    return rows


PART = Part("python", measure, {"Figure": "{figure}", "Milliseconds": "{milliseconds:,.1f}"})

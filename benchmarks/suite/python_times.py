"""Times the installed Python package, and prints a JSON object for each figure. `python_package` runs it."""

from __future__ import annotations

import contextlib
import functools
import inspect
import json
import logging
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

# How much longer a command is repeated on its first input, while Java still compiles it.
WARM_UP_FACTOR = 5


def measure_seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def create_call(directory: Path, words: list[str]) -> Callable[[], object]:
    """Translates a command's words. Its frames and its model are read once, and it writes no file."""
    import tempograph

    module = getattr(tempograph, words[0])
    function = getattr(module, words[1])
    parameters = inspect.signature(function).parameters
    inputs: list[object] = []
    options: dict[str, object] = {}
    remaining = iter(words[2:])
    for word in remaining:
        if word == "-o":
            next(remaining)
        elif word.startswith("--"):
            keyword = word[2:].replace("-", "_")
            options[keyword] = True if parameters[keyword].default is False else next(remaining)
        elif word.endswith(".safetensors"):
            inputs.append(module.load(directory / word))
        else:
            # The first column is the time, except in a table of true coefficients.
            inputs.append(pd.read_csv(directory / word, parse_dates=word != "truth.csv" and [0]))
    return functools.partial(function, *inputs, **options)


def time_commands(seconds: float, calls: list[dict[str, Any]]) -> None:
    warmed_commands = set()
    for entry in calls:
        call = create_call(Path(entry["size"]), entry["words"])
        end = time.perf_counter() + seconds * (1 if entry["command"] in warmed_commands else WARM_UP_FACTOR)
        warmed_commands.add(entry["command"])
        best = measure_seconds(call)
        while time.perf_counter() < end:
            best = min(best, measure_seconds(call))
        row = {"size": entry["size"], "command": entry["command"], "python_milliseconds": 1000 * best}
        print(json.dumps(row), flush=True)


def print_figure(figure: str, seconds: float) -> None:
    print(json.dumps({"figure": figure, "milliseconds": 1000 * seconds}), flush=True)


def time_overheads(row_count: int, call_count: int) -> None:
    print_figure("`import tempograph`, after pandas", measure_seconds(lambda: __import__("tempograph")))
    import tempograph
    from tempograph._input_frame import InputFrame

    print_figure("The first call, `devices`, which starts the JVM", measure_seconds(tempograph.devices))

    log = pd.read_csv("log.csv", parse_dates=["time"])
    model = tempograph.events.train(log, window="day", hidden=64, epochs=1, device="cpu")
    history = log[log["sequence"] == log["sequence"][0]].tail(100)
    durations = [measure_seconds(lambda: model.predict(history, device="cpu")) for _ in range(call_count)]
    print_figure("`predict` on one sequence, median of calls 2 to 20", statistics.median(durations[1:20]))
    print_figure(
        f"The same, median of the last half of {call_count:,} calls", statistics.median(durations[call_count // 2 :])
    )

    random = np.random.default_rng(0)
    milliseconds = np.sort(random.integers(40 * 86_400_000, size=row_count))
    frame = pd.DataFrame(
        {
            "time": pd.Timestamp("2024-03-01", tz="Europe/Berlin") + pd.to_timedelta(milliseconds, unit="ms"),
            "type": pd.Index([f"kind{index}" for index in range(7)]).take(random.integers(7, size=row_count)),
            "sequence": random.integers(1000, size=row_count),
        }
    )

    def copy_columns() -> object:
        table = InputFrame(frame).create_java_table()
        return [table.columnLoader()(index) for index in range(len(frame.columns))]

    def read_log() -> None:
        # Training opens its device after it has read the log.
        with contextlib.suppress(tempograph.DeviceError):
            tempograph.events.train(frame, device="missing")

    for figure, call in (
        (f"Copying a frame of {row_count:,} events to Java", copy_columns),
        ("Copying it and reading it as a log", read_log),
    ):
        print_figure(figure, min(measure_seconds(call) for _ in range(3)))


if __name__ == "__main__":
    logging.getLogger("tempograph").setLevel(logging.ERROR)
    {"commands": time_commands, "overheads": time_overheads}[sys.argv[1]](*json.loads(sys.argv[2]))  # type: ignore[operator]

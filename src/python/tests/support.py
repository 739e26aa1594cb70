"""Seeded frames, and the command line as the reference for results."""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tempograph._jvm import get_java_class

# The resolution of the times in results.
MICROSECOND = pd.Timedelta(microseconds=1)
EVENT_OPTIONS: dict[str, Any] = {
    "time": "raised_at",
    "type": "kind",
    "sequence": "device",
    "window": "day",
    "model": "hawkes",
    "seed": 3,
}
EVENT_FLAGS = "--time raised_at --type kind --sequence device --window day --model hawkes --seed 3"


def create_alarms(seed: int = 0) -> pd.DataFrame:
    """Each disk alarm triggers a database alarm. The 20 days include the end of daylight saving time."""
    random = np.random.default_rng(seed)
    row_count = 300
    offsets = pd.to_timedelta(random.integers(20 * 86_400_000, size=row_count), unit="ms")
    spontaneous = pd.DataFrame(
        {
            "raised_at": pd.Timestamp("2024-10-15", tz="Europe/Berlin") + offsets,
            "kind": random.choice(["disk", "=réseau 🙂"], size=row_count),
            "device": random.choice([7, 2**53 + 1], size=row_count),
        }
    )
    triggered = spontaneous[spontaneous["kind"] == "disk"].assign(kind="database")
    triggered["raised_at"] += pd.to_timedelta(random.integers(60, 600, size=len(triggered)), unit="s")
    return pd.concat([spontaneous, triggered], ignore_index=True)


def create_cases(index: "pd.Index[Any]") -> pd.DataFrame:
    """The south follows the north by one row."""
    random = np.random.default_rng(1)
    north = random.integers(80, 120, size=len(index) + 1)
    return pd.DataFrame({"north": north[1:], "south": north[:-1] + random.integers(8, size=len(index)) / 4}, index)


def run_command_line(line: str) -> str:
    """Returns the standard output of the command line's entry point. `@name` is a file in the working directory."""
    words = [str(Path(word[1:]).resolve()) if word.startswith("@") else word for word in line.split()]
    out, err = (get_java_class("java.io.ByteArrayOutputStream")() for _ in range(2))
    streams = [get_java_class("java.io.PrintStream")(stream, True, "UTF-8") for stream in (out, err)]
    [run] = [m for m in get_java_class("tempograph.cli.Main").class_.getDeclaredMethods() if m.getName() == "run"]
    run.setAccessible(True)
    exit_code = run.invoke(None, *streams, False, get_java_class("java.lang.String")[:](words))
    assert exit_code == 0, str(err)
    return bytes(out.toByteArray()).decode()


def run_for_json(line: str) -> Any:
    return json.loads(run_command_line(line + " --json"))


def assert_equals_csv(frame: pd.DataFrame, csv: str) -> None:
    """Compares every cell with the command line's text, which has 6 or more significant digits."""
    expected_frame = pd.read_csv(io.StringIO(csv), dtype=str)
    assert list(frame.columns) == list(expected_frame.columns)
    assert len(frame) == len(expected_frame) > 0
    for name in frame.columns:
        actual, text = frame[name], expected_frame[name].str.removeprefix("'")
        assert actual.isna().tolist() == text.isna().tolist(), name
        actual, text = actual.dropna(), text.dropna()
        if isinstance(actual.dtype, pd.PeriodDtype):
            actual = actual.dt.start_time
        if actual.dtype.kind == "M":
            times = [pd.Timestamp(cell) for cell in text]
            # A date without an offset is a local date.
            expected = [time if time.tz else time.tz_localize(actual.dt.tz) for time in times]
            assert all(abs(a - b) < MICROSECOND for a, b in zip(actual, expected, strict=True)), name
        elif actual.dtype.kind == "m":
            assert all(abs(a - pd.Timedelta(b)) < MICROSECOND for a, b in zip(actual, text, strict=True)), name
        elif actual.dtype.kind == "f":
            np.testing.assert_allclose(actual, text.astype(float), rtol=1e-5, atol=1e-6, err_msg=name)
        else:
            cells = actual.astype(str)
            assert (cells.str.lower() if actual.dtype.kind == "b" else cells).tolist() == text.tolist(), name

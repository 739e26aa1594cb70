"""The TornadoVM backend beside the CPU backend and PyTorch."""

from __future__ import annotations

import os
import statistics
from collections.abc import Iterator

from suite.part import BUILD_SECONDS, LAUNCHER, Missing, Part, Setup
from suite.process import Result, execute
from suite.training import QUICK_SHAPE, SHAPE_COLUMNS, SHAPES, our_rate, peer

DEVICES = ("tornado", "cpu")


def require_tornado(setup: Setup) -> None:
    """This also builds the backend's jar."""
    if "TORNADOVM_HOME" not in os.environ:
        raise Missing("TORNADOVM_HOME is not set")
    devices = execute([LAUNCHER, "devices", "--device", "tornado", "--json"], BUILD_SECONDS).result()["devices"]
    setup.peers.update(each["detail"] for each in devices if each["name"].startswith("tornado"))


def training(setup: Setup) -> Iterator[Result]:
    require_tornado(setup)
    for shape in [QUICK_SHAPE] if setup.quick else [SHAPES[index] for index in (0, 1, 2, 4, 7)]:
        if setup.wants(str(shape)):
            with setup.carrying_on(str(shape)):
                turns = [
                    [peer(setup, shape)["events_per_second"], *(our_rate(setup, shape, each) for each in DEVICES)]
                    for _ in range(setup.rounds)
                ]
                rates = dict(zip(("pytorch", *DEVICES), map(statistics.median, zip(*turns))))
                yield shape._asdict() | rates | {"times": rates["tornado"] / rates["pytorch"]}


def series(setup: Setup) -> Iterator[Result]:
    require_tornado(setup)
    for device in DEVICES:
        runs = [setup.tempograph("bench", "series", "--seconds", 1, device=device) for _ in range(setup.rounds)]
        yield {
            "device": device,
            "seconds_per_fit": statistics.median(run.result()["seconds_per_fit"] for run in runs),
            "process_seconds": statistics.median(run.seconds for run in runs),
        }


PARTS = (
    Part(
        "tornado-training",
        training,
        SHAPE_COLUMNS
        | {
            "TornadoVM": "{tornado:,.0f}",
            "CPU backend": "{cpu:,.0f}",
            "PyTorch": "{pytorch:,.0f}",
            "TornadoVM / PyTorch": "{times:.1f}",
        },
    ),
    Part(
        "tornado-series",
        series,
        {
            "Device": "{device}",
            "Seconds per fit": "{seconds_per_fit:.3f}",
            "Seconds for the whole command": "{process_seconds:.1f}",
        },
    ),
)

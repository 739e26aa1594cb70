"""The default series fit: its forecasts on real tables, its graphs on simulated ones, and its speed."""

from __future__ import annotations

import csv
import statistics
import sys
from collections.abc import Iterator

from suite.part import BENCHMARKS, ROOT, Part, Setup, java
from suite.process import Result
from suite.series import ONE_BLAS_THREAD
from suite.simulated import write_seasonal_walks

SOURCES = ROOT / "src/jmh/java/tempograph/bench"
# The peer is stopped at this multiple of Tempograph's CPU time on the same table.
MAX_PEER_RATIO = 12


def run_java(setup: Setup, source: str, *arguments: object) -> list[Result]:
    return setup.run(*java(), "-cp", ROOT / "target/tempograph.jar", SOURCES / source, *arguments).checked().objects()


def list_tables(setup: Setup) -> list[dict[str, str]]:
    rows = csv.DictReader(setup.real("panels/index.csv").read_text().splitlines())
    return [row for row in rows if setup.wants(row["name"])][: 1 if setup.quick else None]


def score_tables(setup: Setup, round_count: int, mode: str) -> list[Result]:
    pairs = [(setup.real(f"panels/{table['name']}.csv"), table["horizon"]) for table in list_tables(setup)]
    return run_java(setup, "PanelScores.java", round_count, mode, *(word for pair in pairs for word in pair))


def measure_accuracy(setup: Setup) -> Iterator[Result]:
    rows: list[Result] = []
    for table, default, own in zip(
        list_tables(setup), score_tables(setup, 1, "network"), score_tables(setup, 1, "own")
    ):
        peers = float(table["both"])
        ratios = {"ratio": default["score"] / peers, "own_ratio": own["score"] / peers}
        rows.append({"table": table["name"], "coverage": default["coverage"]} | ratios)
    yield from rows
    means = {key: statistics.geometric_mean(row[key] for row in rows) for key in ("ratio", "own_ratio")}
    yield {"table": "Geometric mean", **means}


def measure_speed(setup: Setup) -> Iterator[Result]:
    for table, ours in zip(list_tables(setup), score_tables(setup, setup.rounds, "network")):
        arguments = [setup.real(f"panels/{table['name']}.csv"), table["horizon"], table["season"]]
        script = BENCHMARKS / "peer/statsforecast_time.py"
        limit = MAX_PEER_RATIO * ours["cpu_seconds"]
        peer = setup.run(sys.executable, script, *arguments, limit, variables=ONE_BLAS_THREAD).result()
        setup.peers.add(peer["peer"])
        yield {
            "table": table["name"],
            "seconds": ours["cpu_seconds"],
            "peer_seconds": peer["cpu_seconds"],
            "bound": "" if peer["complete"] else "over ",
        }


def measure_wide_tables(setup: Setup) -> Iterator[Result]:
    for series_count, row_count in [(20, 80)] if setup.quick else [(304, 80), (1000, 1000)]:
        write_seasonal_walks(setup.scratch / "rows.csv", series_count, row_count)
        done = setup.tempograph("series", "fit", "rows.csv", "-o", "out.safetensors").checked()
        sizes = {"series": series_count, "rows": row_count}
        yield {**sizes, "seconds": done.seconds, "cpu_seconds": done.cpu_seconds, "megabytes": done.megabytes}


def measure_graphs(setup: Setup) -> list[Result]:
    return run_java(setup, "GraphRecovery.java", 1 if setup.quick else 20)


PARTS = (
    Part(
        "forecast-accuracy",
        measure_accuracy,
        {
            "Table": "{table}",
            "Error over the peers'": "{ratio:.3f}",
            "Without cross effects": "{own_ratio:.3f}",
            "Coverage": "{coverage:.1f} %",
        },
    ),
    Part(
        "forecast-speed",
        measure_speed,
        {"Table": "{table}", "Tempograph, CPU s": "{seconds:.2f}", "statsforecast, CPU s": "{bound}{peer_seconds:.1f}"},
    ),
    Part(
        "forecast-wide",
        measure_wide_tables,
        {
            "Series": "{series:,}",
            "Rows": "{rows:,}",
            "Whole process, s": "{seconds:.1f}",
            "CPU s": "{cpu_seconds:.1f}",
            "Peak memory, MB": "{megabytes:,.0f}",
        },
    ),
    Part(
        "graphs",
        measure_graphs,
        {"Tables": "{kind}", "True edges found": "{found:.1f} %", "False edges per table": "{false_edges:.2f}"},
    ),
)

"""The Hawkes model: its graphs, delays and parents on logs with known answers, and its speed as whole commands."""

from __future__ import annotations

import csv
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from suite.part import BENCHMARKS, LAUNCHER, Part, Setup
from suite.process import Finished, Result, execute

# The defaults were chosen on seeds 0 to 2.
SEEDS = (21, 22, 23)
ACCURACY_CASES = ("delays", "shifts", "fleet", "quiet", "incidents", "storm", "wide")
SPEED_CASES = ("fleet", "storm-small", "storm", "wide", "huge")
TIMEOUT_SECONDS = 1800
SECONDS_PER_HOUR = 3600

Pair = tuple[str, str]
Row = dict[str, str]


def read_rows(file: Path) -> Iterator[Row]:
    with file.open(newline="") as text:
        yield from csv.DictReader(text)


def run_command(*words: object) -> Finished:
    return execute(words, TIMEOUT_SECONDS).checked()


def simulate_log(setup: Setup, case: str, seed: int) -> Path:
    log = setup.scratch / f"cascades-{seed}" / f"{case}.csv"
    if not log.exists():
        run_command(sys.executable, BENCHMARKS / "cascades/simulate.py", case, log.parent, "--seed", seed)
    return log


def learn_graph(log: Path, model: Path, *options: str) -> tuple[Result, list[Row]]:
    """Gives the cost of `train` and `graph` together, and the rows of the graph."""
    graph = model.with_suffix(".graph.csv")
    training = run_command(
        LAUNCHER, "events", "train", log, "--model", "hawkes", *options, "-o", model, "--device", "cpu", "--json"
    )
    export = run_command(LAUNCHER, "events", "graph", model, "-o", graph)
    cost = {
        "events": training.result()["events"],
        "seconds": training.seconds + export.seconds,
        "cpu_seconds": training.cpu_seconds + export.cpu_seconds,
        "megabytes": max(training.megabytes, export.megabytes),
    }
    return cost, list(read_rows(graph))


def group_by_pair(rows: list[Row]) -> dict[Pair, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["source"], row["target"]].append(row)
    return dict(groups)


def compute_active_fraction(row: Row, edge: Row) -> float:
    """The fraction of the row's interval in which the true edge holds. A part-time edge needs a window of a day."""
    if (edge["from_hour"], edge["to_hour"]) == ("0", "24"):
        return 1
    start, end = (int(row[key][:2]) + int(row[key][3:5]) / 60 for key in ("from", "to"))
    end = end or 24
    return max(min(end, float(edge["to_hour"])) - max(start, float(edge["from_hour"])), 0) / (end - start)


def score_graph(rows: list[Row], log: Path) -> Result:
    truth = {(edge["source"], edge["target"]): edge for edge in read_rows(log.with_name(f"{log.stem}-truth.csv"))}
    found = group_by_pair([row for row in rows if row["significant"] == "true"])
    score: Result = {"edges": len(truth), "true": len(found.keys() & truth), "false": len(found.keys() - truth)}
    matches = [(row, truth[pair]) for pair in found.keys() & truth for row in found[pair]]
    if matches:
        score["delay_error"] = statistics.median(
            abs(SECONDS_PER_HOUR * float(row["delay"]) / float(edge["delay"]) - 1) for row, edge in matches
        )
        score["strength_error"] = statistics.median(
            abs(float(row["strength"]) - float(edge["strength"]) * compute_active_fraction(row, edge))
            for row, edge in matches
        )
        score["wrong_intervals"] = sum(compute_active_fraction(row, edge) == 0 for row, edge in matches)
    return score


def score_parents(log: Path, model: Path) -> float:
    """The fraction of events with the right parent, or rightly none."""
    explanation = model.with_suffix(".parents.csv")
    run_command(LAUNCHER, "events", "explain", model, log, "-o", explanation)
    events = list(read_rows(log))
    row_by_id = {event["id"]: str(index + 1) for index, event in enumerate(events)}
    correct_count = sum(
        row["parent_row"] == row_by_id.get(events[int(row["row"]) - 1]["parent"], "") for row in read_rows(explanation)
    )
    return correct_count / len(events)


def measure_accuracy(setup: Setup) -> Iterator[Result]:
    for case in filter(setup.wants, ACCURACY_CASES):
        for seed in SEEDS[: 1 if setup.quick or case == "wide" else None]:
            log = simulate_log(setup, case, seed)
            model = log.with_suffix(".safetensors")
            _, rows = learn_graph(log, model, "--sequence", "device")
            parents = {"parents": score_parents(log, model)} if case == "delays" else {}
            yield {"case": case, "seed": seed, **score_graph(rows, log), **parents}


def measure_alarms(setup: Setup) -> Iterator[Result]:
    directory = setup.real("events/alarms_18")
    model = setup.scratch / "alarms.safetensors"
    options = "--time start_timestamp --type alarm_id --sequence device_id --window week".split()
    learn_graph(directory / "events.csv.gz", model, *options)
    run_command(LAUNCHER, "events", "graph", model, "--by-pair", "-o", setup.scratch / "alarms.csv")
    rows = {(row["source"], row["target"]): row for row in read_rows(setup.scratch / "alarms.csv")}
    labels = {
        (str(source), str(target)): float(cell) > 0
        for source, line in enumerate((directory / "dag.csv").read_text().split())
        for target, cell in enumerate(line.split(","))
        if source != target
    }
    strengths = {pair: float(rows[pair]["strength"]) if pair in rows else 0 for pair in labels}
    significant = [labels[pair] for pair, row in rows.items() if row["significant"] == "true"]
    yield {
        "auc": statistics.mean(
            (strengths[edge] > strengths[other]) + (strengths[edge] == strengths[other]) / 2
            for edge in labels
            for other in labels
            if labels[edge] and not labels[other]
        ),
        "edges": sum(labels.values()),
        "true": sum(significant),
        "precision": statistics.mean(significant),
    }


def measure_speed(setup: Setup) -> Iterator[Result]:
    for case in filter(setup.wants, SPEED_CASES[: 1 if setup.quick else None]):
        log = simulate_log(setup, case, SEEDS[0])
        cost, rows = learn_graph(log, log.with_suffix(".safetensors"), "--sequence", "device")
        yield {"case": case, **cost, **score_graph(rows, log)}
        if case == "fleet" and not setup.quick:
            peer = run_command(sys.executable, BENCHMARKS / "peer/hawkes.py", log, log.with_suffix(".peer.csv"))
            yield {
                "case": "fleet, NumPy",
                "seconds": peer.seconds,
                "cpu_seconds": peer.cpu_seconds,
                "megabytes": peer.megabytes,
                "ratio": peer.seconds / cost["seconds"],
            }


PAIR_COLUMNS = {"True pairs found": "{true} of {edges}", "False pairs": "{false}"}
PARTS = (
    Part(
        "hawkes-accuracy",
        measure_accuracy,
        {
            "Case": "{case}",
            "Seed": "{seed}",
            **PAIR_COLUMNS,
            "Wrong intervals": "{wrong_intervals}",
            "Delay error": "{delay_error:.1%}",
            "Strength error": "{strength_error:.3f}",
            "Right parents": "{parents:.1%}",
        },
    ),
    Part(
        "hawkes-alarms",
        measure_alarms,
        {"AUC": "{auc:.3f}", "True pairs found": "{true} of {edges}", "Precision": "{precision:.0%}"},
    ),
    Part(
        "hawkes-speed",
        measure_speed,
        {
            "Case": "{case}",
            "Events": "{events:,}",
            "Seconds": "{seconds:.1f}",
            "Time over Tempograph's": "{ratio:.1f}",
            "CPU seconds": "{cpu_seconds:.1f}",
            "Peak MB": "{megabytes:,.0f}",
            **PAIR_COLUMNS,
        },
    ),
)

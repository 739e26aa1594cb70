"""Seeded inputs that look like users' files."""

from __future__ import annotations

import random
from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path

START = datetime(2021, 3, 1)
DAYS = 23
OFFSPRING = 0.5


def write_csv(file: Path, header: str, rows: Iterable[Iterable[object]]) -> None:
    file.write_text(header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))


def write_log(file: Path, types: int, events: int, sites: int, first_day: int = 0, day_count: int = DAYS) -> None:
    """Each site has a log of `day_count` days, in which an event may set off one of the next type."""
    draws = random.Random(events)
    rows: list[tuple[str, str, str]] = []
    while len(rows) < events:
        site, kind = draws.randrange(sites), int(types * draws.random() ** 1.5)
        time = START + timedelta(days=first_day + draws.randrange(day_count), hours=draws.triangular(0, 24, 15))
        while len(rows) < events:
            rows.append((time.isoformat(" ", "milliseconds"), f"site{site}", f"kind{kind}"))
            if draws.random() > OFFSPRING:
                break
            time += timedelta(minutes=draws.expovariate(1 / 4))
            kind = (kind + 1) % types
    write_csv(file, "time,sequence,type", sorted(rows))


def write_ring(table: Path, truth: Path, series: int, lags: int, rows: int) -> None:
    """A daily table in which each series follows itself and one neighbour, and its true coefficients."""
    links = [(1, each, each, 0.4) for each in range(series)]
    links += [(1 + each % lags, each, (each + 1) % series, 0.3) for each in range(series)]
    write_csv(
        truth,
        "lag,source,target,coefficient",
        ((lag, source + 1, target + 1, coefficient) for lag, source, target, coefficient in links),
    )
    draws = random.Random(series)
    values = [[0.0] * series] * lags
    for _ in range(rows):
        row = [draws.gauss() for _ in range(series)]
        for lag, source, target, coefficient in links:
            row[target] += coefficient * values[-lag][source]
        values.append(row)
    write_csv(
        table,
        ",".join(["date", *(f"s{each + 1}" for each in range(series))]),
        (
            ((START + timedelta(days=day)).date(), *(f"{value:.4f}" for value in row))
            for day, row in enumerate(values[lags:])
        ),
    )


def write_seasonal_walks(table: Path, series_count: int, row_count: int) -> None:
    """A daily table of noisy random walks with a common shock and a weekly season. Each even series leads the next."""
    draws = random.Random(series_count)
    profiles = [[3 * draws.gauss() for _ in range(7)] for _ in range(series_count)]
    levels, previous = [100.0] * series_count, [0.0] * series_count
    rows = []
    for day in range(row_count):
        common = draws.gauss() / 2
        shocks = [draws.gauss() + common for _ in levels]
        levels = [level + (shocks[i] + i % 2 * 0.4 * previous[i - 1]) / 2 for i, level in enumerate(levels)]
        previous = shocks
        values = (f"{level + profile[day % 7] + draws.gauss():.3f}" for level, profile in zip(levels, profiles))
        rows.append([(START + timedelta(days=day)).date(), *values])
    write_csv(table, ",".join(["date", *(f"s{i + 1}" for i in range(series_count))]), rows)

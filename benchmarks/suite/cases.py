"""The nine simulated cases of Lai, Chen, Chen and Koch (2022), whose true coefficients come with --data."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import NamedTuple

from suite.part import Setup
from suite.simulated import write_csv

LAGS = 10
# VB-NAR alone, as in the paper.
PLAIN = ("--transform", "none")
ROWS = {10: 301, 20: 301, 50: 701}
SEGMENTS = {10: (3, 3, 4), 20: (5, 5, 3, 7), 50: (5, 5, 3, 7, 10, 5, 5, 10)}


class Case(NamedTuple):
    series: int
    grouping: str
    truth: Path

    def __str__(self) -> str:
        return f"m{self.series} {self.grouping}"

    @property
    def rows(self) -> int:
        return ROWS[self.series]

    def segment_sizes(self) -> tuple[int, ...]:
        return {"UG": (self.series,), "SG": SEGMENTS[self.series], "NG": (1,) * self.series}[self.grouping]

    def fit_options(self, scratch: Path) -> tuple[object, ...]:
        if self.grouping != "SG":
            return "--lags", LAGS, "--grouping", "universal" if self.grouping == "UG" else "none"
        file = scratch / "segments.csv"
        segments = (segment for segment, size in enumerate(self.segment_sizes()) for _ in range(size))
        write_csv(file, "series,segment", enumerate(segments, 1))
        return "--lags", LAGS, "--segments", file


def cases(setup: Setup) -> list[Case]:
    truths = setup.real("series/truth")
    every = [
        Case(series, grouping, truths / f"m{series}{grouping}.csv")
        for series, grouping in itertools.product(ROWS, ("UG", "SG", "NG"))
    ]
    return [case for case in every if setup.wants(str(case))][: 1 if setup.quick else None]

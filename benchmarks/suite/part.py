"""What a part of the suite is, and what it is given."""

from __future__ import annotations

import contextlib
import functools
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from suite.process import Failure, Finished, Result, execute

BENCHMARKS = Path(__file__).resolve().parent.parent
ROOT = BENCHMARKS.parent
LAUNCHER = ROOT / "tempograph"
BUILD_SECONDS = 900


class Missing(Exception):
    """The machine lacks something that a part needs."""


@dataclass(frozen=True)
class Setup:
    scratch: Path
    data: Path | None
    rounds: int
    limit: float
    quick: bool
    match: re.Pattern[str]
    sizes: Sequence[str]
    problems: list[str] = field(default_factory=list)
    # The other programs that took part, with their versions.
    peers: set[str] = field(default_factory=set)

    def run(self, *command: object, variables: Mapping[str, str] | None = None) -> Finished:
        return execute(command, self.limit, self.scratch, variables)

    def tempograph(self, *words: object, device: str = "cpu", variables: Mapping[str, str] | None = None) -> Finished:
        return self.run(LAUNCHER, *words, "--device", device, "--json", variables=variables)

    def wants(self, row: str) -> bool:
        return self.match.search(row) is not None

    @contextlib.contextmanager
    def carrying_on(self, subject: str) -> Iterator[None]:
        """Turns a failure into a gap that the table names."""
        try:
            yield
        except Failure as failure:
            tell(f"{subject}: {failure}")
            self.problems.append(f"{subject}: {str(failure).splitlines()[0]}")

    def real(self, name: str) -> Path:
        if self.data is None or not (self.data / name).exists():
            raise Missing(f"it needs --data, a folder with {name}")
        return self.data / name


@dataclass(frozen=True)
class Part:
    """`columns` maps each heading to a format string over a row."""

    name: str
    measure: Callable[[Setup], Iterable[Result]]
    columns: Mapping[str, str]

    def table(self, rows: Iterable[Result]) -> str:
        lines = [list(self.columns), ["---"] * len(self.columns)]
        lines += [[cell(form, row) for form in self.columns.values()] for row in rows]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def cell(form: str, row: Result) -> str:
    try:
        return form.format_map(row)
    except KeyError:
        return ""


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@functools.cache
def java() -> tuple[str, ...]:
    """The launcher's JVM and flags, as Java's own trace shows them. The first call builds the jar."""
    execute([LAUNCHER, "--version"], BUILD_SECONDS).checked()
    trace = execute([LAUNCHER, "bench", "--help"], 60, variables={"_JAVA_LAUNCHER_DEBUG": "1"}).checked().out
    words = re.findall(r"^argv\[\d+] = (.*)$", trace, re.MULTILINE)
    own = ("-Dtempograph.", "-XX:SharedArchiveFile", "-XX:AOTCache")
    return tuple(word for word in words[: words.index("-jar")] if not word.startswith(own))

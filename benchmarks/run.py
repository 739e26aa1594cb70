"""Runs the benchmarks. Run it on an idle machine, with a Python that has PyTorch, NumPy and SciPy.

A part that was measured whole goes into figures.json and replaces its table in the pages here. With
--quick, --match or --sizes, the tables are only printed, and the JSON goes to target/figures.json.
"""

from __future__ import annotations

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path

from suite import accuracy, commands, forecasts, hawkes, kernels, python_package, record, series, tornado, training
from suite.part import BENCHMARKS, ROOT, Missing, Part, Setup, tell
from suite.process import Failure

GROUPS = {
    "speed": (training.PART, *series.PARTS, kernels.PART, commands.PART, python_package.PART),
    "accuracy": accuracy.PARTS,
    "forecasts": forecasts.PARTS,
    "hawkes": hawkes.PARTS,
    "tornado": tornado.PARTS,
}
PARTS = {part.name: part for group in GROUPS.values() for part in group}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    groups = "; ".join(f"{name}, or any of its {', '.join(part.name for part in GROUPS[name])}" for name in GROUPS)
    add("--only", nargs="+", choices=[*GROUPS, *PARTS], default=list(GROUPS), metavar="PART", help=groups)
    add("--data", type=Path, help="the folder of real data sets, with the series in series/")
    add("--rounds", type=int, default=2, help="how often a short measurement is taken; 2 by default")
    add("--limit", type=float, default=120, help="the seconds after which a process is stopped; 120 by default")
    add("--match", type=re.compile, help="only the rows that this pattern finds, such as 'series (fit|graph)'")
    add("--sizes", nargs="+", choices=commands.SIZES, help="only these inputs of the commands")
    add("--keep", type=Path, help="keep the inputs and models in this folder, and use its models again")
    add("--quick", action="store_true", help="a rehearsal, whose figures mean nothing")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    return args


def run(part: Part, args: argparse.Namespace, scratch: Path, machine: str) -> tuple[bool, str]:
    """Gives whether all went well, and a line for the summary."""
    setup = Setup(
        scratch=scratch,
        data=args.data and args.data.resolve(),
        rounds=1 if args.quick else args.rounds,
        limit=args.limit,
        quick=args.quick,
        match=args.match or re.compile(""),
        sizes=args.sizes or (["tiny"] if args.quick else list(commands.SIZES)),
    )
    started = time.monotonic()
    try:
        rows = list(part.measure(setup))
    except Missing as missing:
        return True, f"skipped, as {missing}"
    except (Failure, LookupError, OSError, ValueError) as failure:
        return False, f"FAILED, so its figures stay as they were: {failure}"
    table = "\n\n".join([part.table(rows), *(f"Not measured: {each}." for each in setup.problems)])
    print(f"\n{part.name}\n\n{table}\n", flush=True)
    outcome = {"machine": machine, "peers": sorted(setup.peers), "rounds": setup.rounds, "rows": rows}
    if args.quick or args.match or args.sizes:
        record.save(ROOT / "target/figures.json", part.name, outcome)
    else:
        record.publish(part.name, table, record.save(BENCHMARKS / "figures.json", part.name, outcome))
    gaps = f", but for {len(setup.problems)} gaps that its table names" if setup.problems else ""
    return not setup.problems, f"done in {time.monotonic() - started:.0f} s{gaps}"


def main() -> int:
    args = arguments()
    machine = record.machine()
    tell(machine)
    outcomes = {}
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (args.keep or Path(temporary)).resolve()
        scratch.mkdir(parents=True, exist_ok=True)
        for name in args.only:
            for part in GROUPS.get(name) or [PARTS[name]]:
                outcomes[part.name] = run(part, args, scratch, machine)
    for name, (_, summary) in outcomes.items():
        print(f"{name}: {summary}")
    return 0 if all(well for well, _ in outcomes.values()) else 1


if __name__ == "__main__":
    sys.exit(main())

"""Keeps the figures: in one JSON file, and as tables between markers in the Markdown pages."""

from __future__ import annotations

import json
import platform
import re
from collections import defaultdict
from pathlib import Path

from suite.part import BENCHMARKS, LAUNCHER, java
from suite.process import Result, execute


def machine() -> str:
    """The hardware and the versions."""
    device = execute([LAUNCHER, "devices", "--device", "cpu", "--json"], 60).result()["devices"][0]["detail"]
    version = execute([LAUNCHER, "--version"], 60).checked().out.strip()
    runtime = execute([java()[0], "--version"], 60).checked().out.splitlines()[1]
    cpuinfo = Path("/proc/cpuinfo")
    names = re.findall(r"^model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "", re.MULTILINE)
    return f"{names[0] if names else platform.machine()} ({device}); {runtime.partition(' (')[0]}; {version}"


def save(file: Path, part: str, outcome: Result) -> dict[str, Result]:
    """Keeps what the file has of other parts, and gives all of it."""
    parts = json.loads(file.read_text()) if file.exists() else {}
    parts[part] = outcome
    rounded = json.loads(json.dumps(parts), parse_float=lambda text: float(f"{float(text):.5g}"))
    file.write_text(json.dumps(rounded, indent=1) + "\n")
    return parts


def publish(part: str, table: str, parts: dict[str, Result]) -> None:
    measured = defaultdict(list)
    for name, outcome in parts.items():
        peers = f" (with {' and '.join(outcome['peers'])})" if outcome["peers"] else ""
        measured[outcome["machine"]].append(f"`{name}`{peers}")
    replace_block(part, table)
    replace_block("machine", "\n".join(f"- {where}. Parts: {', '.join(names)}." for where, names in measured.items()))


def replace_block(name: str, text: str) -> None:
    start, end = f"<!-- {name} -->\n", "<!-- end -->"
    for page in BENCHMARKS.glob("*.md"):
        before, found, rest = page.read_text().partition(start)
        if found:
            page.write_text(f"{before}{start}{text}\n{rest[rest.index(end) :]}")
            return
    raise LookupError(f"no page has the marker {start}")

"""Every command as a whole process, and its Java and Python calls in a warm JVM, on inputs of three sizes."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from suite.part import LAUNCHER, ROOT, Missing, Part, Setup, java, tell
from suite.process import Failure, Result, execute
from suite.python_package import run_python_times
from suite.simulated import DAYS, write_log, write_ring


class Size(NamedTuple):
    types: int
    events: int
    sites: int
    series: int
    rows: int
    lags: int
    # None leaves the number to `train`.
    epochs: int | None = None


SIZES = {
    "tiny": Size(types=4, events=900, sites=1, series=6, rows=120, lags=2),
    "usual": Size(types=7, events=20_000, sites=9, series=37, rows=900, lags=3),
    "large": Size(types=7, events=200_000, sites=90, series=117, rows=2_850, lags=3, epochs=3),
}
API = ROOT / "src/jmh/java/tempograph/bench/ApiTimes.java"
# ApiTimes has the same calls, by the same names.
COMMANDS = {
    "events train": "log.csv --window day {epochs} -o events.safetensors",
    "events train --model hawkes": "log.csv --window day -o out.safetensors",
    "events update": "events.safetensors later.csv -o out.safetensors",
    "events evaluate": "events.safetensors log.csv --all",
    "events graph": "events.safetensors log.csv -o out.csv",
    "events explain": "events.safetensors log.csv -o out.csv",
    "events anomalies": "events.safetensors later.csv -o out.csv",
    "events embed": "events.safetensors log.csv -o out.csv",
    "events predict": "events.safetensors log.csv -o out.csv",
    "events predict --horizon": "6h events.safetensors log.csv -o out.csv",
    "events predict --next": "5 events.safetensors log.csv -o out.csv",
    "events simulate": "events.safetensors --sequences {windows} -o out.csv",
    "events compare": "log.csv --window day --splits 1 --epochs 1",
    "events search": "log.csv --window day --hidden 16,24 --epochs 1",
    "events report": "events.safetensors log.csv -o out.html",
    "series fit": "table.csv --transform none --lags {lags} -o series.safetensors",
    "series fit --lags auto": "table.csv --transform none -o out.safetensors",
    "series fit --transform auto": "table.csv -o ensemble.safetensors",
    "series forecast --quantiles": "0.1,0.9 ensemble.safetensors --horizon 14 -o out.csv",
    "series forecast": "series.safetensors --horizon 14 -o out.csv",
    "series backtest": "table.csv --transform none --lags {lags} --refit 60 --horizon 7",
    "series graph": "series.safetensors -o out.csv",
    "series impulse": "series.safetensors --horizon 14 -o out.csv",
    "series spillover": "series.safetensors --horizon 14",
    "series simulate": "series.safetensors --rows {rows} -o out.csv",
    "series study": "truth.csv --rows {rows} --lags {lags} --replications 20",
    "series report": "series.safetensors table.csv -o out.html",
}
MODEL_MAKERS = {
    "events.safetensors": "events train",
    "series.safetensors": "series fit",
    "ensemble.safetensors": "series fit --transform auto",
}
WITHOUT_INPUT = ("--help", "devices", "demo")
# A process that is over sooner than this is run once in each round.
SHORT_SECONDS = 1.5


def prepare(folder: Path, size: Size) -> dict[str, list[str]]:
    """Writes the inputs, and gives each command's words."""
    folder.mkdir(exist_ok=True)
    write_log(folder / "log.csv", size.types, size.events, size.sites)
    write_log(folder / "later.csv", size.types, size.events // 4, size.sites, first_day=DAYS, day_count=DAYS // 4)
    write_ring(folder / "table.csv", folder / "truth.csv", size.series, size.lags, size.rows)
    numbers = {"lags": size.lags, "rows": size.rows, "windows": DAYS * size.sites}
    settings = numbers | ({"epochs": size.epochs} if size.epochs else {})
    (folder / "size.properties").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    epochs = f"--epochs {size.epochs}" if size.epochs else ""
    return {
        name: f"{name} {rest.format(epochs=epochs, **numbers)} --device cpu".split() for name, rest in COMMANDS.items()
    }


def whole_process(setup: Setup, label: str, words: list[str], folder: Path) -> Result:
    with setup.carrying_on(label):
        runs = [execute([LAUNCHER, *words], setup.limit, folder).checked()]
        while len(runs) < setup.rounds and runs[0].seconds < SHORT_SECONDS:
            runs.append(execute([LAUNCHER, *words], setup.limit, folder).checked())
        best = min(runs, key=lambda run: run.seconds)
        tell(f"{label:32} {best.seconds:7.2f} s {best.cpu_seconds:7.2f} CPU s {best.megabytes:6.0f} MB")
        return {"seconds": best.seconds, "cpu_seconds": best.cpu_seconds, "megabytes": best.megabytes}
    return {}


def add_warm_times(setup: Setup, rows: dict[str, Result], words_by_size: dict[str, dict[str, list[str]]]) -> None:
    """Times the calls from Java and from Python. The tiny inputs come last, since they are too short to warm a JVM."""
    calls = [
        (size, name) for size in ("usual", "large", "tiny") for name in COMMANDS if rows.get(name, {}).get(size, {})
    ]
    if not calls:
        return
    seconds = 0 if setup.quick else 0.5
    command = [*java(), "-cp", ROOT / "target/tempograph.jar", API, seconds, *(word for call in calls for word in call)]
    limit = setup.limit + sum(3 * rows[name][size]["seconds"] + 5 * seconds for size, name in calls)
    done = execute(command, limit, setup.scratch)
    for found in done.objects():
        size, name = found.pop("size"), found.pop("command")
        rows[name][size] |= found
        tell(
            f"{f'{name}, {size}':32} {found['api_milliseconds']:9.1f} ms {found['api_cpu_milliseconds']:9.1f} CPU ms, API"
        )
    with setup.carrying_on("the API calls"):
        done.checked()

    python_calls = [{"size": size, "command": name, "words": words_by_size[size][name]} for size, name in calls]
    with setup.carrying_on("the Python calls"):
        try:
            done = run_python_times(setup, limit, "commands", seconds, python_calls)
        except Missing as missing:
            raise Failure(str(missing)) from None
        for found in done.objects():
            size, name = found.pop("size"), found.pop("command")
            rows[name][size] |= found
            tell(f"{f'{name}, {size}':32} {found['python_milliseconds']:9.1f} ms, Python")
        done.checked()


def measure(setup: Setup) -> Iterable[Result]:
    chosen = [name for name in COMMANDS if setup.wants(name)]
    rows: dict[str, Result] = {name: {"command": name} for name in chosen}
    words_by_size = {}
    for size in setup.sizes if chosen else ():
        folder = setup.scratch / size
        words = words_by_size[size] = prepare(folder, SIZES[size])
        for model, maker in MODEL_MAKERS.items():
            needed = any(model in words[name] for name in chosen)
            if needed and maker not in chosen and not (folder / model).exists():
                execute([LAUNCHER, *words[maker]], setup.limit, folder).checked()
        for name in chosen:
            rows[name][size] = whole_process(setup, f"{name}, {size}", words[name], folder)
    add_warm_times(setup, rows, words_by_size)
    for name in filter(setup.wants, WITHOUT_INPUT):
        if not (setup.quick and name == "demo"):
            rows[name] = {"command": name, "tiny": whole_process(setup, name, [name], setup.scratch)}
    return rows.values()


PART = Part(
    "commands",
    measure,
    {
        "Command": "`{command}`",
        "Tiny, s": "{tiny[seconds]:.2f}",
        "Usual, s": "{usual[seconds]:.2f}",
        "Large, s": "{large[seconds]:.2f}",
        "Large, MB": "{large[megabytes]:,.0f}",
        "API: tiny, ms": "{tiny[api_milliseconds]:,.1f}",
        "API: usual, ms": "{usual[api_milliseconds]:,.0f}",
        "API: large, ms": "{large[api_milliseconds]:,.0f}",
        "Python: tiny, ms": "{tiny[python_milliseconds]:,.1f}",
        "Python: usual, ms": "{usual[python_milliseconds]:,.0f}",
        "Python: large, ms": "{large[python_milliseconds]:,.0f}",
    },
)

"""Whole commands on a GPU, on the CPU and with `--device auto`, for the GPU bundle."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from suite.jobs import Jobs
from suite.simulated import DAYS, write_log, write_ring

TIMEOUT_SECONDS = 150
COMMANDS = {
    "events train": "{log} --window day {train_options} -o {model}",
    "events evaluate": "{model} {log} --all",
    "events graph": "{model} {log} -o {output}.csv",
    "events simulate": "{model} --sequences {window_count} -o {output}.csv",
    "series fit": "{table} --transform none --lags {lag_count} -o {output}.safetensors",
    "series study": "{study_truth} --rows {study_row_count} --lags {study_lag_count} --replications {fit_count}",
}


class Workload(NamedTuple):
    """The first fields size the log, the next ones the lone fit, and the last ones the study."""

    type_count: int
    event_count: int
    site_count: int
    train_options: str
    series_count: int
    row_count: int
    lag_count: int
    fit_count: int
    study_series_count: int
    study_row_count: int
    study_lag_count: int


WORKLOADS = {
    "large": Workload(7, 5_000_000, 2_250, "--epochs 2", 1_000, 2_000, 5, 1_000, 50, 701, 10),
    "usual": Workload(7, 20_000, 9, "", 117, 2_850, 3, 100, 20, 300, 3),
    "tiny": Workload(4, 900, 1, "", 6, 120, 2, 20, 6, 120, 2),
}
REHEARSAL_WORKLOADS = {"tiny": Workload(2, 120, 1, "--epochs 1 --hidden 4 --components 1", 3, 40, 2, 3, 3, 40, 2)}


class DeviceComparison:
    def __init__(self, name: str, workload: Workload, directory: Path) -> None:
        self.name, self.workload = name, workload
        self.paths = {stem: directory / f"{name}-{stem}.csv" for stem in ("log", "table", "truth", "study_truth")}
        self.paths |= {"model": directory / f"{name}.safetensors", "output": directory / "output"}

    def write_inputs(self) -> None:
        size, paths = self.workload, self.paths
        write_log(paths["log"], size.type_count, size.event_count, size.site_count)
        write_ring(paths["table"], paths["study_truth"], size.study_series_count, size.study_lag_count, 0)
        write_ring(paths["table"], paths["truth"], size.series_count, size.lag_count, size.row_count)

    def time_commands(self, jobs: Jobs, build_command: Callable[..., list[object]], gpu: str, with_auto: bool) -> None:
        """The later commands read the model of the last `events train`, so all devices get the same one."""
        values = self.workload._asdict() | self.paths | {"window_count": DAYS * self.workload.site_count}
        devices = {"gpu": gpu, "cpu": "cpu"} | ({"auto": "auto"} if with_auto else {})
        for command, template in COMMANDS.items():
            parts = template.replace("{train_options}", self.workload.train_options).split()
            words = [*command.split(), *(part.format(**values) for part in parts)]
            label = f"{command}, {self.name}"
            runs = {
                side: jobs.run(f"{label}, {side}", build_command(*words, "--device", device), TIMEOUT_SECONDS)
                for side, device in devices.items()
            }
            if all(run["ok"] for run in runs.values()):
                seconds = {side: run["seconds"] for side, run in runs.items()}
                ratios = {"times_cpu": seconds["cpu"] / seconds["gpu"]}
                if with_auto:
                    ratios["auto_over_best"] = seconds["auto"] / min(seconds["cpu"], seconds["gpu"])
                jobs.keep(label, {"ok": True, "seconds": seconds} | ratios)

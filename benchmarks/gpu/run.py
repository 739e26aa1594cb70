"""Checks the CUDA backend, times it beside PyTorch, and times each kernel. Run it inside the bundle.

Everything goes to one JSON file. A failure is recorded, and the run carries on.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import shutil
import site
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from suite.devices import REHEARSAL_WORKLOADS, WORKLOADS, DeviceComparison
from suite.jobs import Jobs
from suite.process import Result
from suite.shape import Shape

HERE = Path(__file__).resolve().parent
TEST_JAVA = [HERE / "runtime/bin/java", "--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED"]
PARTS = ["parity", "speed", "variants", "training", "series", "commands", "auto"]
# Tests that need the emulator or two GPUs are skipped. The emulator's own suite needs a module that the jar lacks.
SUITES = sorted({path.stem for path in (HERE / "test-classes").rglob("Cuda*IT.class")} - {"CudaEmulatorIT"})
# Without a GPU the suites would skip every test, and seem to pass.
NO_SKIPPING = "-Dtempograph.needsGpu=true"
VARIANTS = {
    "serial": (["-Dtempograph.cuda.serial=true"], []),
    "cublas": (["-Dtempograph.cuda.cublas=true"], []),
    "fp32": ([], ["--precision", "fp32"]),
}
LOGS = {"regimes.csv.gz": ["--window", "30", "--intervals", "3"], "taxi": []}
SERIES_JOBS = {
    "many fits": ["--series=50", "--problems=1000"],
    "large fit": ["--series=1000", "--lags=5", "--rows=2000"],
}
REHEARSAL_SERIES_JOBS = {"many fits": ["--series=3", "--lags=2", "--rows=40", "--problems=4"]}


SHAPES = [Shape(5, 256, 32, 64), Shape(5, 256, 1024, 64), Shape(15, 400, 64, 64), Shape(64, 128, 32, 128)]
REHEARSAL_SHAPES = [Shape(3, 6, 2, 8), Shape(2, 4, 2, 5)]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=Path("gpu.json"))
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--no-peer", action="store_true", help="leave PyTorch out, which takes most of the time")
    parser.add_argument("--data", type=Path, help="a folder with regimes.csv.gz, taxi and mathoverflow.csv.gz")
    parser.add_argument("--seconds", type=float, default=1200, help="the limit of the whole run")
    parser.add_argument("--device", default="cuda", help="Tempograph's device")
    parser.add_argument("--rehearse", action="store_true", help="tiny sizes, and PyTorch on the CPU")
    return parser.parse_args()


def environment() -> dict[str, str]:
    """Adds the folders where cuBLAS may be, which is often only among PyTorch's packages."""
    roots = [Path(folder) / "nvidia" for folder in site.getsitepackages()]
    folders = [str(library.parent) for root in roots for library in root.glob("*/lib/libcublas.so.*")]
    paths = [os.environ.get("LD_LIBRARY_PATH"), *folders, "/usr/local/cuda/lib64"]
    launcher = {"JAVA_HOME": str(HERE / "runtime"), "XDG_CACHE_HOME": str(HERE / "cache")}
    return launcher | {"LD_LIBRARY_PATH": ":".join(filter(None, paths))}


def tempograph(*words: object, flags: list[str] | None = None) -> list[object]:
    java_options = "TEMPOGRAPH_JAVA_OPTS=" + " ".join(flags or [])
    return ["env", java_options, HERE / "bin/tempograph", *words, "--json", "--debug"]


def rate(job: Result | None) -> float | None:
    return job["result"]["events_per_second"] if job and job["ok"] else None


def weights_digest(model: Path) -> str:
    content = model.read_bytes()
    return hashlib.sha256(content[8 + int.from_bytes(content[:8], "little") :]).hexdigest()


class Run:
    def __init__(self, args: argparse.Namespace, directory: Path) -> None:
        self.args = args
        self.jobs = Jobs(args.output.resolve(), args.seconds, HERE, environment())
        self.shapes = REHEARSAL_SHAPES if args.rehearse else SHAPES
        self.modes = [] if args.no_peer else ["eager"] if args.rehearse else ["compile+graph", "graph", "eager"]
        workloads = REHEARSAL_WORKLOADS if args.rehearse else WORKLOADS
        self.comparisons = [
            DeviceComparison(name, workload, directory)
            for name, workload in workloads.items()
            if ("commands" if name == "large" else "auto") in args.only
        ]

    def untimed(self) -> None:
        """All that may share the machine: the checks, the inputs, and PyTorch's compilation, which it caches."""
        work = self.checks() if "parity" in self.args.only else {}
        if "speed" in self.args.only and "compile+graph" in self.modes:
            work |= {f"compile peer {shape}": self.peer_command(shape, "compile", 1) for shape in self.shapes}
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            inputs = pool.map(DeviceComparison.write_inputs, self.comparisons)
            list(pool.map(lambda name: self.jobs.run(name, work[name], 170), work))
            list(inputs)

    def checks(self) -> dict[str, list[object]]:
        check = ["devices", "--check", "--device", self.args.device]
        work = {f"check {kind}": tempograph(*check, "--precision", kind) for kind in ("fp32", "tf32")}
        work["check cublas"] = tempograph(*check, flags=VARIANTS["cublas"][0])
        junit = ["-cp", "tempograph.jar:test-classes:test-lib/*", "org.junit.platform.console.ConsoleLauncher"]
        for suite in SUITES:
            selection = ["--scan-classpath=test-classes", f"--include-classname=.*\\.{suite}(\\$.*)?"]
            work[suite] = [
                *TEST_JAVA,
                NO_SKIPPING,
                *junit,
                "execute",
                *selection,
                "--details=summary",
                "--fail-if-no-tests",
            ]
        if sanitizer := shutil.which("compute-sanitizer"):
            for tool in ("memcheck", "racecheck", "synccheck"):
                work[tool] = [sanitizer, "--tool", tool, "--error-exitcode", 1, *tempograph(*check)]
        return work

    def bench(self, name: str, shape: Shape, flags: list[str], options: list[str]) -> None:
        words = ["bench", "events", "--device", self.args.device, *shape.options(), *options]
        self.jobs.run(f"{name} {shape}", tempograph(*words, "--seconds", 0.7, flags=flags), 40)

    def peer_command(self, shape: Shape, mode: str, steps: int = 7) -> list[object]:
        device = ["--device", "cpu" if self.args.rehearse else "cuda", "--tf32"]
        return [sys.executable, "peer/peer.py", *shape.options(), *device, "--mode", mode, "--steps", steps]

    def peer(self, shape: Shape, mode: str) -> None:
        """Halves the batch until it fits. The result's `batch` says what did."""
        fitted = shape
        while fitted.batch > 0:
            job = self.jobs.run(f"peer {mode} {shape}", self.peer_command(fitted, mode), 75)
            if job["ok"] or "out of memory" not in job.get("err", ""):
                return
            fitted = fitted._replace(batch=fitted.batch // 2)

    def speed(self) -> None:
        for shape in self.shapes:
            self.bench("tempograph", shape, [], ["--profile"])
        for shape in self.shapes:
            for mode in self.modes:
                self.peer(shape, mode)

    def variants(self) -> None:
        for name, (flags, options) in VARIANTS.items():
            for shape in self.shapes:
                self.bench(name, shape, flags, options)

    def series(self) -> None:
        """Whole fits on the device, and on all the cores of this machine."""
        for name, options in (REHEARSAL_SERIES_JOBS if self.args.rehearse else SERIES_JOBS).items():
            ours, cpu = (
                self.jobs.run(
                    f"series {name} {side}",
                    tempograph("bench", "series", "--device", device, *options, "--seconds", 0.1),
                    90,
                )
                for side, device in {"device": self.args.device, "cpu": "cpu"}.items()
            )
            if ours["ok"] and cpu["ok"]:
                times = cpu["result"]["seconds_per_fit"] / ours["result"]["seconds_per_fit"]
                self.jobs.keep(f"series {name}", {"ok": True, "times_cpu": round(times, 2)})

    def compare_devices(self) -> None:
        for comparison in self.comparisons:
            comparison.time_commands(self.jobs, tempograph, self.args.device, with_auto=comparison.name != "large")

    def train_command(self, log: str, options: list[str], device: str, model: Path) -> list[object]:
        small = ["--epochs", 1, "--hidden", 4, "--components", 1] if self.args.rehearse else []
        data = self.args.data.resolve() / log
        return tempograph("events", "train", data, *options, *small, "--device", device, "-o", model)

    def training(self) -> None:
        if not self.args.data:
            return
        with tempfile.TemporaryDirectory() as folder:
            self.busy(Path(folder) / "busy.safetensors")
            for log in LOGS:
                self.train(log, Path(folder))

    def train(self, log: str, folder: Path) -> None:
        devices = {"first": self.args.device, "second": self.args.device, "cpu": "cpu"}
        models = {name: folder / f"{log}-{name}.safetensors" for name in devices}

        def once(name: str) -> Result:
            return self.jobs.run(
                f"train {log} {name}", self.train_command(log, LOGS[log], devices[name], models[name]), 60
            )

        with ThreadPoolExecutor(len(devices)) as pool:
            first, second, cpu = pool.map(once, devices)
        if first["ok"] and second["ok"] and cpu["ok"]:
            gap = first["result"]["test"]["nll"] - cpu["result"]["test"]["nll"]
            same = weights_digest(models["first"]) == weights_digest(models["second"])
            self.jobs.keep(f"train {log}", {"ok": same and abs(gap) <= 0.02, "nll_over_cpu": gap, "same_bits": same})

    def busy(self, model: Path) -> None:
        """The driver's utilisation, ten times a second, while a log of uneven lengths trains."""
        command = self.train_command(
            "mathoverflow.csv.gz", ["--type", "user", "--window", "week"], self.args.device, model
        )
        watch = 'nvidia-smi --query-gpu=utilization.gpu --format=csv,noheader,nounits -i 0 -lms 100 >"$0" &'
        samples = model.with_name("utilisation")
        self.jobs.run(
            "train mathoverflow", ["bash", "-c", watch + ' "$@"; code=$?; kill $!; exit $code', samples, *command], 60
        )
        percents = [int(word) for word in samples.read_text().split() if word.isdigit()] if samples.exists() else []
        working = [index for index, percent in enumerate(percents) if percent > 0]
        median = statistics.median(percents[working[0] : working[-1] + 1]) if working else None
        self.jobs.keep("utilisation", {"ok": median is not None, "median_percent": median, "percents": percents})

    def compare(self, shape: Shape) -> Result:
        found = self.jobs.results
        ours = found.get(f"tempograph {shape}")
        row: Result = {name: rate(found.get(f"{name} {shape}")) for name in ["tempograph", *VARIANTS]}
        peers = {mode: job["result"] for mode in self.modes if (job := found.get(f"peer {mode} {shape}")) and job["ok"]}
        row["peer"] = {mode: peer["events_per_second"] for mode, peer in peers.items()}
        if ours and ours["ok"] and peers:
            best = max(peers.values(), key=lambda peer: peer["events_per_second"])
            row["peer_batch"] = best["batch"]
            row["times"] = {mode: round(row["tempograph"] / speed, 4) for mode, speed in row["peer"].items()}
            # Without all its modes, the peer's best is not known.
            row["times_best"] = min(row["times"].values()) if len(peers) == len(self.modes) else None
            if (profile := ours["result"].get("profile")) and "peak_bytes" in best:
                row["memory_share"] = round(profile["peak_bytes"] / best["peak_bytes"], 3)
        return row

    def summarise(self) -> bool:
        failed = [name for name, job in self.jobs.results.items() if not job["ok"]]
        table = {str(shape): self.compare(shape) for shape in self.shapes}
        self.jobs.keep("summary", {"ok": not failed, "failed": failed, "events_per_second": table})
        for name, row in table.items():
            print(name, row)
        print("Failed:", ", ".join(failed) or "nothing", f"\nWrote {self.jobs.output}")
        return not failed


def main() -> int:
    with tempfile.TemporaryDirectory() as directory:
        run = Run(arguments(), Path(directory))
        run.jobs.run("devices", tempograph("devices"), 60)
        run.jobs.run("card", ["nvidia-smi"], 10)
        run.untimed()
        parts = {"speed": run.speed, "training": run.training, "variants": run.variants, "series": run.series}
        for name, part in parts.items():
            if name in run.args.only:
                part()
        run.compare_devices()
        return 0 if run.summarise() else 1


if __name__ == "__main__":
    sys.exit(main())

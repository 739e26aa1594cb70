"""The speed of series fits: beside their peers, and at a large size."""

from __future__ import annotations

import statistics
import sys
from collections.abc import Iterator

from suite.cases import LAGS, PLAIN, Case, cases
from suite.part import BENCHMARKS, Part, Setup, tell
from suite.process import Finished, Result
from suite.simulated import write_ring

# varbvs has a process on each core, and they would fight over BLAS's threads.
ONE_BLAS_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def varbvs(setup: Setup, _: Case) -> Finished:
    return setup.run("Rscript", BENCHMARKS / "peer/varbvs.R", "rows.csv", LAGS, variables=ONE_BLAS_THREAD)


def oracle(setup: Setup, case: Case) -> Finished:
    sizes = ",".join(map(str, case.segment_sizes()))
    return setup.run(sys.executable, BENCHMARKS / "peer/vbnar_time.py", "rows.csv", LAGS, sizes)


def beside_peers(setup: Setup) -> Iterator[Result]:
    peers = {"varbvs": varbvs, "numpy": oracle}
    if setup.run("Rscript", "-e", "library(varbvs)").error:
        tell("There is no Rscript with varbvs, so its columns stay empty")
        del peers["varbvs"]
    for case in cases(setup):
        options = case.fit_options(setup.scratch)
        # With one seed, `bench series` and `series simulate` make the same rows.
        setup.tempograph("series", "simulate", case.truth, "--rows", case.rows, "-o", "rows.csv").checked()
        bench = ["bench", "series", "--truth", case.truth, "--rows", case.rows, *options]
        warm = setup.tempograph(*bench, "--seconds", 0.05 if setup.quick else 1.5).result()
        fit = ["series", "fit", "rows.csv", "-o", "out.safetensors", *PLAIN, *options]
        whole = statistics.median(setup.tempograph(*fit).checked().seconds for _ in range(setup.rounds))
        ours = warm["seconds_per_fit"]
        row = {"case": str(case), "milliseconds": 1000 * ours, "sweeps": warm["sweeps"], "process_seconds": whole}
        for name, peer in peers.items():
            with setup.carrying_on(f"{name}, {case}"):
                found = peer(setup, case).result()
                setup.peers.add(found["peer"])
                row[name] = {"seconds": found["seconds"], "times": found["seconds"] / ours}
        tell(f"{case}: {1000 * ours:.1f} ms")
        yield row


def large(setup: Setup) -> Iterator[Result]:
    series, lags, rows = (20, 2, 100) if setup.quick else (500, 5, 2000)
    write_ring(setup.scratch / "rows.csv", setup.scratch / "truth.csv", series, lags, rows)
    done = setup.tempograph("series", "fit", "rows.csv", "-o", "out.safetensors", *PLAIN, "--lags", lags)
    found = {key: done.result()[key] for key in ("lags", "rows", "sweeps", "selected")}
    yield found | {"series": series, "true": 2 * series, "seconds": done.seconds, "megabytes": done.megabytes}


PARTS = (
    Part(
        "series",
        beside_peers,
        {
            "Case": "{case}",
            "Warm fit, ms": "{milliseconds:.1f}",
            "Sweeps": "{sweeps:.0f}",
            "Whole process, s": "{process_seconds:.2f}",
            "varbvs, s": "{varbvs[seconds]:.2f}",
            "Times varbvs": "{varbvs[times]:,.0f}",
            "NumPy oracle, s": "{numpy[seconds]:.2f}",
            "Times NumPy": "{numpy[times]:,.0f}",
        },
    ),
    Part(
        "series-large",
        large,
        {
            "Series": "{series}",
            "Lags": "{lags}",
            "Rows": "{rows:,}",
            "Whole process, s": "{seconds:.1f}",
            "Peak memory, MB": "{megabytes:,.0f}",
            "Sweeps": "{sweeps}",
            "Selected (true)": "{selected:,} ({true:,})",
        },
    ),
)

"""Times AutoETS plus AutoARIMA: one fit on three quarters of a table, and forecasts from 20 later origins.

    python statsforecast_time.py TABLE.csv HORIZON SEASON CPU_SECONDS

It prints a line of JSON. After CPU_SECONDS it stops, so its time is then a lower bound.
"""

from __future__ import annotations

import json
import os
import signal
import sys
import time
import warnings

import numpy as np
import statsforecast
from statsforecast.models import AutoARIMA, AutoETS


def main() -> None:
    with open(sys.argv[1]) as table:
        column_count = len(table.readline().split(","))
    values = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, usecols=range(1, column_count), ndmin=2)
    horizon, season = int(sys.argv[2]), int(sys.argv[3])
    origins = np.unique(np.linspace(len(values) - len(values) // 4, len(values) - horizon, 20).round().astype(int))
    warnings.simplefilter("ignore")
    for model_type in (AutoETS, AutoARIMA):  # Warm-up
        model_type().fit(values[:40, 0]).forward(values[:41, 0], 1, level=[90])
    start = time.process_time()

    def report(is_complete: bool) -> None:
        peer = f"statsforecast {statsforecast.__version__}"
        print(
            json.dumps({"peer": peer, "cpu_seconds": time.process_time() - start, "complete": is_complete}), flush=True
        )
        os._exit(0)

    signal.signal(signal.SIGPROF, lambda *_: report(False))
    signal.setitimer(signal.ITIMER_PROF, float(sys.argv[4]))
    for series in np.ascontiguousarray(values.T):
        for model_type in (AutoETS, AutoARIMA):
            model = model_type(season_length=season).fit(series[: origins[0]])
            for origin in origins:
                model.forward(series[:origin], horizon, level=[90])
    report(True)


if __name__ == "__main__":
    main()

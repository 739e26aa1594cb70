"""Times one fit of the NumPy oracle, and prints JSON.

python vbnar_time.py TABLE.csv LAGS SEGMENT_SIZE,...
"""

import itertools
import json
import sys
import time

import numpy as np
import vbnar


def main(table: str, lags: str, sizes: str) -> None:
    rows = np.loadtxt(table, delimiter=",", skiprows=1)
    bounds = itertools.accumulate(map(int, sizes.split(",")), initial=0)
    segments = [list(range(start, end)) for start, end in itertools.pairwise(bounds)]
    started = time.perf_counter()
    vbnar.fit(rows, int(lags), segments)
    print(json.dumps({"peer": f"NumPy {np.__version__}", "seconds": time.perf_counter() - started}))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Learns that weekly cases in the south follow those in the north, and forecasts both."""

import numpy as np
import pandas as pd

import tempograph

random = np.random.default_rng(0)
week_count = 150
north = random.normal(100, 10, size=week_count + 1)
cases = pd.DataFrame(
    {"north": north[1:], "south": north[:-1] + random.normal(size=week_count)},
    index=pd.period_range("2023-01-02", periods=week_count, freq="W"),
)

model = tempograph.series.fit(cases)
edges = model.graph()
print(edges)
print(model.forecast(horizon=8))
print(tempograph.series.backtest(cases, test=0.25))

"""Learns from a log of alarms that a disk alarm triggers a database alarm some minutes later."""

import numpy as np
import pandas as pd

import tempograph

random = np.random.default_rng(0)
alarm_count = 400
start = pd.Timestamp("2026-03-01", tz="Europe/Berlin")
spontaneous = pd.DataFrame(
    {
        "raised_at": start + pd.to_timedelta(random.integers(30 * 86_400, size=alarm_count), unit="s"),
        "kind": random.choice(["disk", "network"], size=alarm_count),
        "device": random.choice(["rack-1", "rack-2"], size=alarm_count),
    }
)
triggered = spontaneous.query("kind == 'disk'").assign(kind="database")
triggered["raised_at"] += pd.to_timedelta(random.integers(60, 600, size=len(triggered)), unit="s")
alarms = pd.concat([spontaneous, triggered], ignore_index=True)

model = tempograph.events.train(alarms, time="raised_at", type="kind", sequence="device", window="day", model="hawkes")
edges = model.graph(by_pair=True).query("significant")
print(edges[["source", "target", "strength", "delay"]])
print(model.predict(alarms, horizon="1h")[["sequence", "type", "median_time", "expected_count"]])
print(model.explain(alarms).tail())

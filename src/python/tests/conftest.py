from pathlib import Path

import pandas as pd
import pytest
from support import EVENT_OPTIONS, create_alarms, create_cases

import tempograph


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def alarms() -> pd.DataFrame:
    return create_alarms()


@pytest.fixture(scope="session")
def event_model(alarms: pd.DataFrame) -> tempograph.events.EventModel:
    return tempograph.events.train(alarms, **EVENT_OPTIONS)


@pytest.fixture(scope="session")
def series_model() -> tempograph.series.SeriesModel:
    return tempograph.series.fit(create_cases(pd.period_range("2015-01", periods=80, freq="M")), lags=1)

"""Compares the series functions with the command line on the frame's CSV file."""

from pathlib import Path
from typing import Any

import pandas as pd
import pytest
from support import assert_equals_csv, create_cases, run_command_line, run_for_json

import tempograph
from tempograph.series import SeriesModel

ROW_COUNT = 80
HORIZON = 40
# Each index has the rows of the table, and then those of its forecast. Zoned ones cross a change of offset.
LENGTH = ROW_COUNT + HORIZON
INDEXES: "dict[str, pd.Index[Any]]" = {
    "months": pd.period_range("2015-01", periods=LENGTH, freq="M"),
    "quarters": pd.period_range("1990Q1", periods=LENGTH, freq="Q"),
    "weeks": pd.period_range("2020-01-01", periods=LENGTH, freq="W"),
    "hours": pd.period_range("2020-01-01", periods=LENGTH, freq="h"),
    "month_ends": pd.date_range("2015-01-31", periods=LENGTH, freq="ME"),
    "business_days": pd.date_range("2024-01-01", periods=LENGTH, freq="B"),
    "zoned_days": pd.date_range("2024-01-01", periods=LENGTH, freq="D", tz="Europe/Berlin"),
    "zoned_hours": pd.date_range("2024-10-23", periods=LENGTH, freq="h", tz="Europe/Berlin"),
    "zoned_utc_days": pd.date_range("2024-02-01", periods=LENGTH, freq="D", tz="UTC").tz_convert("America/New_York"),
    "years": pd.RangeIndex(1900, 1900 + LENGTH, name="year"),
}


@pytest.mark.parametrize("name", INDEXES)
def test_a_forecast_continues_the_index_with_the_command_lines_values(name: str) -> None:
    index = INDEXES[name]
    table = create_cases(index[:ROW_COUNT])
    table.to_csv("table.csv")
    run_command_line("series fit @table.csv --lags 1 -o @model.safetensors")
    expected = pd.DataFrame(run_for_json(f"series forecast @model.safetensors --horizon {HORIZON}")["forecasts"])

    forecast = tempograph.series.fit(table, lags=1).forecast(horizon=HORIZON)
    assert forecast["time"].dtype == index.dtype
    assert forecast["time"].unique().tolist() == index[ROW_COUNT:].tolist()
    pd.testing.assert_frame_equal(forecast.drop(columns="time"), expected.drop(columns="time"), check_exact=True)


@pytest.mark.parametrize("name", ["fiscal_quarters", "years"])
def test_a_forecast_continues_periods_that_have_no_csv_form(name: str) -> None:
    index = pd.period_range("1950", periods=LENGTH, freq="Q-MAR" if name == "fiscal_quarters" else "Y-JUN")
    forecast = tempograph.series.fit(create_cases(index[:ROW_COUNT]), lags=1).forecast(horizon=HORIZON)
    assert forecast["time"].unique().tolist() == index[ROW_COUNT:].tolist()


def test_a_long_table_with_nullable_and_categorical_columns() -> None:
    wide = create_cases(INDEXES["zoned_hours"][:ROW_COUNT].rename("ds")).set_axis([11, 12], axis="columns")
    table = wide.melt(var_name="store", value_name="sales", ignore_index=False).reset_index()
    table = table.astype({"store": "int64"}).astype({"store": "category", "sales": "Float64"})
    table.loc[5, "sales"] = None
    table.to_csv("table.csv", index=False)
    run_command_line("series fit @table.csv --id store --value sales --lags 1 -o @expected.safetensors")

    model = tempograph.series.fit(table, id="store", value="sales", lags=1, output="actual.safetensors")
    assert Path("actual.safetensors").read_bytes() == Path("expected.safetensors").read_bytes()
    assert model.forecast()["series"].tolist() == [11, 12]


def test_other_commands_give_the_command_lines_results(series_model: SeriesModel) -> None:
    table = create_cases(INDEXES["months"].rename("time"))
    table.to_csv("table.csv")
    series_model.save("model.safetensors")

    forecast = series_model.forecast(table, horizon=3, quantiles=[0.1, 0.5])
    command = "series forecast @model.safetensors @table.csv --horizon 3 --quantiles 0.1,0.5"
    assert_equals_csv(forecast, run_command_line(command))
    assert forecast.attrs["level"] == 0.9
    assert_equals_csv(series_model.graph(all=True), run_command_line("series graph @model.safetensors --all"))
    assert_equals_csv(series_model.impulse(), run_command_line("series impulse @model.safetensors"))
    assert_equals_csv(series_model.simulate(rows=4), run_command_line("series simulate @model.safetensors --rows 4"))

    spillover = series_model.spillover()
    assert spillover == run_for_json("series spillover @model.safetensors -o @shares.csv")
    assert_equals_csv(spillover.frame, Path("shares.csv").read_text())

    backtest = tempograph.series.backtest(table, lags=1, horizon=2, test=pd.Period("2023-01", "M"))
    expected = run_for_json("series backtest @table.csv --lags 1 --horizon 2 --test 2023-01 -o @forecasts.csv")
    assert backtest.to_dict() | {"output": expected["output"]} == expected
    assert_equals_csv(backtest.frame, Path("forecasts.csv").read_text())


def test_frames_replace_the_files_of_options() -> None:
    truth = pd.DataFrame({"lag": [1], "source": [1], "target": [2], "coefficient": [0.8]})
    assert tempograph.series.study(truth, rows=100, replications=2, lags=1).tpr == 100

    table = tempograph.series.simulate(truth, rows=ROW_COUNT).set_index(INDEXES["business_days"][:ROW_COUNT])
    segments = pd.DataFrame({"series": [1, 2], "segment": ["a", "b"]})
    holidays = pd.Series(table.index[[10, 30, 50]], name="date")
    model = tempograph.series.fit(table, lags=1, segments=segments, holidays=holidays)
    assert len(model.metadata["reading"]["holidays"]) == 3
    assert model.metadata["options"]["grouping"] == "segments"


def test_a_list_keeps_commas_in_column_names() -> None:
    table = create_cases(pd.RangeIndex(ROW_COUNT)).rename(columns={"north": "Portland, OR"}).assign(other=1.0)
    model = tempograph.series.fit(table, columns=table.columns[:2], lags=1)
    assert model.summary.series == ["Portland, OR", "south"]


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/New_York"])
@pytest.mark.parametrize("frequency", ["D", "h"])
def test_zoned_timestamps_in_options_select_their_rows(frequency: str, zone: str) -> None:
    table = create_cases(pd.date_range("2024-03-08", periods=LENGTH, freq=frequency, tz=zone))
    first, split, last = table.index[[10, 90, 100]]
    backtest = tempograph.series.backtest(table, from_=first, test=split, to=last, lags=1, transform="none")
    assert backtest.training_rows == 80
    assert backtest.frame["time"].unique().tolist() == table.index[90:101].tolist()

"""Compares the event functions with the command line on the frame's CSV file."""

import datetime
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import pytest
from support import EVENT_FLAGS, EVENT_OPTIONS, assert_equals_csv, create_alarms, run_command_line, run_for_json

import tempograph
from tempograph.events import EventModel

type Conversion = Callable[[pd.DataFrame], pd.DataFrame]


def convert_times(convert: Callable[["pd.Series[pd.Timestamp]"], object]) -> Conversion:
    return lambda frame: frame.assign(raised_at=convert(frame["raised_at"]))  # type: ignore[arg-type]


def blank_some_cells(frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.convert_dtypes()
    for offset, name in enumerate(frame.columns):
        frame.loc[offset::40, name] = None
    return frame


FIXED_OFFSET = datetime.timezone(datetime.timedelta(hours=5, minutes=30))
BERLIN = "datetime64[us, Europe/Berlin]"
# Each conversion of the frame, and the dtype of the times in results.
CONVERSIONS: dict[str, tuple[Conversion, str]] = {
    "zone": (lambda frame: frame, BERLIN),
    "utc": (convert_times(lambda times: times.dt.tz_convert("UTC").dt.as_unit("ns")), "datetime64[us, UTC]"),
    "fixed_offset": (convert_times(lambda times: times.dt.tz_convert(FIXED_OFFSET)), "datetime64[us, UTC+05:30]"),
    "naive": (convert_times(lambda times: times.dt.tz_localize(None).dt.as_unit("s")), "datetime64[us]"),
    "text": (convert_times(lambda times: times.dt.strftime("%d.%m.%Y %H:%M:%S")), "datetime64[us]"),
    "unix": (convert_times(lambda times: times.dt.as_unit("ms").astype("int64") / 1000), "float64"),
    "categorical": (lambda frame: frame.astype("category"), BERLIN),
    "nullable": (blank_some_cells, BERLIN),
    "nullable_categorical": (lambda frame: blank_some_cells(frame).astype("category"), BERLIN),
    "arrow": (lambda frame: blank_some_cells(frame).convert_dtypes(dtype_backend="pyarrow"), BERLIN),
    "object": (lambda frame: blank_some_cells(frame).astype(object), BERLIN),
    "index": (lambda frame: frame.set_index(["device", "raised_at"]), BERLIN),
}


@pytest.mark.parametrize("name", CONVERSIONS)
def test_gives_the_command_lines_model_and_tables(name: str, alarms: pd.DataFrame) -> None:
    convert, time_dtype = CONVERSIONS[name]
    frame = convert(alarms)
    frame.to_csv("log.csv", index=name == "index")
    run_command_line(f"events train @log.csv {EVENT_FLAGS} -o @expected.safetensors")

    model = tempograph.events.train(frame, **EVENT_OPTIONS)
    model.save("actual.safetensors")
    assert Path("actual.safetensors").read_bytes() == Path("expected.safetensors").read_bytes()

    predictions, causes = model.predict(frame, horizon="6h", samples=20, seed=5), model.explain(frame)
    arguments = "@expected.safetensors @log.csv"
    assert_equals_csv(predictions, run_command_line(f"events predict {arguments} --horizon 6h --samples 20 --seed 5"))
    assert_equals_csv(causes, run_command_line(f"events explain {arguments}"))
    assert str(causes["time"].dtype) == time_dtype
    assert set(causes["sequence"]) == set(alarms["device"])


def test_other_commands_give_the_command_lines_results(event_model: EventModel, alarms: pd.DataFrame) -> None:
    later = create_alarms(seed=1)
    later["raised_at"] += pd.Timedelta(days=20)
    later.loc[:99, "raised_at"] = later["raised_at"][0] + pd.to_timedelta(range(100), unit="s")
    later.to_csv("log.csv", index=False)
    event_model.save("model.safetensors")
    arguments = "@model.safetensors @log.csv"

    assert_equals_csv(event_model.graph(), run_command_line("events graph @model.safetensors"))
    assert_equals_csv(event_model.graph(later, by_pair=True), run_command_line(f"events graph {arguments} --by-pair"))
    assert_equals_csv(event_model.anomalies(later), run_command_line(f"events anomalies {arguments}"))
    assert_equals_csv(event_model.predict(later, next=3), run_command_line(f"events predict {arguments} --next 3"))
    simulate = "events simulate @model.safetensors --sequences 2"
    assert_equals_csv(event_model.simulate(sequences=2), run_command_line(simulate))
    assert_equals_csv(event_model.simulate(sequences=2, after=later), run_command_line(f"{simulate} --after @log.csv"))

    run_command_line(f"events explain {arguments} --incidents @incidents.csv")
    assert_equals_csv(event_model.incidents(later), Path("incidents.csv").read_text())

    evaluation = event_model.evaluate(later, metrics=["nll", "ks"])
    expected = run_for_json(f"events evaluate {arguments} --metrics nll,ks -o @scores.csv")
    assert evaluation.to_dict() | {"output": expected["output"]} == expected
    assert_equals_csv(event_model.scores(later), Path("scores.csv").read_text())
    assert evaluation.types["events"].sum() == evaluation.events
    assert f"NLL {evaluation.nll:.4f} per event" in repr(evaluation)

    run_command_line(f"events update {arguments} -o @expected.safetensors")
    event_model.update(later, output="actual.safetensors")
    assert Path("actual.safetensors").read_bytes() == Path("expected.safetensors").read_bytes()


def test_a_network_with_marks_equals_the_command_lines(alarms: pd.DataFrame) -> None:
    frame = alarms.assign(load=pd.array([0.5, None, 2.25] * 150, dtype="Float64")[: len(alarms)], urgent=True)
    frame.loc[::2, "urgent"] = False
    frame.to_csv("log.csv", index=False)
    flags = EVENT_FLAGS.replace("hawkes", "rmtpp") + " --marks load,urgent --store-mark-values --hidden 8 --epochs 1"
    run_command_line(f"events train @log.csv {flags} -o @expected.safetensors")

    options: dict[str, Any] = EVENT_OPTIONS | {"model": "rmtpp", "hidden": 8, "epochs": 1, "store_mark_values": True}
    model = tempograph.events.train(frame, marks=["load", "urgent"], output="actual.safetensors", **options)
    assert Path("actual.safetensors").read_bytes() == Path("expected.safetensors").read_bytes()
    assert_equals_csv(model.embed(frame), run_command_line("events embed @expected.safetensors @log.csv"))
    assert model.simulate(sequences=2)["load"].dtype.kind == "f"


def test_compare_gives_a_frame_of_models(alarms: pd.DataFrame) -> None:
    options = {name: value for name, value in EVENT_OPTIONS.items() if name != "model"}
    comparison = tempograph.events.compare(alarms, models=["poisson", "hawkes"], splits=2, **options)
    assert comparison.best == "hawkes" == comparison.models.set_index("name")["nll"].idxmin()


def test_results_keep_the_frames_zone_when_windows_follow_another(alarms: pd.DataFrame) -> None:
    model = tempograph.events.train(alarms, zone="Asia/Tokyo", **EVENT_OPTIONS)
    origin = alarms["raised_at"].max() + pd.Timedelta(minutes=30)
    model.save("model.safetensors")
    predictions = tempograph.events.load("model.safetensors").predict(alarms, at=origin)
    assert str(predictions["q05_time"].dtype) == BERLIN
    assert predictions["q05_time"].between(origin, origin + pd.Timedelta(hours=2)).all()


def test_takes_timestamps_durations_and_several_inputs(event_model: EventModel, alarms: pd.DataFrame) -> None:
    alarms[100:].to_csv("rest.csv", index=False)
    start = pd.Timestamp("2024-10-20 12:00", tz="America/New_York")
    actual = event_model.predict([alarms[:100], Path("rest.csv")], from_=start, horizon=pd.Timedelta(minutes=90))
    pd.testing.assert_frame_equal(actual, event_model.predict(alarms[alarms["raised_at"] >= start], horizon="90m"))


def test_an_empty_result_keeps_its_dtypes(event_model: EventModel, alarms: pd.DataFrame) -> None:
    anomalies = event_model.anomalies(alarms, threshold=1e-9)
    assert anomalies.empty
    assert anomalies.dtypes[["from", "kind", "observed"]].astype(str).tolist() == [BERLIN, "str", "int64"]


def test_reads_only_the_columns_that_it_needs(event_model: EventModel, alarms: pd.DataFrame) -> None:
    frame = alarms.assign(payload=pd.Series([{"code": 1}] * len(alarms)))
    pd.testing.assert_frame_equal(event_model.predict(frame), event_model.predict(alarms))
    with pytest.raises(tempograph.InputError, match="'payload' has cells that are not scalars"):
        event_model.predict(frame, type="payload")


def test_a_pickled_model_gives_the_same_results(event_model: EventModel, alarms: pd.DataFrame) -> None:
    expected = event_model.predict(alarms)
    restored = pickle.loads(pickle.dumps(event_model))
    pd.testing.assert_frame_equal(restored.predict(alarms), expected)
    assert restored.summary == event_model.summary


def test_output_writes_the_command_lines_file_too(event_model: EventModel) -> None:
    edges = event_model.graph(by_pair=True, output="graph.graphml")
    assert edges[["source", "target"]].to_numpy().tolist() == [["disk", "database"]]
    assert Path("graph.graphml").read_text().count("<edge ") == 1

"""The installed package: its functions, errors, progress, start-up and contents."""

import html
import importlib.metadata
import inspect
import keyword
import logging
import os
import runpy
import signal
import subprocess
import sys
import typing
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pytest
from support import EVENT_OPTIONS, create_cases

import tempograph
from tempograph import _job
from tempograph._java_home import find_java_home
from tempograph._jvm import JAVA_DIRECTORY, get_java_class
from tempograph.events import EventModel
from tempograph.series import SeriesModel

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
TERMINAL_FLAGS = {"--json", "--debug", "--help", "--version"}


def list_commands(command: Any, counterpart: Any) -> Iterator[tuple[Any, Any]]:
    """Pairs each leaf of picocli's tree with its Python function."""
    if command.getSubcommands().isEmpty():
        yield command.getCommandSpec(), counterpart
    for name, subcommand in command.getSubcommands().items():
        yield from list_commands(subcommand, getattr(counterpart, str(name)))


def test_every_command_and_option_has_a_typed_and_documented_counterpart() -> None:
    commands = list(list_commands(get_java_class("tempograph.cli.CommandRegistry").buildFullTree(), tempograph))
    assert len(commands) >= 25
    for command, function in commands:
        flags = {str(option.longestName()) for option in command.options()} - TERMINAL_FLAGS
        names = {flag[2:].replace("-", "_") for flag in flags}
        parameters = inspect.signature(function).parameters
        keywords = {name for name, parameter in parameters.items() if parameter.kind == parameter.KEYWORD_ONLY}
        assert keywords == {name + "_" * keyword.iskeyword(name) for name in names}
        assert len(parameters) - len(keywords) == len(command.positionalParameters())
        assert typing.get_type_hints(function).keys() == {*parameters, "return"}
        assert all(f"{name}: " in function.__doc__ for name in parameters)
        assert "--" not in function.__doc__


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"time": "at"}, "`data` has no column 'at'; choose one with `time`"),
        ({"top_types": 0}, "`top_types` must be"),
        ({"hidden": 0}, "`hidden` must be"),
        ({"hidden": 1.5}, "option `hidden`: '1.5' is not an int"),
        ({"epochs": False}, "option `epochs`: 'false' is not an int"),
        ({"model": "gpt"}, "option `model`: expected one of"),
        ({"zone": "Mars"}, "option `zone`"),
        ({"from_": "soon"}, "`from_`: cannot read 'soon'"),
        ({"to": pd.NaT}, "`to` is NaT"),
        ({"time": "kind"}, "`data`, row 1: cannot read .* `time_format`"),
        ({"resume": True}, "`resume` needs `output`"),
    ],
)
def test_an_error_names_the_keyword(arguments: dict[str, Any], message: str, alarms: pd.DataFrame) -> None:
    with pytest.raises(tempograph.InputError, match=message):
        tempograph.events.train(alarms, **EVENT_OPTIONS | arguments)


def test_other_errors_have_their_python_types(alarms: pd.DataFrame, series_model: SeriesModel) -> None:
    with pytest.raises(tempograph.InputError, match="`data` has no"):
        tempograph.events.train(alarms[:0], **EVENT_OPTIONS)
    with pytest.raises(TypeError, match="`data` cannot be a ndarray"):
        tempograph.series.fit(alarms.to_numpy())  # type: ignore[arg-type]
    with pytest.raises(tempograph.DeviceError, match=r"cuda:99 is not available.*`device`"):
        tempograph.events.train(alarms, device="cuda:99", **EVENT_OPTIONS)
    with pytest.raises(tempograph.InputError, match=r"model\.safetensors: there is no"):
        series_model.save("missing/model.safetensors")
    series_model.save("model.safetensors")
    with pytest.raises(tempograph.InputError, match=r"model\.safetensors: not a Tempograph event model"):
        tempograph.events.load("model.safetensors")


def test_notices_are_logged_with_keywords(alarms: pd.DataFrame, caplog: pytest.LogCaptureFixture) -> None:
    with caplog.at_level(logging.INFO, "tempograph"):
        tempograph.events.train(alarms, device="cpu", **EVENT_OPTIONS)
    levels = {record.message.partition(" (")[0]: record.levelname for record in caplog.records}
    assert levels["Device: cpu"] == "INFO"
    assert levels["Windows follow the local time that the log shows; `zone` selects another"] == "WARNING"


def test_a_long_run_shows_a_bar_and_stops_on_sigint(
    alarms: pd.DataFrame, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    update_bar = _job.ProgressBar.update

    def interrupt_after_a_step(bar: _job.ProgressBar, done_count: int, planned_count: int, epoch: str) -> None:
        update_bar(bar, done_count, planned_count, epoch)
        if done_count > 0:
            os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(_job, "REDIRECTED_BAR_SECONDS", (0, 0))
    monkeypatch.setattr(_job, "CANCEL_TIMEOUT_MILLISECONDS", 60_000)
    monkeypatch.setattr(_job.ProgressBar, "update", interrupt_after_a_step)
    options: dict[str, Any] = EVENT_OPTIONS | {"model": "rmtpp", "hidden": 8, "epochs": 100_000}
    # A background job inherits an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        tempograph.events.train(alarms, output="model.safetensors", **options)

    assert "events train:   0%|" in capsys.readouterr().err
    threads = get_java_class("java.lang.Thread").getAllStackTraces().keySet()
    assert "tempograph-job" not in {str(thread.getName()) for thread in threads}
    assert not Path("model.safetensors").exists()


def test_a_report_displays_in_a_notebook_and_saves(event_model: EventModel, alarms: pd.DataFrame) -> None:
    report = event_model.report(alarms, title='Alarms of "March"')
    assert "database" in report.findings[0]
    assert html.unescape(report._repr_html_().split('"')[1]) == report.html
    assert "Alarms of " in report.html
    report.save("report.html")
    assert Path("report.html").read_text() == report.html


def test_a_series_report_takes_a_frame(series_model: SeriesModel) -> None:
    report = series_model.report(create_cases(pd.period_range("2015-01", periods=80, freq="M")))
    assert "south" in report.findings[0]


@pytest.mark.parametrize(("name", "edge"), [("events", ["disk", "database"]), ("series", ["north", "south"])])
def test_an_example_finds_its_edge(name: str, edge: list[str]) -> None:
    edges = runpy.run_path(str(EXAMPLES / f"{name}.py"))["edges"]
    assert edges[["source", "target"]].to_numpy().tolist() == [edge]


def test_the_jvm_starts_silently_on_first_use_with_the_launchers_options() -> None:
    program = """
import sys, tempograph
assert "jpype" not in sys.modules
print(tempograph.devices(device="cpu"))
import jpype
print(jpype.JClass("java.lang.management.ManagementFactory").getRuntimeMXBean().getInputArguments())
"""
    environment = os.environ | {"TEMPOGRAPH_JAVA_OPTS": "-Xmx300m"}
    process = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert (process.returncode, process.stderr) == (0, "")
    for expected in ("-bit vectors", "-XX:CompileCommand=quiet", "-XX:MaxRAMPercentage=75", "-Xmx300m"):
        assert expected in process.stdout


def test_an_old_or_missing_java_is_a_clear_error(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(RuntimeError, match="no usable Java"):
        find_java_home()
    Path("release").write_text('JAVA_VERSION="21.0.4"')
    with pytest.raises(RuntimeError, match=r"is Java 21\.0\.4\. Set JAVA_HOME to Java 25"):
        find_java_home()
    monkeypatch.delenv("JAVA_HOME")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RuntimeError, match="none on the path"):
        find_java_home()


def test_the_wheel_has_the_jars_libraries_and_the_licences() -> None:
    with zipfile.ZipFile(JAVA_DIRECTORY / "tempograph.jar") as jar:
        manifest = jar.read("META-INF/MANIFEST.MF").decode().replace("\r\n ", "")
    [class_path] = [line.split()[1:] for line in manifest.splitlines() if line.startswith("Class-Path:")]
    assert {f"lib/{path.name}" for path in (JAVA_DIRECTORY / "lib").iterdir()} == set(class_path)
    assert any("jcuda-natives" in path for path in class_path)
    licences = {file.name for file in importlib.metadata.files("tempograph") or [] if "licenses" in file.parts}
    assert {"LICENSE", "NOTICE", "MIT.txt", "BSD-3-Clause.txt"} <= licences

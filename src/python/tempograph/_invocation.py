"""One call of a command: passes its arguments to Java, and converts its result."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tempograph._arguments import format_path, format_value
from tempograph._errors import InputError
from tempograph._input_frame import InputFrame
from tempograph._job import run_job
from tempograph._jvm import get_java_class
from tempograph._model import Model
from tempograph._output_frame import InputTraits, build_frame
from tempograph._results import Report, Result

# The result columns that hold names of types or of series.
NODE_COLUMNS = ("type", "likeliest_type", "source", "target", "series")


@dataclass
class Invocation:
    """In each argument, None selects the command's default."""

    command: str
    parameters: list[object]
    # Options that name tables to read.
    inputs: dict[str, object]
    # Options that name files to write.
    outputs: dict[str, object]
    options: dict[str, object]
    _frames_by_keyword: dict[str, list[InputFrame]] = field(default_factory=dict)

    def run_for_table(self, table_name: str) -> pd.DataFrame:
        result = self.run_for_result(table_name)
        result.frame.attrs = dict(result.to_dict().items())
        return result.frame

    def run_for_result(self, table_name: str) -> Result:
        """An empty `table_name` collects no table."""
        return self._run(self._create_job(table_name))

    def run_for_model[M: Model](self, model_class: type[M]) -> M:
        if self.options.get("resume") and self.outputs["output"] is None:
            raise InputError("`resume` needs `output`, since the checkpoint is kept beside that file")
        content, result = self._run_for_file()
        return model_class(content, result, self._get_traits())

    def run_for_report(self) -> Report:
        content, result = self._run_for_file()
        return Report(content.decode(), result["findings"])

    def _run_for_file(self) -> tuple[bytes, Result]:
        job = self._create_job("")
        output = self.outputs["output"]
        if output is None:
            job.addOption("output", "-")
        result = self._run(job)
        return bytes(job.getOutputBytes()) if output is None else Path(
            format_path("output", output)
        ).read_bytes(), result

    def _create_job(self, table_name: str) -> Any:
        job = get_java_class("tempograph.cli.python.PythonJob").create(self.command, table_name)
        for parameter in self.parameters:
            for path in self._bind_inputs(job, "data", parameter):
                job.addParameter(path)
        for keyword, value in self.inputs.items():
            for path in self._bind_inputs(job, keyword, value):
                job.addOption(keyword, path)
        for keyword, value in self.outputs.items():
            if value is not None:
                job.addOption(keyword, format_path(keyword, value))
        for keyword, value in self.options.items():
            _add_option(job, keyword, value)
        return job

    def _bind_inputs(self, job: Any, keyword: str, value: object) -> list[str]:
        """Returns a path for each input. That of an object in memory is its name in messages."""
        sources = value if isinstance(value, list | tuple) else [] if value is None else [value]
        paths = []
        for index, source in enumerate(sources):
            if isinstance(source, Model):
                paths.append("`model`")
                job.bindMemoryFile(paths[-1], source._java_model)
            elif isinstance(source, pd.DataFrame | pd.Series):
                frame = InputFrame(source)
                self._frames_by_keyword.setdefault(keyword, []).append(frame)
                paths.append(f"`{keyword}`" if len(sources) == 1 else f"`{keyword}[{index}]`")
                job.bindMemoryFile(paths[-1], frame.create_java_table())
            else:
                paths.append(format_path(keyword, source))
        return paths

    def _run(self, job: Any) -> Result:
        try:
            exit_code = run_job(job, self.command)
        except RuntimeError as java_error:
            frames = [frame for frames in self._frames_by_keyword.values() for frame in frames]
            raise next((frame.error for frame in frames if frame.error), java_error) from None
        collector = job.getCollector()
        description = json.loads(str(collector.describe()))
        if exit_code != 0:
            raise RuntimeError(f"{self.command} failed:\n{description['text']}")
        columns = description["columns"]
        frame = build_frame(columns, collector.getColumns(), self._get_traits()) if columns else None
        return Result(description["summary"], description["text"], frame)

    def _get_model(self) -> Model | None:
        return next((parameter for parameter in self.parameters if isinstance(parameter, Model)), None)

    def _get_setting(self, keyword: str) -> str | None:
        """The value of an option in this call, or else in the training of its model."""
        if self.options.get(keyword) is not None:
            return format_value(keyword, self.options[keyword])
        model = self._get_model()
        sections = [model.metadata.get(name, {}) for name in ("reading", "options")] if model else []
        return next((str(section[keyword]) for section in sections if keyword in section), None)

    def _get_traits(self) -> InputTraits:
        """Those of the call's first frame, or else of its model's training frame."""
        frames = self._frames_by_keyword.get("data") or self._frames_by_keyword.get("after")
        if not frames:
            model = self._get_model()
            return model._traits if model else InputTraits(local_time_zone=self._get_setting("zone"))
        frame, times = frames[0], frames[0].times
        is_series = self.command.startswith("series")
        numeric_name_columns = set()
        if (self._get_setting("sequence") or "sequence") in frame.numeric_names:
            numeric_name_columns.add("sequence")
        node_column = self._get_setting("id") or "unique_id" if is_series else self._get_setting("type") or "type"
        if node_column in frame.numeric_names or (is_series and frame.frame.columns.dtype.kind in "iu"):
            numeric_name_columns.update(NODE_COLUMNS)
        return InputTraits(
            has_timestamps=times is not None,
            zone=getattr(times, "tz", None),
            local_time_zone="UTC" if is_series and _follows_utc_dates(times) else self._get_setting("zone"),
            period_frequency=times.freqstr if is_series and isinstance(times, pd.PeriodIndex) else None,
            numeric_name_columns=frozenset(numeric_name_columns),
        )


def _add_option(job: Any, keyword: str, value: object) -> None:
    if isinstance(value, bool | np.bool_):
        job.addFlag(keyword, bool(value))
    elif isinstance(value, Iterable) and not isinstance(value, str):
        job.addListOption(keyword, [format_value(keyword, element) for element in value])
    elif value is not None:
        job.addOption(keyword, format_value(keyword, value))


def _follows_utc_dates(times: pd.DatetimeIndex | pd.PeriodIndex | None) -> bool:
    """Whether rows are at UTC midnight and at varying local times. Java then gives their UTC dates."""
    if not isinstance(times, pd.DatetimeIndex) or times.tz is None:
        return False
    return times.tz_convert("UTC").is_normalized and times.hour.nunique() > 1

"""The base class of the generated model classes."""

import functools
import json
from pathlib import Path
from typing import Any, ClassVar, Self

from tempograph import _types as types
from tempograph._arguments import format_path
from tempograph._jvm import create_java_path, get_java_class, translate_java_errors, write_file
from tempograph._output_frame import InputTraits
from tempograph._results import Result

JAVA_CLASSES = {"events": "tempograph.events.EventModel", "series": "tempograph.series.SeriesModel"}
HEADER_LENGTH_BYTES = 8


class Model:
    """The content of a model file. It is immutable, and can be pickled.

    Attributes:
        summary: The result of the command that made the model; empty after `load`.
    """

    _GROUP: ClassVar[str]

    def __init__(self, content: bytes, summary: Result, traits: InputTraits) -> None:
        self._content = content
        self._traits = traits
        self.summary = summary

    @classmethod
    def _load(cls, path: types.Path) -> Self:
        absolute_path = format_path("path", path)
        content = Path(absolute_path).read_bytes()
        with translate_java_errors():
            get_java_class(JAVA_CLASSES[cls._GROUP]).load(create_java_path(absolute_path))
        return cls(content, Result({}), InputTraits())

    def save(self, path: types.Path) -> None:
        """Write the model file that the command line reads, atomically."""
        write_file(format_path("path", path), self._content)

    @functools.cached_property
    def metadata(self) -> dict[str, Any]:
        """The JSON description in the model file, with the names and the options of training."""
        header_end = HEADER_LENGTH_BYTES + int.from_bytes(self._content[:HEADER_LENGTH_BYTES], "little")
        header = json.loads(self._content[HEADER_LENGTH_BYTES:header_end])
        return dict(json.loads(header["__metadata__"]["model"]))

    @functools.cached_property
    def _java_model(self) -> Any:
        return get_java_class("tempograph.io.MemoryModel")(self._content)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._content, self.summary, self._traits)

    def __repr__(self) -> str:
        heading = f"<tempograph.{self._GROUP}.{type(self).__name__} of {len(self._content):,} bytes>"
        return f"{heading}\n{self.summary}" if self.summary else heading

"""The results of commands that give neither a table nor a model."""

import html
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from tempograph import _types as types
from tempograph._arguments import format_path
from tempograph._jvm import write_file


class Result(Mapping[str, Any]):
    """A command's JSON result, whose keys are also attributes. A list of objects is a data frame.

    It prints as the command line's text.
    """

    __module__ = "tempograph"

    def __init__(self, values: Mapping[str, Any], text: str = "", frame: pd.DataFrame | None = None) -> None:
        self._values = dict(values)
        self._text = text.strip()
        self._frame = frame

    @property
    def frame(self) -> pd.DataFrame:
        """The table that `backtest` or `spillover` writes to `output`."""
        if self._frame is None:
            raise AttributeError("frame")
        return self._frame

    def to_dict(self) -> dict[str, Any]:
        """The JSON object, with only dicts, lists and scalars."""
        return dict(self._values)

    def __getitem__(self, key: str) -> Any:
        value = self._values[key]
        if isinstance(value, dict):
            return Result(value)
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return pd.json_normalize(value)
        return value

    def __getattr__(self, name: str) -> Any:
        # Unpickling looks up attributes before __dict__ is filled.
        keys = list(self.__dict__.get("_values", ()))
        if name not in keys:
            raise AttributeError(f"this result has no '{name}'; its keys are {keys}")
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return self._values == (other._values if isinstance(other, Result) else other)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._values]

    def __repr__(self) -> str:
        return self._text or repr(self._values)


@dataclass(frozen=True, repr=False)
class Report:
    """One HTML page that works offline. A notebook displays it."""

    __module__ = "tempograph"

    html: str
    findings: list[str]

    def save(self, path: types.Path) -> None:
        """Write the page, atomically."""
        write_file(format_path("path", path), self.html.encode())

    def __repr__(self) -> str:
        return "\n".join(self.findings)

    def _repr_html_(self) -> str:
        # An iframe keeps the page's styles and scripts apart from those of the notebook.
        return (
            f'<iframe srcdoc="{html.escape(self.html)}" sandbox="allow-scripts allow-downloads" '
            'title="Tempograph report" style="width: 100%; height: 900px; border: 0"></iframe>'
        )

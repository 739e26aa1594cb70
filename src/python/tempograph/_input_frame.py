"""Passes a data frame to Java as whole columns."""

from typing import Any

import numpy as np
import pandas as pd

from tempograph._arguments import format_zone
from tempograph._errors import InputError
from tempograph._jvm import create_java_array, get_java_class

TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


class InputFrame:
    """A frame's columns and index levels. Java loads only those that it reads."""

    def __init__(self, data: "pd.DataFrame | pd.Series[Any]") -> None:
        self.frame = data.to_frame("value" if data.name is None else data.name) if isinstance(data, pd.Series) else data
        column_names = [
            " ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in self.frame.columns
        ]
        self._index_levels = _select_index_levels(self.frame.index, column_names)
        self.names = [*self._index_levels, *column_names]
        # The first column of timestamps or periods that Java has read.
        self.times: pd.DatetimeIndex | pd.PeriodIndex | None = None
        # The columns of numbers that Java has read.
        self.numeric_names: set[str] = set()
        # What loading a column has raised on Java's thread.
        self.error: Exception | None = None

    def create_java_table(self) -> Any:
        names = get_java_class("java.util.ArrayList")(self.names)
        return get_java_class("tempograph.io.table.MemoryTable")(names, len(self.frame), self._load_column)

    def _get_column(self, index: int) -> "pd.Series[Any]":
        level_count = len(self._index_levels)
        if index < level_count:
            return pd.Series(self.frame.index.get_level_values(self._index_levels[self.names[index]]))
        return self.frame.iloc[:, index - level_count]

    def _load_column(self, index: int) -> Any:
        try:
            column = self._get_column(int(index))
            dtype = column.dtype
            value_type = pd.api.types.infer_dtype(
                dtype.categories if isinstance(dtype, pd.CategoricalDtype) else column
            )
            if value_type in ("integer", "floating"):
                self.numeric_names.add(self.names[index])
            elif value_type == "datetime":
                column = column.infer_objects()
            return self._encode_column(column, self.names[index])
        except Exception as error:
            self.error = error
            raise

    def _encode_column(self, column: "pd.Series[Any]", name: str) -> Any:
        dtype = column.dtype
        if isinstance(dtype, pd.CategoricalDtype) and not pd.api.types.is_string_dtype(dtype.categories.dtype):
            categories: Any = dtype.categories
            # pd.array gives a nullable dtype, which keeps integers exact beside missing values.
            values = pd.array(categories).take(column.cat.codes.to_numpy(), allow_fill=True)
            return self._encode_column(pd.Series(values), name)
        if isinstance(dtype, pd.PeriodDtype):
            periods = pd.PeriodIndex(column)
            self.times = periods if self.times is None else self.times
            return _encode_times(periods.to_timestamp(), "DATE")
        if dtype.kind == "M":
            timestamps = pd.DatetimeIndex(column)
            self.times = timestamps if self.times is None else self.times
            return _encode_times(timestamps, "DATE" if timestamps.tz is None else "INSTANT")
        if dtype.kind == "m":
            return _encode_times(pd.TimedeltaIndex(column), "CLOCK")
        if dtype.kind == "f":
            return _create_column("Numbers", create_java_array(column.to_numpy(np.float64, na_value=np.nan)))
        if dtype.kind == "i" or (dtype.kind == "u" and not (column > np.iinfo(np.int64).max).any()):
            integers = create_java_array(column.to_numpy(np.int64, na_value=0))
            return _create_column("Integers", integers, create_java_array(column.isna().to_numpy()))
        return _encode_text(column, name)


def _select_index_levels(index: "pd.Index[Any]", column_names: list[str]) -> dict[str, int]:
    """Maps column names to levels. A level of unnamed integers only numbers the rows, and is omitted."""
    levels: dict[str, int] = {}
    for level, label in enumerate(index.names):
        dtype = index.levels[level].dtype if isinstance(index, pd.MultiIndex) else index.dtype
        is_time = dtype.kind in "Mm" or isinstance(dtype, pd.PeriodDtype)
        name = str(label) if label is not None else "time" if is_time else ""
        if name not in column_names and (label is not None or dtype.kind not in "iu"):
            levels.setdefault(name, level)
    return levels


def _encode_times(times: pd.DatetimeIndex | pd.TimedeltaIndex, cell_type: str) -> Any:
    zone = getattr(times, "tz", None)
    return _create_column(
        "Times",
        create_java_array(times.values.view(np.int64)),
        TICKS_PER_SECOND[times.unit],
        get_java_class("tempograph.io.table.CellType").valueOf(cell_type),
        None if zone is None else get_java_class("java.time.ZoneId").of(format_zone(zone)),
    )


def _encode_text(column: "pd.Series[Any]", name: str) -> Any:
    distinct_values: Any
    try:
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes, distinct_values = column.cat.codes.to_numpy(), column.cat.categories
        else:
            codes, distinct_values = column.factorize()
    except TypeError as error:
        raise InputError(
            f"the column '{name}' has cells that are not scalars ({error}); flatten it with explode(), or drop it"
        ) from None
    dictionary = get_java_class("java.lang.String")[:]([str(value) for value in distinct_values.tolist()])
    return _create_column("Texts", create_java_array(codes.astype(np.int32)), dictionary)


def _create_column(record_name: str, *components: object) -> Any:
    return get_java_class(f"tempograph.io.table.MemoryColumn${record_name}")(*components)

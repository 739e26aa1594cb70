"""Builds a data frame from the columns of a Java result, with the dtypes of the input."""

import contextlib
import datetime
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd

# Later times do not fit in datetime64[us].
MAX_SECONDS = 9e12
MAX_EXACT_INTEGER = 2**53


@dataclass(frozen=True)
class InputTraits:
    """What the input's dtypes say beyond the values that Java reads."""

    has_timestamps: bool = False
    zone: datetime.tzinfo | None = None
    # The zone of result times that have no UTC offset, if it differs from `zone`.
    local_time_zone: str | None = None
    period_frequency: str | None = None
    # The result columns whose names were numbers in the input.
    numeric_name_columns: frozenset[str] = frozenset()


def build_frame(descriptions: list[dict[str, Any]], java_columns: Any, traits: InputTraits) -> pd.DataFrame:
    """`descriptions` and `java_columns` are those of Java's `ResultCollector`."""
    arrays = [_decode_column(*pair, traits) for pair in zip(descriptions, java_columns, strict=True)]
    frame = pd.DataFrame(dict(enumerate(arrays)), copy=False)
    frame.columns = pd.Index([description["name"] for description in descriptions])
    return frame


def _decode_column(description: dict[str, Any], java_column: Any, traits: InputTraits) -> Any:
    column_type = description["type"]
    if column_type in ("text", "text_or_number"):
        may_be_numeric = column_type == "text_or_number" or description["name"] in traits.numeric_name_columns
        return _decode_text(np.array(java_column.takeCodes()), description["dictionary"], may_be_numeric)
    values = np.array(java_column.takeValues())
    if column_type == "time":
        return _decode_times(values, description.get("time_kind"), description["has_offsets"], traits)
    if column_type == "number":
        return values
    is_missing = np.isnan(values)
    filled: npt.NDArray[Any] = np.nan_to_num(values).astype(np.int64 if column_type == "integer" else np.bool_)
    if not is_missing.any():
        return filled
    return (pd.arrays.IntegerArray if column_type == "integer" else pd.arrays.BooleanArray)(filled, is_missing)


def _decode_text(codes: npt.NDArray[np.int32], dictionary: list[str], may_be_numeric: bool) -> Any:
    if may_be_numeric:
        with contextlib.suppress(ValueError):
            numbers = pd.to_numeric(np.array(dictionary, dtype=object))
            return pd.array(numbers).take(codes, allow_fill=True) if (codes < 0).any() else numbers[codes]
    return pd.Index(dictionary, dtype="str").array.take(codes, allow_fill=True)


def _decode_times(values: npt.NDArray[np.float64], kind: str | None, has_offsets: bool, traits: InputTraits) -> Any:
    """`kind` is None if every cell is blank."""
    if kind == "number" or (kind is None and not traits.has_timestamps):
        is_integer = ((values == np.floor(values)) & (np.abs(values) < MAX_EXACT_INTEGER)).all()
        return values.astype(np.int64) if is_integer else values
    is_valid = np.abs(values) < MAX_SECONDS
    fractions, seconds = np.modf(np.where(is_valid, values, 0))
    microseconds = seconds.astype(np.int64) * 10**6 + np.rint(fractions * 10**6).astype(np.int64)
    microseconds[~is_valid] = np.iinfo(np.int64).min
    if kind == "clock":
        return microseconds.view("timedelta64[us]")
    times = pd.DatetimeIndex(microseconds.view("datetime64[us]"))
    if has_offsets:
        return times.tz_localize("UTC").tz_convert(traits.zone or traits.local_time_zone or "UTC")
    if traits.zone is not None:
        first_occurrence = np.ones(len(times), dtype=bool)
        zone = traits.local_time_zone or traits.zone
        return times.tz_localize(zone, ambiguous=first_occurrence, nonexistent="shift_forward").tz_convert(traits.zone)
    return times if traits.period_frequency is None else times.to_period(traits.period_frequency)

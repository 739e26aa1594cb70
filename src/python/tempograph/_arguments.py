"""Formats Python values as the command line takes them."""

import datetime
import os
import re

import numpy as np
import pandas as pd

from tempograph._errors import InputError


def format_value(keyword: str, value: object) -> str:
    match value:
        case str():
            return value
        case _ if value is pd.NaT:
            raise InputError(f"`{keyword}` is NaT")
        case np.datetime64():
            return format_value(keyword, pd.Timestamp(value))
        case np.timedelta64() | datetime.timedelta():
            return format_value(keyword, pd.Timedelta(value) / pd.Timedelta(seconds=1)) + "s"
        case int() | np.integer():
            return str(value)
        case float() | np.floating():
            return np.format_float_positional(value, trim="-")
        case datetime.date():
            return value.isoformat()
        case pd.Period():
            return value.start_time.isoformat()
        case datetime.tzinfo():
            return format_zone(value)
        case _:
            raise TypeError(f"`{keyword}` cannot be a {type(value).__name__}")


def format_zone(zone: datetime.tzinfo) -> str:
    """Returns the IANA name of a zone of zoneinfo, pytz or dateutil, or its fixed offset."""
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return str(name)
    if dateutil_name := re.fullmatch(r"tzfile\('(?:.*zoneinfo/)?([^/'][^']*)'\)", repr(zone)):
        return dateutil_name[1]
    if zone.utcoffset(None) is None:
        raise InputError(f"the time zone {zone!r} has no IANA name; convert it with tz_convert('Area/City')")
    return datetime.time(tzinfo=zone).strftime("%:z")


def format_path(keyword: str, path: object) -> str:
    """Returns an absolute path, since the JVM does not follow changes of the working directory."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"`{keyword}` cannot be a {type(path).__name__}")
    return os.path.abspath(os.path.expanduser(path))

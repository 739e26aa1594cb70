"""Learns who drives whom, and when, from data over time.

Each command of the command line is a function here, such as `events.train` and `series.fit`. It
takes and returns pandas data frames, and runs the Java library in this process. The JVM starts
with the first call.
"""

from tempograph import bench, events, series
from tempograph._errors import DeviceError, InputError
from tempograph._results import Report, Result
from tempograph._top_level import demo, devices

__all__ = ["DeviceError", "InputError", "Report", "Result", "bench", "demo", "devices", "events", "series"]

"""Type aliases of the generated signatures."""

import datetime
import os
from collections.abc import Collection
from typing import Any

import pandas as pd

type Path = str | os.PathLike[str]
type Table = pd.DataFrame | pd.Series[Any] | Path
type Time = str | float | datetime.date | pd.Period
type Duration = str | float | datetime.timedelta
type Zone = str | datetime.tzinfo
type OneOrMany[T] = T | Collection[T]

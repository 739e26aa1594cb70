"""Runs one process under a time limit, and measures it."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Result = dict[str, Any]

RSS_UNITS_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


class Failure(Exception):
    """Something could not be measured."""


@dataclass(frozen=True)
class Finished:
    error: str | None
    out: str = ""
    err: str = ""
    seconds: float = 0
    cpu_seconds: float = 0
    megabytes: float = 0

    def checked(self) -> Finished:
        if self.error:
            raise Failure(f"{self.error}\n{(self.err + self.out)[-1500:]}".strip())
        return self

    def objects(self) -> list[Result]:
        """The lines of the output that are JSON objects."""
        found = []
        for line in self.out.splitlines():
            with contextlib.suppress(ValueError):
                if isinstance(parsed := json.loads(line), dict):
                    found.append(parsed)
        return found

    def result(self) -> Result:
        return self.checked().objects()[-1]


def execute(
    command: Sequence[object], limit: float, folder: Path | None = None, variables: Mapping[str, str] | None = None
) -> Finished:
    """Never raises: a process that cannot start, fails or passes its limit has an `error`."""
    with tempfile.TemporaryFile("w+", errors="replace") as out, tempfile.TemporaryFile("w+", errors="replace") as err:
        started = time.perf_counter()
        try:
            process = subprocess.Popen(
                [str(word) for word in command],
                cwd=folder,
                env={**os.environ, **(variables or {})},
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                process_group=0,
            )
        except OSError as error:
            return Finished(str(error))

        def stop() -> None:
            # Its whole group, because compilers and sanitisers have children that hold the GPU.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

        alarm = threading.Timer(limit, stop)
        alarm.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        except KeyboardInterrupt:
            stop()
            raise
        finally:
            alarm.cancel()
        seconds = time.perf_counter() - started
        process.returncode = code = os.waitstatus_to_exitcode(status)
        cause = f"stopped after {limit:g} s" if seconds >= limit else f"exit code {code}"
        out.seek(0)
        err.seek(0)
        megabytes = usage.ru_maxrss / RSS_UNITS_PER_MEGABYTE
        return Finished(
            cause if code else None, out.read(), err.read(), seconds, usage.ru_utime + usage.ru_stime, megabytes
        )

"""Waits for a Java job, with its notices, a progress bar and Ctrl-C."""

import json
import logging
import sys
import time
from typing import Any

from tempograph._errors import ERROR_CLASSES

LOGGER = logging.getLogger("tempograph")
POLL_MILLISECONDS = 100
# After Ctrl-C, a job that has not ended by then stops in the background.
CANCEL_TIMEOUT_MILLISECONDS = 3000
# The delay before the bar appears, and the interval of its updates. A file or a pipe gets few of them.
INTERACTIVE_BAR_SECONDS = (1.0, 0.1)
REDIRECTED_BAR_SECONDS = (30.0, 30.0)


class ProgressBar:
    """A bar on standard error for a long job, unless the logger hides notices."""

    def __init__(self, title: str) -> None:
        is_interactive = "ipykernel" in sys.modules or sys.stderr.isatty()
        delay_seconds, self._interval_seconds = INTERACTIVE_BAR_SECONDS if is_interactive else REDIRECTED_BAR_SECONDS
        self._display_time = time.monotonic() + delay_seconds
        self._title = title
        self._bar: Any = None

    def update(self, done_count: int, planned_count: int, epoch: str) -> None:
        """`planned_count` is 0 if the job has reported no progress."""
        if time.monotonic() < self._display_time or not LOGGER.isEnabledFor(logging.WARNING):
            return
        if self._bar is not None and ((self._bar.total or 0) != planned_count or done_count < self._bar.n):
            self.close()
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(
                desc=self._title,
                total=planned_count or None,
                initial=done_count,
                leave=False,
                miniters=0,
                mininterval=self._interval_seconds,
                bar_format="{l_bar}{bar}| {remaining} left{postfix}" if planned_count else "{desc}: {elapsed}",
            )
        self._bar.set_postfix_str(epoch, refresh=False)
        self._bar.update(done_count - self._bar.n)

    def clear(self) -> None:
        """Erases the bar until its next update."""
        if self._bar is not None:
            self._bar.clear()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def run_job(job: Any, title: str) -> int:
    """Runs a Java `PythonJob`, and returns its exit code or raises its error."""
    bar = ProgressBar(title)
    try:
        job.start()
        while "exit_code" not in (status := _poll_status(job, bar)):
            bar.update(status["done"], status["planned"], status["epoch"])
    except BaseException:
        job.cancel()
        job.pollStatus(CANCEL_TIMEOUT_MILLISECONDS)
        raise
    finally:
        bar.close()
    if "error" in status:
        raise ERROR_CLASSES[status["error"]["type"]](status["error"]["message"])
    return int(status["exit_code"])


def _poll_status(job: Any, bar: ProgressBar) -> dict[str, Any]:
    status: dict[str, Any] = json.loads(str(job.pollStatus(POLL_MILLISECONDS)))
    for notice in status["notices"]:
        bar.clear()
        LOGGER.log(logging.INFO if notice["routine"] else logging.WARNING, "%s", notice["message"])
    return status

"""Runs commands against one deadline, and keeps what each gave in one JSON file."""

from __future__ import annotations

import json
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from suite.process import Result, execute

KEPT_CHARACTERS = 6000


class Jobs:
    def __init__(self, output: Path, seconds: float, folder: Path, environment: Mapping[str, str]) -> None:
        self.output, self.folder, self.environment = output, folder, environment
        self.deadline = time.monotonic() + seconds
        self.results: dict[str, Result] = {}
        self.lock = threading.Lock()

    def run(self, name: str, command: Sequence[object], seconds: float) -> Result:
        """Never raises. The result has `ok`, and `result` if the command printed a JSON object."""
        start = time.monotonic()
        limit = min(seconds, self.deadline - start)
        words = [str(word) for word in command]
        result: Result = self.execute(words, limit) if limit > 0 else {"ok": False, "error": "no time was left"}
        result |= {"command": " ".join(words), "seconds": round(time.monotonic() - start, 2)}
        print(f"{'ok' if result['ok'] else 'FAILED':6} {result['seconds']:6.1f} s  {name}", flush=True)
        return self.keep(name, result)

    def keep(self, name: str, result: Result) -> Result:
        """The file is whole after every job, so a run that is cut short still leaves its results."""
        with self.lock:
            self.results[name] = result
            partial = self.output.with_name(self.output.name + ".partial")
            partial.write_text(json.dumps(self.results, indent=1))
            partial.replace(self.output)
        return result

    def execute(self, words: list[str], limit: float) -> Result:
        done = execute(words, limit, self.folder, self.environment)
        result: Result = {"ok": not done.error, "err": ends(done.err)}
        if done.error:
            result["error"] = done.error
        objects = done.objects()
        return result | ({"result": objects[-1]} if objects else {"out": ends(done.out)})


def ends(text: str) -> str:
    """A failure's cause may be at either end."""
    half = KEPT_CHARACTERS // 2
    return text if len(text) <= KEPT_CHARACTERS else f"{text[:half]}\n...\n{text[-half:]}"

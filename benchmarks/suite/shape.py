"""The size of a training step, as `bench events` and the PyTorch peer take it."""

from typing import NamedTuple


class Shape(NamedTuple):
    types: int
    length: int
    batch: int
    hidden: int

    def __str__(self) -> str:
        return "x".join(map(str, self))

    def options(self) -> list[str]:
        return [f"--{name}={value}" for name, value in self._asdict().items()]

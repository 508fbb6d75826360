# FORWARD: this file goes when training has its own Stopwatch.
from collections.abc import Callable
from typing import Any

from numba.core.event import Event, Listener

from . import jobs


def compiled(function: Any, version: str = "") -> Any:  # FORWARD
    function.__qualname__ += version
    return jobs.compiled(function)


class Stopwatch(Listener):
    """Seconds on a clock, less those spent compiling. That happens once per machine, so it is no part of a job."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._started = clock()
        self._depth = 0

    def on_start(self, event: Event) -> None:
        if not self._depth:  # compiling one function compiles those that it calls
            self._paused = self._clock()
        self._depth += 1

    def on_end(self, event: Event) -> None:
        self._depth -= 1
        if not self._depth:
            self._started += self._clock() - self._paused

    def seconds(self) -> float:
        return self._clock() - self._started

"""Compile loops with Numba, once per machine."""

from collections.abc import Callable
from typing import Any

import numba
import platformdirs
from numba.core.event import Event, Listener

# By default Numba writes beside the source, which may be site-packages. Compiled code suits one machine
# only, so it does not belong in W2S_CACHE either, which people share.
numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(platformdirs.user_cache_path("w2s") / "numba")  # type: ignore[attr-defined]

_OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy"}


def compiled(function: Any, version: str = "") -> Any:
    """A decorator. Numba compiles again when the function's own file changes, and we also when `version` does."""
    function.__qualname__ += version  # Numba names its files after this
    try:
        return numba.njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # it can write nowhere, so each process compiles for itself
        return numba.njit(function, **_OPTIONS)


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

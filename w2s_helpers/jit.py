"""Compile loops with Numba, once per machine."""

from collections.abc import Callable
from typing import Any

import numba
import platformdirs
from numba.core.event import Event, Listener

# By default Numba writes beside the source, which may be site-packages. Compiled code suits one machine
# only, so it does not belong in W2S_CACHE either, which people share.
numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(platformdirs.user_cache_path("w2s") / "numba")  # type: ignore[attr-defined]

compiled: Any = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


class Stopwatch(Listener):
    """Seconds on a clock, less those spent compiling. That happens once per machine, so it is no part of a job."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock, self._started, self._depth = clock, clock(), 0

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

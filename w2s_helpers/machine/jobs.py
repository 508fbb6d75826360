"""Long work: its workers, its progress bar, the memory that it needs, and compiled loops."""

import functools
import gc
import html
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import joblib
import platformdirs
import psutil
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from .errors import InputError
from .paths import cache_folders, data_folders

Job = TypeVar("Job")
Result = TypeVar("Result")

GC_THRESHOLD = 100_000  # for processes of our own, which make millions of small objects and hardly any cycles
_TIMES = "{elapsed} done, {remaining} left"
_in_worker = ContextVar("in_worker", default=False)


def cores() -> int:
    """How many processes or threads may work at once."""
    named = os.environ.get("W2S_WORKERS", "").strip()
    if named and not (named.isdecimal() and int(named)):
        raise InputError(f"W2S_WORKERS is a number of processes, at least 1, not {named!r}.")
    return int(named or joblib.cpu_count())


def run(function: Callable[[Job], Result], jobs: Iterable[Job], description: str) -> list[Result]:
    """Do the jobs on local processes, or on the Dask cluster that W2S_SCHEDULER names, and give the results in order.

    A list of jobs gets a progress bar. A stream is drawn as workers come free, and is expected to show its own.
    """
    total = len(jobs) if isinstance(jobs, Sized) else None
    jobs = iter(jobs)
    first = list(islice(jobs, 2))
    address = os.environ.get("W2S_SCHEDULER")
    if not first or (len(first) == 1 and not address):  # not worth starting a process
        with threadpool_limits(1):
            return list(map(function, first))
    cache_folders()[-1].mkdir(parents=True, exist_ok=True)
    variables = {
        "W2S_CACHE": str(cache_folders()[0]),  # absolute, since workers start in other folders
        "W2S_DATA": str(data_folders()[0]),
        "W2S_OFFLINE": os.environ.get("W2S_OFFLINE", ""),
    }
    # Each job is bound to its call. Dask would store a large argument on one worker, and lose it if that one died.
    calls = (functools.partial(_work, function, *job, variables) for job in enumerate(chain(first, jobs)))
    with _workers(address) as parallel:
        finished = parallel(joblib.delayed(call)() for call in calls)
        results = dict(progress(description, finished, total, delay=0) if total else finished)
    return [results[number] for number in range(len(results))]


def _work(function: Callable[[Job], Result], number: int, job: Job, variables: dict[str, str]) -> tuple[int, Result]:
    os.environ.update(variables)
    if not cache_folders()[-1].is_dir():
        raise InputError(f"A worker cannot see the cache {variables['W2S_CACHE']}: put W2S_CACHE on a shared disk.")
    gc.set_threshold(GC_THRESHOLD)  # Dask's workers have no initializer
    before = _in_worker.set(True)
    try:
        with threadpool_limits(1):  # BLAS threads would fight the workers, and make sums depend on their number
            return number, function(job)
    finally:
        _in_worker.reset(before)


@contextmanager
def _workers(address: str | None) -> Iterator[joblib.Parallel]:
    options = {"return_as": "generator_unordered", "batch_size": 1}
    if not address:
        # joblib retires a worker that has grown, starts another, and loses nothing.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        before_imports = {"initializer": gc.set_threshold, "initargs": (GC_THRESHOLD,)}
        with joblib.parallel_config("loky", inner_max_num_threads=1, **before_imports):
            yield joblib.Parallel(cores(), **options)
        return
    try:
        from distributed import Client

        client = Client(address, timeout=10, set_as_default=False)
    except ImportError:
        raise InputError("A scheduler needs Dask: run `pip install distributed`.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}.") from error
    # A cluster's nodes may wait for days in a queue, and come one by one.
    with client, joblib.parallel_config("dask", client=client, wait_for_workers_timeout=1e6):
        yield joblib.Parallel(-1, pre_dispatch="2 * n_jobs + 128", **options)


def is_interactive() -> bool:
    """Only a front end with a person at it lets the kernel ask for input."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return bool(getattr(getattr(shell, "kernel", None), "_allow_stdin", False))


def progress(name: str, items: Iterable[Any] | None = None, total: float | None = None, delay: float = 1) -> tqdm:
    """A bar that shows after `delay` seconds: HTML in JupyterLab, text in a terminal, and now and then in a log."""
    style = {"total": total, "delay": delay, "leave": False, "smoothing": 0, "miniters": 0, "disable": _in_worker.get()}
    if is_interactive():
        return _NotebookBar(items, name, file=io.StringIO(), bar_format=_TIMES, mininterval=0.3, **style)
    # A headless kernel's stderr goes into the notebook. The descriptor that it replaced is the terminal.
    descriptor = getattr(sys.stderr, "_original_stdstream_copy", None)
    terminal = os.fdopen(descriptor, "w", closefd=False, encoding="utf-8") if descriptor else sys.__stderr__
    if not (terminal and terminal.isatty()):
        style |= {"delay": 15, "mininterval": 15}
    return tqdm(items, name, file=terminal, bar_format="{l_bar}{bar}| " + _TIMES, **style)


class _NotebookBar(tqdm):
    """tqdm's own is a widget, which a saved notebook shows as an error when it is opened again."""

    _place: Any = None

    def display(self, msg: str | None = None, *_: Any, **__: Any) -> None:
        from IPython.display import HTML, display

        share = f'value="{self.n / self.total:.3f}"' if self.total else ""
        shown = HTML("" if msg == "" else f"{html.escape(self.desc)} <progress {share}></progress> {self}")
        if self._place:
            self._place.update(shown)
        elif msg != "":
            self._place = display(shown, display_id=True)


def room() -> float:
    """Bytes: the machine's memory, or less under the cap of a batch job or a container."""
    limits = [psutil.virtual_memory().total]
    process = psutil.Process()
    with suppress(AttributeError):  # not every system has these limits
        for kind, used in ((psutil.RLIMIT_AS, "vms"), (psutil.RLIMIT_DATA, "data")):
            if (cap := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                limits.append(max(0, cap - getattr(process.memory_info(), used)))
    with suppress(OSError):
        group = Path("/sys/fs/cgroup", Path("/proc/self/cgroup").read_text().strip().rpartition("::/")[2])
        caps = [file.read_text().strip() for folder in (group, *group.parents) for file in folder.glob("memory.max")]
        limits += [int(cap) for cap in caps if cap.isdigit()]
    return min(limits)


def require_memory(floats: float, purpose: str, remedy: str = "raise min_count or lower vector_size") -> None:
    """Raise an `InputError` if so many 32-bit numbers do not fit."""
    needed = 4 * floats / 1e9
    if needed > 0.01 and needed > (present := room() / 1e9):
        raise InputError(f"{purpose} would need about {needed:,.1f} GB and there is room for {present:.1f}: {remedy}.")


def compiled(function: Any) -> Any:
    """A decorator. Numba compiles the function once for each machine, and again when its own file changes."""
    import numba

    # Not beside the source, which may be read-only, and not in W2S_CACHE, which people with other machines share.
    numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(platformdirs.user_cache_path("w2s") / "numba")  # type: ignore[attr-defined]
    options: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # it can write nowhere, so each process compiles for itself
        return numba.njit(function, **options)

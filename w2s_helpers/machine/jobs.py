"""Refuse work that cannot fit, before it starts.

Run independent jobs on local processes, or on the Dask cluster that W2S_SCHEDULER names.
"""

import gc
import os
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager, nullcontext, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import psutil
from joblib import cpu_count
from joblib.externals.loky import get_reusable_executor
from threadpoolctl import threadpool_limits

from . import progress
from .errors import InputError
from .paths import cache_folders, data_folders

Job = TypeVar("Job")
Result = TypeVar("Result")

# BLAS threads would fight the workers for the cores, and make sums depend on their number.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_IDLE_SECONDS = 120  # before a worker retires; a new one spends seconds on its imports
GC_THRESHOLD = 100_000  # for processes of our own, which make millions of small objects and hardly any cycles


def cores() -> int:
    """How many processes or threads may work at once."""
    named = os.environ.get("W2S_WORKERS", "").strip()
    if named and not (named.isdecimal() and int(named)):
        raise InputError(f"W2S_WORKERS is a number of processes, at least 1, not {named!r}.")
    return int(named or cpu_count())


def run(function: Callable[[Job], Result], jobs: Iterable[Job], description: str) -> list[Result]:
    """The results in the order of `jobs`, which are drawn only as workers come free.

    A list of jobs gets a progress bar. A stream is expected to show its own.
    """
    total = len(jobs) if isinstance(jobs, Sized) else None
    jobs = iter(jobs)
    first = list(islice(jobs, 2))
    if not first:
        return []
    if len(first) == 1 and not os.environ.get("W2S_SCHEDULER"):  # not worth starting a process
        with threadpool_limits(1):
            return [function(first[0])]
    cache = cache_folders()[-1]
    cache.mkdir(parents=True, exist_ok=True)
    variables = {
        "W2S_CACHE": str(cache_folders()[0]),  # absolute, since workers start in other folders
        "W2S_DATA": str(data_folders()[0]),
        "W2S_OFFLINE": os.environ.get("W2S_OFFLINE", ""),
    }
    futures: list[Future[Result]] = []
    running: dict[Future[Result], Path] = {}

    with (
        tempfile.TemporaryDirectory(prefix="progress-", dir=cache, ignore_cleanup_errors=True) as reports,
        _executor() as (executor, width),
        progress.progress(description, total=total) if total else nullcontext() as bar,
    ):

        def wait_until_at_most(limit: int) -> None:
            while len(running) > limit:
                for finished in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                    finished.result()  # a failure stops the rest at once
                    del running[finished]
                if bar is not None:
                    done = len(futures) - len(running) + sum(map(_share_done, running.values()))
                    bar.update(done - bar.n)  # backwards when a job goes from counting to training

        for job in chain(first, jobs):
            report = Path(reports, str(len(futures)))
            futures.append(executor.submit(_work, function, job, variables, report))
            running[futures[-1]] = report
            wait_until_at_most(2 * width)
        wait_until_at_most(0)
        return [future.result() for future in futures]


def _share_done(report: Path) -> float:
    with suppress(OSError, ValueError):  # not started, or being rewritten
        return float(report.read_text())
    return 0


def _work(function: Callable[[Job], Result], job: Job, variables: dict[str, str], report: Path) -> Result:
    if not report.parent.is_dir():
        raise InputError(f"A worker cannot see the cache {variables['W2S_CACHE']}: put W2S_CACHE on a shared disk.")
    os.environ.update(variables)
    progress.report_to = report
    with threadpool_limits(1):
        return function(job)


@contextmanager
def _executor() -> Iterator[tuple[Executor, int]]:
    if address := os.environ.get("W2S_SCHEDULER"):
        with _connect(address) as client:
            yield client.get_executor(pure=False), max(len(client.nthreads()), 64)  # a cluster may still grow
        return
    # loky retires a worker that is idle or has grown, starts another, and loses nothing.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    executor = get_reusable_executor(
        cores(), timeout=_IDLE_SECONDS, env=_ONE_THREAD, initializer=gc.set_threshold, initargs=(GC_THRESHOLD,)
    )
    try:
        yield executor, cores()
    except BaseException:
        executor.shutdown(wait=False, kill_workers=True)
        raise


def _connect(address: str) -> Any:
    try:
        from distributed import Client

        return Client(address, timeout=10, set_as_default=False)
    except ImportError:
        raise InputError("A scheduler needs Dask: run `pip install distributed`.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}.") from error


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

"""Refuse work that cannot fit, before it starts."""

from contextlib import suppress
from pathlib import Path

import psutil

from .errors import InputError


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

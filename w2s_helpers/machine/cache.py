"""Slow results, each in a folder that is named after everything that it depends on.

An entry is built under a lock in a side folder and then renamed, so it is either whole or absent. One that has been
damaged since counts as absent.
"""

import errno
import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock

from .errors import InputError, choose
from .paths import cache_folders

# Raise a kind's number when its files change, or the results of any step that is stored there.
FORMATS = {"corpora": 2, "parses": 1, "roles": 1, "recordings": 2, "vectors": 2, "tables": 3}

_NEARLY_FULL = 1_000_000  # bytes


def key(*parts: Any) -> str:
    """A short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_plain).encode()).hexdigest()[:32]


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"JSON cannot hold a {type(value).__name__}")


def file_digest(path: Path) -> str:
    """By content, so that a moved file keeps its entries and an edited one loses them."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def array_digest(*arrays: np.ndarray) -> list[str]:
    return [hashlib.sha256(np.ascontiguousarray(array)).hexdigest() for array in arrays]


class Inputs:
    """Files that go into a key. What is read from them belongs under that key only if no one saved them meanwhile."""

    def __init__(self, files: list[Path]) -> None:
        self._stamps = {file: _stamp(file) for file in files}
        self.digests = list(map(file_digest, files))

    def require_unchanged(self) -> None:
        for file, stamp in self._stamps.items():
            if _stamp(file) != stamp:
                raise InputError(f"{file} was saved while it was being read: load it again.")


def _stamp(file: Path) -> tuple[int, ...]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def find(kind: str, key: str) -> Path | None:
    """The folder of an entry, if any of the caches has it whole."""
    return next(filter(_is_whole, _places(kind, key)), None)


def _places(kind: str, key: str) -> list[Path]:
    return [folder / kind / f"v{FORMATS[kind]}-{key}" for folder in cache_folders()]


def _sizes(folder: Path) -> dict[str, int]:
    return {file.name: file.stat().st_size for file in folder.iterdir()}


def _is_whole(folder: Path) -> bool:
    """Whether every file that the entry lists is there, at its full size."""
    try:
        return read_json(folder / "entry.json")["files"].items() <= _sizes(folder).items()
    except (OSError, KeyError, InputError):
        return False


def entry(kind: str, key: str, label: str, build: Callable[[Path], object]) -> Path:
    """The folder of an entry. If it is missing, `build` fills it first, in one process only."""
    if found := find(kind, key):
        return found
    path = _places(kind, key)[-1]
    draft = path.with_suffix(".partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if _is_whole(path):  # another process built it while this one waited
            return path
        for remains in (path, draft):  # of a broken copy, or of a killed run
            shutil.rmtree(remains, ignore_errors=True)
        draft.mkdir()
        try:
            build(draft)
            write_json(draft / "entry.json", {"label": label, "files": _sizes(draft)})
            for file in draft.iterdir():
                with file.open("r+b") as written:
                    os.fsync(written)
            return draft.rename(path)
        except OSError as error:  # NumPy's own message is only a count of bytes
            if shutil.disk_usage(draft).free > _NEARLY_FULL:
                raise
            advice = "free some or move W2S_CACHE, and run again. What was finished is kept."
            raise OSError(errno.ENOSPC, f"No space is left for the cache {path.parents[1]}: {advice}") from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def table(key: str, label: str, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """An entry that is one DataFrame."""
    folder = entry("tables", key, label, lambda folder: compute().to_parquet(folder / "table.parquet"))
    return pd.read_parquet(folder / "table.parquet")


def key_of(folder: Path) -> str:
    return folder.name.partition("-")[2]


def label_of(folder: Path) -> str:
    return read_json(folder / "entry.json")["label"]


def write_json(path: Path, value: Any) -> None:
    """Half an emoji has no UTF-8, so it is written as an escape, which JSON reads back."""
    path.write_text(json.dumps(value, ensure_ascii=False, default=_plain), "utf-8", "backslashreplace")


def read_json(path: Path) -> Any:
    return _read(path, lambda path: json.loads(path.read_bytes()))


def read_array(path: Path) -> np.ndarray:
    return _read(path, np.load)


def _read(path: Path, reader: Callable[[Path], Any]) -> Any:
    try:
        return reader(path)
    except (FileNotFoundError, EOFError, ValueError):
        raise InputError(f"{path} was deleted or damaged while in use: load the corpus again to rebuild it.") from None


def contents() -> pd.DataFrame:
    """What the cache holds: entries and megabytes by kind and label."""
    rows = []
    for folder in cache_folders():
        for kind, number in FORMATS.items():
            for path in _entries(folder / kind):
                if not path.suffix:
                    in_use = path.name.startswith(f"v{number}-") and _is_whole(path)
                    label = label_of(path) if in_use else "out of date or damaged"
                    rows.append((kind, label, sum(_sizes(path).values()) / 1e6))
    sizes = pd.DataFrame(rows, columns=["kind", "label", "megabytes"]).groupby(["kind", "label"]).megabytes
    return sizes.agg(entries="size", megabytes="sum").reset_index()


def clear(kinds: Iterable[str] = ()) -> None:
    """Delete the entries of some kinds, or of all. Other files in the cache's folder are left alone."""
    kinds = list(kinds) or list(FORMATS)
    for kind in kinds:
        choose("kind of cache entry", kind, FORMATS)
    for kind in kinds:
        for path in _entries(cache_folders()[-1] / kind):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def _entries(folder: Path) -> list[Path]:
    """With their locks and drafts."""
    return sorted(folder.glob("v[0-9]*-" + "[0-9a-f]" * 32 + "*"))

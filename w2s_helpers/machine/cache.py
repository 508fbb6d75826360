"""Slow results, each in a folder named after everything that it depends on.

An entry is built under a lock in a side folder and then renamed, so it is either whole or absent. One that has been
damaged since counts as absent.

Tell a whole cache entry from one that a broken copy has left without a file, or with part of one.
"""

import errno
import hashlib
import json
import os
import shutil
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock

from .errors import InputError, choose
from .paths import cache_folders

# For entries that do not list their files. A folder that has any file of a group must have them all.
_GROUPS = [
    {"tokens.npy", "spaces.npy", "bounds.npy", "is_word.npy", "translations.npy"},
    {"corpus.json", "numbers.npy"},
    {"parse.npy", "parse.json"},
    {"words.json", "counts.npy", "about.json"},
    {"vectors.npz", "contexts.json"},
    {"ngrams.npy", "ngrams.json"},
    {"buckets.npy", "buckets.json"},
]
_NEEDS_ONE_OF = {
    "corpora": [{"types.json"}, {"tokens.npy", "corpus.json"}],
    "parses": [{"parse.npy"}],
    "roles": [{"roles.npy", "weights.npy"}],
    "vectors": [{"words.json"}, {"vectors.npy", "vectors.npz"}],
    "tables": [{"table.parquet"}],
}


def sizes_of(folder: Path) -> dict[str, int]:
    """The bytes in each file of a folder."""
    return {file.name: file.stat().st_size for file in folder.iterdir()}


def is_whole(folder: Path) -> bool:
    """Whether an entry has all its files, at their full sizes."""
    try:
        listed = json.loads((folder / "entry.json").read_bytes()).get("files")
        sizes = sizes_of(folder)
        if listed is not None:
            return listed.items() <= sizes.items()
        return (
            all(group <= sizes.keys() or not group & sizes.keys() for group in _GROUPS)
            and all(group & sizes.keys() for group in _NEEDS_ONE_OF.get(folder.parent.name, ()))
            and all(_opens(folder / name) for name in sizes if not name.startswith("."))
        )
    except (OSError, EOFError, ValueError):
        return False


def _opens(file: Path) -> bool:
    match file.suffix:
        case ".npy":
            np.load(file, mmap_mode="r")
        case ".json":
            json.loads(file.read_bytes())
        case ".npz":
            return zipfile.is_zipfile(file)
        case ".parquet":
            return np.memmap(file, mode="r")[4:][-4:].tobytes() == b"PAR1"
    return True


# The format version of each kind of entry. docs/architecture.md describes them, and what a change requires.
FORMATS = {"corpora": 1, "parses": 1, "roles": 1, "recordings": 1, "vectors": 1, "tables": 2}

_NEARLY_FULL = 1_000_000  # bytes
_WORTH_REMEMBERING = 1 << 22  # bytes
_FACTORS = np.random.default_rng(0).integers(0, 1 << 64, 1024, np.uint64) | 1
_remembered: dict[bytes, str] = {}


def digest(*parts: Any) -> str:
    """A short hash of anything that JSON can hold. The result of a step is named by `key` instead."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_plain).encode()).hexdigest()[:32]


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's own, for JSON."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"JSON cannot hold a {type(value).__name__}")


def key(*parts: Any, revision: int = 0) -> str:
    """The key of a step's result, from all that it depends on.

    A step raises its `revision` when its results change. At 0, its keys are those of the first release.
    """
    return digest(*parts)


def file_digest(path: Path) -> str:
    """By content, so that a moved file keeps its entries and an edited one loses them."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def array_digest(*arrays: np.ndarray) -> list[str]:
    """A hash of each array's bytes."""
    return [_sha256(np.ascontiguousarray(array)) for array in arrays]


def _sha256(array: np.ndarray) -> str:
    """One table of vectors is asked about again and again. A checksum tells much sooner that it has not changed."""
    if array.nbytes < _WORTH_REMEMBERING:
        return hashlib.sha256(array).hexdigest()
    blocks, rest = np.split(array.reshape(-1).view(np.uint8), [array.nbytes - array.nbytes % (4 * len(_FACTORS))])
    sums = np.einsum("ij,j->i", blocks.view(np.uint32).reshape(-1, len(_FACTORS)), _FACTORS)  # these wrap around
    if (checksum := hashlib.sha256(sums.tobytes() + rest.tobytes()).digest()) not in _remembered:
        _remembered[checksum] = hashlib.sha256(array).hexdigest()
    return _remembered[checksum]


class Inputs:
    """Files that go into a key. What is read from them belongs under that key only if no one saved them meanwhile."""

    def __init__(self, files: list[Path]) -> None:
        self._stamps = {file: self._stamp(file) for file in files}
        self.digests = [file_digest(file) for file in files]

    def require_unchanged(self) -> None:
        """Call this after reading the files."""
        for file, stamp in self._stamps.items():
            if self._stamp(file) != stamp:
                raise InputError(f"{file} was saved while it was being read: load it again.")

    @staticmethod
    def _stamp(file: Path) -> tuple[int, ...]:
        status = file.stat()
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def find(kind: str, key: str) -> Path | None:
    """The folder of an entry, if any of the caches has it whole."""
    entries = (folder / kind / f"v{FORMATS[kind]}-{key}" for folder in cache_folders())
    return next((path for path in entries if is_whole(path)), None)


def entry(kind: str, key: str, label: str, build: Callable[[Path], object]) -> Path:
    """The folder of an entry. If it is missing, `build` fills it first, in one process only."""
    if found := find(kind, key):
        return found
    path = cache_folders()[-1] / kind / f"v{FORMATS[kind]}-{key}"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not is_whole(path):
            partial = path.with_suffix(".partial")
            for remains in (path, partial):  # of a broken copy, or of a killed run
                shutil.rmtree(remains, ignore_errors=True)
            partial.mkdir()
            try:
                build(partial)
                write_json(
                    partial / "entry.json", {"format": FORMATS[kind], "label": label, "files": sizes_of(partial)}
                )
                _flush(partial.iterdir())
                partial.rename(path)
            except OSError as error:  # NumPy's own message is only a count of bytes
                if shutil.disk_usage(partial).free > _NEARLY_FULL:
                    raise
                advice = "free some or move W2S_CACHE, and run again. What was finished is kept."
                raise OSError(errno.ENOSPC, f"No space is left for the cache {path.parents[1]}: {advice}") from error
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    return path


def label_of(folder: Path) -> str:
    """What an entry is called in `contents`."""
    return read_json(folder / "entry.json")["label"]


def table(key: str, label: str, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """An entry that is one DataFrame."""
    folder = entry("tables", key, label, lambda folder: compute().to_parquet(folder / "table.parquet"))
    return pd.read_parquet(folder / "table.parquet")


def _flush(files: Iterable[Path]) -> None:
    for path in files:
        with path.open("r+b") as file:
            os.fsync(file.fileno())


def write_json(path: Path, value: Any) -> None:
    """Half an emoji has no UTF-8, so it is written as an escape, which JSON reads back."""
    text = json.dumps(value, ensure_ascii=False, default=_plain)
    path.write_text(text, encoding="utf-8", errors="backslashreplace")


def read_json(path: Path) -> Any:
    """A JSON file of an entry."""
    with _still_there(path):
        return json.loads(path.read_text(encoding="utf-8"))


def read_array(path: Path) -> np.ndarray:
    """An array of an entry."""
    with _still_there(path):
        return np.load(path)


@contextmanager
def _still_there(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, EOFError, ValueError):
        raise InputError(f"{path} was deleted or damaged while in use: load the corpus again to rebuild it.") from None


def contents() -> pd.DataFrame:
    """What the cache holds: entries and megabytes by kind and label."""
    rows = [
        (kind, label_of(path) if is_whole(path) else "damaged", sum(sizes_of(path).values()) / 1e6)
        for folder in cache_folders()
        for kind in FORMATS
        for path in folder.glob(f"{kind}/v[0-9]*-*")
        if path.is_dir() and not path.suffix
    ]
    sizes = pd.DataFrame(rows, columns=["kind", "label", "megabytes"]).groupby(["kind", "label"]).megabytes
    return sizes.agg(entries="size", megabytes="sum").reset_index()


def clear(kinds: Iterable[str] = ()) -> None:
    """Delete the entries of some kinds, or of all. Other files in the cache's folder are left alone."""
    kinds = list(kinds) or list(FORMATS)
    for kind in kinds:
        choose("kind of cache entry", kind, FORMATS)
    for kind in kinds:
        for path in sorted((cache_folders()[-1] / kind).glob("v[0-9]*-" + "[0-9a-f]" * 32 + "*"), reverse=True):
            if path.is_dir():
                # Renamed first, so that an interrupted deletion never leaves half an entry under its name.
                shutil.rmtree(path.rename(path.with_suffix(".partial")))
            else:
                path.unlink()

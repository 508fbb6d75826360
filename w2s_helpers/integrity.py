"""Tell a whole cache entry from one that a broken copy has left without a file, or with part of one."""

import json
import zipfile
from pathlib import Path

import numpy as np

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

"""The built-in encoder as a folder: encoder.json, vectors.w2s and network.npz. None of them is a pickle."""

import functools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .. import cache
from ..errors import InputError
from ..paths import PROJECT
from ..vectors import archive
from ..vectors.lookalikes import LookalikeVectors
from .network import Network

FORMAT = 1
SHIPPED = PROJECT / "data" / "encoder"
ABOUT = "encoder.json"
PARTS = "vectors.w2s", "network.npz"
_ROUNDING = 0.12  # of a row's typical number, which leaves about five bits of each


class Weights(NamedTuple):
    vectors: LookalikeVectors  # a row's length is the word's weight in a sum
    network: Network
    digests: tuple[str, ...]


def write(folder: Path, vectors: LookalikeVectors, network: Mapping[str, np.ndarray]) -> None:
    archive.write(vectors, folder / PARTS[0], _ROUNDING)
    np.savez(folder / PARTS[1], **{name: values.astype(np.float16) for name, values in network.items()})  # type: ignore[arg-type]
    cache.write_json(folder / ABOUT, {"format": FORMAT, "sha256": [cache.file_digest(folder / name) for name in PARTS]})


def read(folder: Path) -> Weights:
    """Once for each set of weights, so that encoders are cheap to clone and to pickle."""
    try:
        about = json.loads((folder / ABOUT).read_bytes())
        is_newer, digests = about["format"] > FORMAT, tuple(about["sha256"])
    except (OSError, ValueError, KeyError, TypeError):
        raise _damaged(folder) from None
    if is_newer:
        raise InputError(
            f"{folder} has format {about['format']}, so it was written by a newer release of the workbook."
        )
    return _read(folder, digests)


@functools.lru_cache(maxsize=2)
def _read(folder: Path, digests: tuple[str, ...]) -> Weights:
    files = [folder / name for name in PARTS]
    if not all(file.is_file() for file in files) or tuple(map(cache.file_digest, files)) != digests:
        raise _damaged(folder)
    vectors = archive.read(files[0])
    vectors.vectors.flags.writeable = False  # every encoder of the process shares them
    with np.load(files[1]) as arrays:
        return Weights(vectors, Network.from_arrays(arrays), digests)


def _damaged(folder: Path) -> InputError:
    return InputError(f"The encoder in {folder} is damaged or incomplete: copy the whole folder again.")

"""A Composer as a folder: composer.json, vectors.w2s and learned.npz. None of them is a pickle."""

import json
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors

from .. import cache
from ..errors import InputError
from ..vectors import archive
from .setup import Learned

FORMAT = 1
_ABOUT, _PARTS = "composer.json", ("vectors.w2s", "learned.npz")


class Saved(NamedTuple):
    vectors: KeyedVectors
    parameters: dict[str, Any]
    learned: Learned
    fitted_on: str | None


def write(folder: Path, saved: Saved) -> None:
    if folder.is_file() or (not (folder / _ABOUT).exists() and any((folder / name).exists() for name in _PARTS)):
        raise InputError(f"{folder} holds something else that saving would replace: name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as name:  # so that a failure leaves an older Composer whole
        vectors, learned, about = (Path(name, file) for file in (*_PARTS, _ABOUT))
        archive.write(saved.vectors, vectors)
        np.savez(learned, **saved.learned)  # type: ignore[arg-type]
        digests = [cache.file_digest(vectors), cache.file_digest(learned)]
        cache.write_json(
            about, {"format": FORMAT, "parameters": saved.parameters, "fitted_on": saved.fitted_on, "sha256": digests}
        )
        for file in (vectors, learned, about):
            file.replace(folder / file.name)


def read(folder: Path) -> Saved:
    if not (folder / _ABOUT).is_file():
        raise InputError(f"{folder} is not a saved Composer: it has no {_ABOUT}.")
    damaged = InputError(f"The Composer in {folder} is damaged or incomplete: copy the whole folder again.")
    try:
        about = json.loads((folder / _ABOUT).read_bytes())
        is_newer = about["format"] > FORMAT
        is_whole = is_newer or about["sha256"] == [cache.file_digest(folder / name) for name in _PARTS]
    except (OSError, ValueError, KeyError, TypeError):
        raise damaged from None
    if is_newer:
        raise InputError(
            f"{folder} has format {about['format']}, so it was written by a newer release of the workbook."
        )
    if not is_whole:
        raise damaged
    with np.load(folder / _PARTS[1]) as learned:
        return Saved(archive.read(folder / _PARTS[0]), about["parameters"], dict(learned), about["fitted_on"])

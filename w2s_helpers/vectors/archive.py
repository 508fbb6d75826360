"""Vectors whole, in one file: a zip of the files of a cache entry, which ends in .w2s and holds no pickle."""

import json
import shutil
import tempfile
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from gensim.models import KeyedVectors

from ..cache import write_json
from ..errors import InputError
from ..memory import require_memory
from . import store

FORMAT = 1


def write(vectors: KeyedVectors, path: Path, step: float | None = None) -> None:
    """With a `step`, numbers are rounded as `store.save` says, and the zip's own coding leaves a few bits of each."""
    with tempfile.TemporaryDirectory(dir=path.parent) as name, zipfile.ZipFile(path, "w") as archive:
        store.save(vectors, folder := Path(name), step)
        write_json(folder / "format.json", {"w2s vectors": FORMAT})
        for file in sorted(folder.iterdir()):
            entry = zipfile.ZipInfo(file.name)  # with no date, so that the same vectors give the same bytes
            entry.compress_type = zipfile.ZIP_DEFLATED if step or file.suffix == ".json" else zipfile.ZIP_STORED
            with archive.open(entry, "w", force_zip64=True) as target, file.open("rb") as source:
                shutil.copyfileobj(source, target)


def is_archive(path: Path) -> bool:
    """By its name, or else by what it holds."""
    if path.suffix.lower() == ".w2s":
        return True
    if not zipfile.is_zipfile(path):
        return False
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return "format.json" in archive.namelist()
    return False


def read(path: Path) -> KeyedVectors:
    """The vectors in a .w2s file, unless it is damaged or from a newer release."""
    try:
        with zipfile.ZipFile(path) as archive:
            require_memory(sum(entry.file_size for entry in archive.infolist()) / 2, path.name, "use a larger machine")
            if (version := json.loads(archive.read("format.json"))["w2s vectors"]) > FORMAT:
                raise InputError(f"{path} has format {version}, so it was written by a newer release of the workbook.")
            return store.load(zipfile.Path(archive))
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, EOFError, FileNotFoundError) as error:
        raise InputError(f"{path} is not a whole .w2s file: {error}.") from None

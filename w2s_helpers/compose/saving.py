"""A Composer as a folder: composer.json, vectors.w2s, learned.npz and perhaps a spaCy pipeline. None is a pickle.

composer.json holds the digests of the other files, and replacing it is the one step that makes a save count. Until
then the new files wait under names that end in their digests. So a kill at any moment leaves one whole Composer.
"""

import importlib.metadata
import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors

from .. import cache
from ..corpora.pipelines import ENGLISH
from ..errors import InputError, MissingDataError
from ..vectors import archive
from .setup import Learned

FORMAT = 1
_ABOUT = "composer.json"
_PARTS = "vectors.w2s", "learned.npz"
_PARAMETERS = {"method", "weight", "pipeline", "guess"}
_LEFT_OVER = re.compile(r"(vectors\.w2s|learned\.npz)\.[0-9a-f]{64}|pipeline-[0-9a-f]{32}|\.saving-\w+")


class Saved(NamedTuple):
    vectors: KeyedVectors
    parameters: dict[str, Any]
    learned: Learned
    fitted_on: str | None


def write(folder: Path, saved: Saved) -> None:
    """Replace any Composer that is in the folder, and leave other files alone."""
    if folder.is_file() or (not (folder / _ABOUT).exists() and any((folder / name).exists() for name in _PARTS)):
        raise InputError(f"{folder} holds something else that saving would replace: name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=folder) as name:
        scratch = Path(name)
        archive.write(saved.vectors, scratch / _PARTS[0])
        np.savez(scratch / _PARTS[1], **saved.learned)  # type: ignore[arg-type]
        digests = [cache.file_digest(scratch / part) for part in _PARTS]
        pipeline = _kept_pipeline(saved.parameters["pipeline"], scratch, folder)
        parameters = saved.parameters | {"pipeline": pipeline}
        about = {"format": FORMAT, "parameters": parameters, "fitted_on": saved.fitted_on, "sha256": digests}
        cache.write_json(scratch / _ABOUT, about)

        for part, digest in zip(_PARTS, digests, strict=True):
            (scratch / part).replace(folder / f"{part}.{digest}")
        (scratch / _ABOUT).replace(folder / _ABOUT)
    for part, digest in zip(_PARTS, digests, strict=True):
        (folder / f"{part}.{digest}").replace(folder / part)
    for path in list(folder.iterdir()):
        if _LEFT_OVER.fullmatch(path.name) and path.name != pipeline:  # of an older Composer, or of a killed save
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def _kept_pipeline(pipeline: str, scratch: Path, folder: Path) -> str:
    """The name to record. A pipeline that is a folder is copied in, under a name that follows from its content."""
    source = Path(pipeline)
    if not _is_pipeline_folder(source):
        return pipeline
    if folder.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{folder} is inside the spaCy pipeline that would be copied into it: name another folder.")
    files = sorted(path for path in source.rglob("*") if path.is_file())
    name = "pipeline-" + cache.digest(
        [(file.relative_to(source).as_posix(), cache.file_digest(file)) for file in files]
    )
    if not (folder / name).exists():
        shutil.copytree(source, scratch / name)
        (scratch / name).rename(folder / name)
    return name


def read(folder: Path) -> Saved:
    """Nothing is read from a file whose digest is not the recorded one."""
    if not (folder / _ABOUT).is_file():
        raise InputError(f"{folder} is not a saved Composer: it has no {_ABOUT}.")
    damaged = InputError(f"The Composer in {folder} is damaged or incomplete: copy the whole folder again.")
    try:
        about = json.loads((folder / _ABOUT).read_bytes())
        version = about["format"]
        if version > FORMAT:
            raise InputError(f"{folder} has format {version}, so it was written by a newer release of the workbook.")
        parameters, fitted_on = dict(about["parameters"]), about["fitted_on"]
        pipeline = _usable_pipeline(str(parameters["pipeline"]), folder)
        vectors, learned = (_part(folder, *each) for each in zip(_PARTS, about["sha256"], strict=True))
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError):
        raise damaged from None
    if not parameters.keys() <= _PARAMETERS:
        raise damaged
    with np.load(learned) as arrays:
        return Saved(archive.read(vectors), parameters | {"pipeline": pipeline}, dict(arrays), fitted_on)


def _part(folder: Path, name: str, digest: str) -> Path:
    for path in (folder / name, folder / f"{name}.{digest}"):
        if path.is_file() and cache.file_digest(path) == digest:
            return path
    raise FileNotFoundError(name)


def _usable_pipeline(pipeline: str, folder: Path) -> str:
    """Given any other name, spaCy would import the module of that name, and the file may be a stranger's."""
    installed = importlib.metadata.entry_points(group="spacy_models").names
    if pipeline == ENGLISH or pipeline in installed or re.fullmatch(r"blank:[a-z]{2,3}", pipeline):
        return pipeline
    for path in (folder / pipeline, Path(pipeline)):  # the second is how the second release recorded a folder
        if _is_pipeline_folder(path):
            return str(path.resolve())
    if _LEFT_OVER.fullmatch(pipeline):
        raise FileNotFoundError(pipeline)
    raise MissingDataError(
        f"The Composer in {folder} needs {pipeline!r}, which is not an installed spaCy pipeline: if it is one of"
        " spaCy's, install it with `python -m spacy download`."
    )


def _is_pipeline_folder(path: Path) -> bool:
    return (path / "meta.json").is_file() and (path / "config.cfg").is_file()

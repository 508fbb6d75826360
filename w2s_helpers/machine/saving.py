"""The one saver of folders, for Composers, encoders, indexes and detectors.

A model is drafted in a hidden folder inside its own, and renaming the draft is the one step that makes a save count.
Its files are then put in place. The hidden copy stays until they all are, so a kill always leaves one whole model.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from .cache import read_json, write_json
from .errors import InputError

_DRAFT, _NEW, _SPENT, _LOCK = ".w2s-draft", ".w2s-new", ".w2s-spent", ".w2s-lock"
# The file that describes each kind of model, and the model's other files in case it does not list them.
_KINDS = {
    "composer.json": ["vectors.w2s", "learned.npz", f"pipeline-{'[0-9a-f]' * 32}/**/*"],
    "encoder.json": ["vectors.w2s", "network.npz"],
    "origin.json": [],
    "index.json": [],
    "detector.json": [],
}


@contextmanager
def writing(folder: str | os.PathLike[str], about: str) -> Iterator[Path]:
    """An empty folder to fill, whose files then replace any model in `folder`. Other files there are left alone.

    One of the files must be `about`, a JSON object with a "format". The list of the other "files" is added to it.
    """
    folder = Path(folder).expanduser().resolve()
    if folder.is_file():
        raise InputError(f"{folder} is a file, and a model is saved as a folder: name a new one.")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK, is_singleton=True):
        _put_in_place(folder)
        draft = folder / _DRAFT
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            yield draft
            write_json(draft / about, read_json(draft / about) | {"files": sorted(set(_names(draft)) - {about})})
            replaceable = set(_files_of_model(folder))
            for name in _names(draft):
                in_the_way = [folder / name, *filter(Path.is_file, (folder / name).parents)]
                if any(path.exists() and path not in replaceable for path in in_the_way):
                    raise InputError(f"{folder} holds something else that saving would replace: name a new folder.")
                with (draft / name).open("r+b") as file:
                    os.fsync(file.fileno())
            draft.rename(folder / _NEW)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        _put_in_place(folder)


@contextmanager
def reading(folder: str | os.PathLike[str]) -> Iterator[Path]:
    """Where to read the model in `folder`. No save changes it until the block ends."""
    folder = Path(folder).expanduser().resolve()
    with ExitStack() as held:
        with suppress(OSError):  # a folder that is read-only can still be read
            if {_NEW, *_KINDS} & {path.name for path in folder.iterdir()}:
                held.enter_context(FileLock(folder / _LOCK, is_singleton=True))
                _put_in_place(folder)
        yield folder / _NEW if (folder / _NEW).is_dir() else folder


def _put_in_place(folder: Path) -> None:
    """Finish a save that counts. It may be interrupted and begun again any number of times."""
    shutil.rmtree(folder / _SPENT, ignore_errors=True)
    if not (folder / _NEW).is_dir():
        return
    for path in _files_of_model(folder):
        path.unlink(missing_ok=True)
        with suppress(OSError):
            os.removedirs(path.parent)  # as far as they are empty
    for name in _names(folder / _NEW):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink(missing_ok=True)
        try:
            os.link(folder / _NEW / name, folder / name)
        except OSError:  # not every file system has hard links
            shutil.copyfile(folder / _NEW / name, folder / name)
    shutil.rmtree((folder / _NEW).rename(folder / _SPENT))


def _names(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != _LOCK)
    return sorted(path.relative_to(folder).as_posix() for path in files)


def _files_of_model(folder: Path) -> list[Path]:
    """The file that lists the others comes last, so that it is the last to be deleted."""
    files: list[Path] = []
    for about, patterns in _KINDS.items():
        with suppress(ValueError, OSError, TypeError, KeyError):  # there is none, or it is the user's own
            facts = read_json(folder / about)
            if isinstance(facts["format"], int):
                files += [path for pattern in patterns for path in folder.glob(pattern)]
                files += [folder / name for name in [*facts.get("files", []), about]]
    return [path for path in files if path.is_file() and path.parent.resolve().is_relative_to(folder)]

"""Where the workbook's own files, its inputs and its derived files live."""

import errno
import functools
import os
import tempfile
import uuid
from pathlib import Path

import platformdirs

from .errors import InputError

_PACKAGE = Path(__file__).resolve().parents[1]
_INSTALLED = (_PACKAGE / "bundled").is_dir()

# A wheel carries the notebooks, the registry and our vectors inside the package, and must not write beside them.
PROJECT = _PACKAGE / "bundled" if _INSTALLED else _PACKAGE.parent
NOTEBOOKS = PROJECT / "notebooks"
APPENDICES = NOTEBOOKS / "appendices"
SHIPPED = PROJECT / "data" / "vectors"
DETECTOR = PROJECT / "data" / "paraphrase" / "weights.npz"
REGISTRY = PROJECT / "data" / "registry.toml"


def _own_data() -> Path:
    """Where files go if no variable says."""
    return platformdirs.user_cache_path("w2s") if _INSTALLED else PROJECT / "data"


def _temporary_folder() -> Path:
    """One for each user, with the same name in every process, so that workers find it too."""
    user = os.getuid() if hasattr(os, "getuid") else 0  # on Windows, the temporary folder is already the user's own
    folder = Path(tempfile.gettempdir(), f"w2s-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != user:
        raise InputError(f"{folder} is another user's: set W2S_CACHE and W2S_DATA to folders that you can write.")
    return folder


def _writable(folder: Path) -> bool:
    """Whether a file can be made in the folder, or in the nearest one above it that exists."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))  # noqa: PTH110 (never raises)
    return os.access(nearest, os.W_OK) and _takes_a_file(nearest, nearest.stat().st_mode)


@functools.cache
def _takes_a_file(folder: Path, mode: int) -> bool:
    """On Windows, `os.access` is true of every folder, so only trying tells. It is tried again if `mode` changes."""
    trial = folder / f".w2s-{uuid.uuid4().hex}"
    try:
        trial.touch(exist_ok=False)
        trial.unlink()
    except OSError as error:
        return error.errno == errno.ENOSPC  # a full disk gets its own message when something is written
    return True


def _search_path(variable: str, subfolder: str) -> list[Path]:
    """The folder that the variable names, or our own. If it is read-only, one that is not comes after it."""
    own = _own_data() / subfolder
    first = Path(os.environ.get(variable) or own).expanduser().resolve()
    if _writable(first):
        return [first]
    for spare in (own, platformdirs.user_cache_path("w2s") / subfolder):
        if _writable(spare):
            return [first, spare]
    return [first, _temporary_folder() / subfolder]


def data_folders() -> list[Path]:
    """Folders to look in for inputs. Downloads go to the last, since W2S_DATA may be read-only."""
    return _search_path("W2S_DATA", "")


def cache_folders() -> list[Path]:
    """Folders to look in for derived files. New ones go to the last, since W2S_CACHE may be read-only."""
    return _search_path("W2S_CACHE", "cache")

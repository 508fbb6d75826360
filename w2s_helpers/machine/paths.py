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
OWN_DATA = platformdirs.user_cache_path("w2s") if _INSTALLED else PROJECT / "data"


def data_folders() -> list[Path]:
    """Folders to look in for inputs. Downloads go to the last, since W2S_DATA may be read-only."""
    return _search_path("W2S_DATA", "")


def cache_folders() -> list[Path]:
    """Folders to look in for derived files. New ones go to the last, since W2S_CACHE may be read-only."""
    return _search_path("W2S_CACHE", "cache")


def _search_path(variable: str, subfolder: str) -> list[Path]:
    first = Path(os.environ.get(variable) or OWN_DATA / subfolder).expanduser().resolve()
    if _is_writable(first):
        return [first]
    spares = OWN_DATA / subfolder, platformdirs.user_cache_path("w2s") / subfolder
    return [first, next(filter(_is_writable, spares), None) or _temporary_folder() / subfolder]


@functools.cache
def _is_writable(folder: Path) -> bool:
    """Only trying tells: on Windows, `os.access` is true of every folder."""
    nearest = next(filter(os.path.exists, (folder, *folder.parents)))
    try:
        trial = nearest / f".w2s-{uuid.uuid4().hex}"
        trial.touch()
        trial.unlink()
    except OSError as error:
        return error.errno == errno.ENOSPC  # a full disk gets its own message when something is written
    return True


def _temporary_folder() -> Path:
    """One for each user, with the same name in every process, so that workers find it too."""
    user = os.getuid() if hasattr(os, "getuid") else 0  # on Windows, the temporary folder is already the user's own
    folder = Path(tempfile.gettempdir(), f"w2s-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != user:
        raise InputError(f"{folder} is another user's: set W2S_CACHE and W2S_DATA to folders that you can write.")
    return folder

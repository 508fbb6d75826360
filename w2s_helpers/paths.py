"""Where the workbook's own files, its inputs and its derived files live."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
_INSTALLED = (_PACKAGE / "bundled").is_dir()

# A wheel carries the notebooks, the registry and our vectors inside the package, and must not write beside them.
PROJECT = _PACKAGE / "bundled" if _INSTALLED else _PACKAGE.parent
NOTEBOOKS = PROJECT / "notebooks"
APPENDICES = NOTEBOOKS / "appendices"
SHIPPED = PROJECT / "data" / "vectors"
DETECTOR = PROJECT / "data" / "paraphrase" / "weights.npz"
REGISTRY = PROJECT / "data" / "registry.toml"


def _own_data() -> Path:
    return platformdirs.user_cache_path("w2s") if _INSTALLED else PROJECT / "data"


def _writable(folder: Path) -> bool:
    return os.access(next(path for path in (folder, *folder.parents) if path.exists()), os.W_OK)


def _search_path(variable: str, default: Path) -> list[Path]:
    named = Path(os.environ.get(variable) or default).expanduser().resolve()
    return [named] if _writable(named) else [named, default]


def data_folders() -> list[Path]:
    """Folders to look in for inputs. Downloads go to the last, since W2S_DATA may be read-only."""
    return _search_path("W2S_DATA", _own_data())


def cache_folders() -> list[Path]:
    """Folders to look in for derived files. New ones go to the last, since W2S_CACHE may be read-only."""
    return _search_path("W2S_CACHE", _own_data() / "cache")

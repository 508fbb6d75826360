"""Put an encoder's files into a folder, without ever losing what was there."""

import contextlib
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from ..errors import InputError


@contextlib.contextmanager
def replacing(folder: Path, own_files: Collection[str]) -> Iterator[Path]:
    """An empty folder to fill, which then takes the place of `folder`. That may hold nothing but `own_files`."""
    present = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    if folder.is_file() or any(name not in own_files for name in present):
        raise InputError(f"{folder} already holds something else: choose a new folder for the encoder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Named so that, after a kill between the two renames, both encoders are easily found beside the folder.
    with tempfile.TemporaryDirectory(prefix=f"{folder.name[:100]}.saving-", dir=folder.parent) as scratch:
        new = Path(scratch, "new")
        old = Path(scratch, "old")
        new.mkdir()
        yield new
        try:
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)

"""Which of the files in a folder or an archive are the user's data."""

import os
import re
from pathlib import Path, PurePosixPath

from ..machine.errors import InputError
from ..machine.paths import cache_folders
from .notes import Notes

# What operating systems and editors leave behind.
_STRAY = re.compile(r"\..*|~\$.*|.*~|__macosx|thumbs\.db|desktop\.ini|icon\r", re.IGNORECASE)
# Pictures, notebooks, and what a browser saves beside a page.
_NO_TEXT = re.compile(r".*\.(png|jpe?g|gif|tiff?|svg|webp|ico|ipynb|css|js)", re.IGNORECASE)
_ABOUT_THE_TEXT = re.compile(r"(.*/)?(read_?me|licen[cs]e|copying|contributing)(\.(txt|md|rst))?", re.IGNORECASE)
_BNC_TEXT = re.compile(r"(.*/)?Texts/\w/\w\w/\w+\.xml")
_ABOUT_THE_TREEBANK = re.compile(r"(.*/)?(stats\.xml|eval\.log|not-to-release/.*)")


def files_under(path: Path, notes: Notes | None = None, tidy: bool = True) -> list[Path]:
    """The file itself, or the wanted files at any depth in a folder. Our own cache and runs are passed over."""
    if not path.is_dir():
        return [path]
    names = []
    seen = set(cache_folders())
    for folder, inner, files in os.walk(path, onerror=_unreadable, followlinks=True):
        here = Path(folder)
        is_a_run = "scores.csv" in files and ("records" in inner or "report.html" in files)
        if here.resolve() in seen or (is_a_run and here != path):
            inner.clear()
            continue
        seen.add(here.resolve())  # links may lead in a circle
        inner[:] = sorted(name for name in inner if not _is_stray(name))
        names += [(here / file).relative_to(path).as_posix() for file in files]
    return [path / name for name in wanted(names, notes or Notes(), tidy)]


def wanted(names: list[str], notes: Notes, tidy: bool) -> list[str]:
    """In order, without what only comes with the data."""
    names = sorted(name for name in names if not _is_stray(name))
    for name in filter(_NO_TEXT.fullmatch, names):
        notes.add("Left out files that are pictures or code ({count}): {examples}.", example=name)
    names = [name for name in names if not _NO_TEXT.fullmatch(name)]
    if not tidy:
        return names
    kept = _without_manuals(names) or names
    for name in sorted(set(names) - set(kept)):
        notes.add(
            "Left out files that describe or copy the others ({count}): {examples}. tidy=False reads them.", 1, name
        )
    return kept


def _without_manuals(names: list[str]) -> list[str]:
    """The BNC comes with manuals and schemas, and a treebank with a plain copy of each file."""
    if bnc := list(filter(_BNC_TEXT.fullmatch, names)):
        return bnc
    if treebanks := {name.partition(".conllu")[0] for name in names if ".conllu" in name}:
        names = [
            name
            for name in names
            if ".conllu" in name or not (name.partition(".txt")[0] in treebanks or _ABOUT_THE_TREEBANK.fullmatch(name))
        ]
    return [name for name in names if not _ABOUT_THE_TEXT.fullmatch(name)]


def _is_stray(name: str) -> bool:
    return any(_STRAY.fullmatch(part) for part in PurePosixPath(name).parts)


def _unreadable(error: OSError) -> None:
    raise InputError(f"{error.filename} cannot be read: {error.strerror}.")

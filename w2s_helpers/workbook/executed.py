"""A run replaces its own executed notebooks, and never one that someone has worked in."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..machine import cache
from ..machine.errors import InputError


def cells_of(notebook: Path) -> list[dict[str, Any]]:
    """A notebook's cells, as its JSON has them."""
    return cache.read_json(notebook)["cells"]


def _sources(content: dict[str, Any]) -> str:
    return cache.digest(["".join(cell["source"]) for cell in content["cells"]])


def seal(executed: Path) -> None:
    """Note a digest of the cells in the notebook itself, so that a later edit shows."""
    with suppress(OSError, ValueError):
        content = json.loads(executed.read_bytes())
        content["metadata"]["w2s"] = {"sources": _sources(content)}
        executed.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _is_untouched(executed: Path) -> bool:
    try:
        content = json.loads(executed.read_bytes())
        if sealed := content["metadata"].get("w2s"):
            return sealed["sources"] == _sources(content)
        return "papermill" in content["metadata"] and all(
            "papermill" in cell["metadata"] or "papermill-error-cell-tag" in cell["metadata"].get("tags", ())
            for cell in content["cells"]
        )
    except (ValueError, LookupError, TypeError):
        return not executed.stat().st_size


def require_nothing_lost(notebooks: Sequence[Path], folder: Path) -> None:
    """Refuse a run that would overwrite someone's work in `folder`."""
    for name, count in Counter(path.name for path in notebooks).items():
        if count > 1:
            raise InputError(
                f"Two notebooks are called {name}, and one's results would replace the other's: rename one."
            )
    for notebook in notebooks:
        if (target := folder / notebook.name).exists() and (target.samefile(notebook) or not _is_untouched(target)):
            raise InputError(f"The run would overwrite {target}, which holds someone's work: choose another --out.")

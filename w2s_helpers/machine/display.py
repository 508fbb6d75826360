"""What a notebook shows. Users' words stay text: no tags, and no mathematics between dollar signs."""

import html
import traceback
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd

from .errors import InputError, InputWarning

_PLAIN = "tex2jax_ignore mathjax_ignore"
_show_other_warning = warnings.showwarning


def table_html(table: pd.DataFrame, **options: Any) -> str:
    return table.to_html(escape=True, classes=_PLAIN, border=0, **options)


def facts_html(facts: pd.Series) -> str:
    return table_html(facts.to_frame())


def text_html(paragraphs: Iterable[str]) -> str:
    body = "".join(f"<p>{html.escape(paragraph, quote=False)}</p>" for paragraph in paragraphs)
    return f'<div class="{_PLAIN}">{body}</div>'


def note_html(message: str) -> str:
    return f'<div class="alert alert-warning">{text_html([message])}</div>'


def show_messages_plainly(show: Callable[[str], None]) -> None:
    """In a notebook, an `InputError` is the reader's line and our message, and an `InputWarning` goes to `show`."""
    from IPython import get_ipython

    def show_warning(message: Any, category: type[Warning], *place: Any, **options: Any) -> None:
        if category is InputWarning:
            show(str(message))
        else:
            _show_other_warning(message, category, *place, **options)

    InputError._render_traceback_ = _brief_traceback  # type: ignore[attr-defined]
    if getattr(get_ipython(), "kernel", None):
        warnings.showwarning = show_warning  # type: ignore[assignment]
        warnings.simplefilter("always", InputWarning)


def _brief_traceback(error: InputError) -> list[str]:
    walk = traceback.walk_tb(error.__traceback__)
    in_cells = ((frame, line) for frame, line in walk if frame.f_globals.get("__name__") == "__main__")
    lines = [f"Line {frame.lineno}: {frame.line}" for frame in traceback.StackSummary.extract(in_cells)[-1:]]
    return [*lines, f"{type(error).__name__}: {error}"]

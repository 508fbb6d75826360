"""Tables as HTML in which users' words stay text: no tags, and no mathematics between dollar signs."""

import html
from collections.abc import Iterable

import pandas as pd

PLAIN = ["tex2jax_ignore", "mathjax_ignore"]


def table_html(table: pd.DataFrame, **options: object) -> str:
    return table.to_html(escape=True, classes=PLAIN, border=0, **options)


def facts_html(facts: pd.Series) -> str:
    return table_html(facts.to_frame())


def text_html(paragraphs: Iterable[str]) -> str:
    body = "".join(f"<p>{html.escape(paragraph, quote=False)}</p>" for paragraph in paragraphs)
    return f'<div class="{" ".join(PLAIN)}">{body}</div>'

"""Tables as HTML in which users' words stay text: no tags, and no mathematics between dollar signs."""

import pandas as pd

PLAIN = ["tex2jax_ignore", "mathjax_ignore"]


def table_html(table: pd.DataFrame, **options: object) -> str:
    return table.to_html(escape=True, classes=PLAIN, border=0, **options)


def facts_html(facts: pd.Series) -> str:
    return table_html(facts.to_frame())

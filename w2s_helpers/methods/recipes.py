"""Named sets of settings. docs/methods.md says how the tuned ones were found."""

from typing import Any

from ..contexts.window import Window
from ..errors import choose


def _thesis(method: str, context: object, words: int) -> dict[str, Any]:
    return {}  # the defaults of the settings are the thesis's


def _tuned(method: str, context: object, words: int) -> dict[str, Any]:
    common = {"min_count": 10, "lowercase": True}
    if method == "count":
        return common | {"smoothing": 0.75, "singular_exponent": 0.5}
    if method == "glove":
        return common | {"x_max": 10, "center": True}
    if method not in ("skipgram", "gensim", "cbow", "sent2vec"):
        return common
    # The fewer pairs a context gives each word, the larger each step should be.
    alpha = 0.1 if not isinstance(context, Window) else 0.075 if context.window <= 2 else 0.05
    # A larger corpus can spare more of its common words, which costs nothing in quality and saves much time.
    sample = float(f"{min(max(1000 / words, 1e-5), 1e-4):.0e}")
    return common | {"center": True, "sample": sample} | ({} if method == "sent2vec" else {"alpha": alpha})


def recipe_settings(recipe: str, method: str, context: object, words: int) -> dict[str, Any]:
    return choose("recipe", recipe, RECIPES)(method, context, words)


RECIPES = {"thesis": _thesis, "tuned": _tuned}

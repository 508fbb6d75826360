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


def _small(method: str, context: object, words: int) -> dict[str, Any]:
    """Five passes over so little text leave all vectors pointing one way. Many gentle ones do not."""
    settings = _tuned(method, context, words)
    if "sample" in settings:
        settings |= {
            "epochs": min(max(20_000_000 // words, 15), 30),
            "sample": float(f"{min(max(60 / words, 1e-4), 1e-3):.0e}"),
        }
    if "alpha" in settings:
        settings["alpha"] /= 2
    return settings | ({"add_contexts": True} if method == "skipgram" and type(context) is Window else {})


def _adapted(method: str, context: object, words: int) -> dict[str, Any]:
    """Many small steps follow the text, where a few large ones would follow the seed."""
    return _tuned(method, context, words) | {
        "alpha": 0.0125,
        "sample": 1e-4,
        "epochs": min(max(10_000_000 // words, 5), 20),
    }


def suitable_recipe(method: str, words: int, adapts: bool) -> str:
    """Below 50,000 words, no setting helps."""
    is_small = method in ("skipgram", "gensim", "cbow", "sent2vec") and 50_000 <= words <= 1_500_000
    return "adapted" if adapts else "small" if is_small else "tuned"


def recipe_settings(recipe: str, method: str, context: object, words: int) -> dict[str, Any]:
    return choose("recipe", recipe, RECIPES)(method, context, words)


RECIPES = {"thesis": _thesis, "tuned": _tuned, "small": _small, "adapted": _adapted}

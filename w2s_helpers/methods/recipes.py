"""Named sets of settings. docs/methods.md says how the tuned ones were found."""

from typing import Any

from ..contexts.window import Window
from ..errors import choose
from .catalogue import METHODS, Method

_SMALL_CORPUS = range(50_000, 8_000_001)  # words; below, no setting helps, and above, the epochs cost too much


def _thesis(method: Method, context: object, words: int) -> dict[str, Any]:
    """The defaults of the settings are the thesis's."""
    return {}


def _tuned(method: Method, context: object, words: int) -> dict[str, Any]:
    """The best on the development sets for 10 million words and more."""
    settings = {"min_count": 10, "lowercase": True, **method.tuned}
    if method.is_word2vec:
        settings["center"] = True
        # A larger corpus can spare more of its common words, which costs nothing in quality and saves much time.
        settings["sample"] = _one_digit(_between(1e-5, 1000 / words, 1e-4))
        if method.takes_context:
            settings["alpha"] = _learning_rate(context)
    return settings


def _small(method: Method, context: object, words: int) -> dict[str, Any]:
    """Five passes over little text leave all vectors pointing one way. Many gentle ones do not."""
    settings = _tuned(method, context, words)
    if method.is_word2vec:
        settings["epochs"] = _between(15, 20_000_000 // words, 30)
        settings["sample"] = _one_digit(_between(1e-4, 60 / words, 1e-3))
    if "alpha" in settings:
        settings["alpha"] /= 2
    if "add_contexts" in method.settings.model_fields and type(context) is Window:
        settings["add_contexts"] = True
    return settings


def _adapted(method: Method, context: object, words: int) -> dict[str, Any]:
    """Many small steps follow the text, where a few large ones would follow the seed."""
    epochs = _between(5, 10_000_000 // words, 20)
    return _tuned(method, context, words) | {"alpha": 0.0125, "sample": 1e-4, "epochs": epochs}


def _learning_rate(context: object) -> float:
    """The fewer pairs a context gives each word, the larger each step should be."""
    if not isinstance(context, Window):
        return 0.1
    return 0.075 if context.window <= 2 else 0.05


def _between(least: float, value: float, most: float) -> float:
    return min(max(value, least), most)


def _one_digit(number: float) -> float:
    return float(f"{number:.0e}")


RECIPES = {"thesis": _thesis, "tuned": _tuned, "small": _small, "adapted": _adapted}


def suitable_recipe(method: str, words: int, adapts: bool) -> str:
    """The name of the default recipe for a corpus of so many words."""
    if adapts:
        return "adapted"
    return "small" if METHODS[method].is_word2vec and words in _SMALL_CORPUS else "tuned"


def recipe_settings(recipe: str, method: str, context: object, words: int) -> dict[str, Any]:
    """What a recipe sets for this method, context and size of corpus."""
    return choose("recipe", recipe, RECIPES)(METHODS[method], context, words)

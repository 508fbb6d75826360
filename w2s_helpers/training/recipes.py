"""Named sets of settings. docs/methods.md says how the tuned ones were found.

The methods by name. All that the rest of the package needs to know of one is in its entry.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..contexts.window import Window
from ..machine.errors import choose
from .counting import CountSettings, train_counts
from .gensim_models import CbowSettings, GensimSettings, train_gensim
from .glove import GloveSettings, train_glove
from .networks import NetworkSettings, train_bengio, train_collobert
from .settings import BlendSettings, Settings
from .skipgram import KernelSettings, SentenceSettings, train_sent2vec, train_skipgram


class Method(NamedTuple):
    """A way to learn vectors."""

    train: Any  # from a vocabulary, a settled context and the settings to KeyedVectors
    settings: type[Settings]
    revision: int = 0  # raise it when the method's results change
    takes_context: bool = True
    knows_ngrams: bool = False
    tuned: Mapping[str, Any] = {}  # what the recipe "tuned" sets, whatever the corpus
    is_word2vec: bool = False  # it predicts from subsampled text, so its epochs and `sample` must suit the corpus
    is_blend: bool = False  # made of other models, in blend.py
    is_quick: bool = False  # of several models, the quick ones start last
    has_loss_per_pair: bool = False  # which can be compared with the loss of guessing
    leaves_zero_rows: bool = False  # such a word has no direction, and is dropped


METHODS = {
    "skipgram": Method(
        train_skipgram, KernelSettings, knows_ngrams=True, is_word2vec=True, is_quick=True, has_loss_per_pair=True
    ),
    "gensim": Method(train_gensim, GensimSettings, knows_ngrams=True, is_word2vec=True),
    "cbow": Method(train_gensim, CbowSettings, knows_ngrams=True, is_word2vec=True),
    "sent2vec": Method(train_sent2vec, SentenceSettings, takes_context=False, is_word2vec=True),
    "blend": Method(None, BlendSettings, takes_context=False, is_word2vec=True, is_blend=True),
    "count": Method(
        train_counts, CountSettings, tuned={"smoothing": 0.75, "singular_exponent": 0.5}, leaves_zero_rows=True
    ),
    "glove": Method(train_glove, GloveSettings, tuned={"x_max": 10, "center": True}),
    "bengio": Method(train_bengio, NetworkSettings),
    "collobert": Method(train_collobert, NetworkSettings),
}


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

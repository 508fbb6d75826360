"""The methods by name. All that the rest of the package needs to know of one is in its entry."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .counting import CountSettings, train_counts
from .gensim_calls import CbowSettings, GensimSettings, train_gensim
from .glove import GloveSettings, train_glove
from .networks import NetworkSettings, train_bengio, train_collobert
from .sent2vec import SentenceSettings, train_sent2vec
from .settings import BlendSettings, Settings
from .skipgram import KernelSettings, train_skipgram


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

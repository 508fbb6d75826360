"""Search by the words themselves: Okapi BM25 on stems, without stop words."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ..corpora.pipelines import ENGLISH, language, tokenizer
from ..corpora.tokens import lower_for
from .texts import Sentences, Texts

_STEMMERS = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nb": "norwegian",
    "nl": "dutch",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
}


class BM25:
    """An index of `documents`, with the library's own settings. The spaCy `pipeline` gives the language.

    Where Snowball has no stemmer for the language, words are matched whole.
    """

    def __init__(self, documents: Sentences, pipeline: str = ENGLISH) -> None:
        import bm25s

        self._pipeline = pipeline
        stems = self._stems(documents)
        self._documents = len(stems)
        self._known = {stem for document in stems for stem in document}
        self._index = bm25s.BM25()
        if self._known:
            self._index.index(stems, show_progress=False)

    def scores(self, queries: Sentences) -> np.ndarray:
        """A row for each query and a column for each document. It is 0 where they share no stem."""
        asked = self._stems(queries)
        scores = np.zeros((len(asked), self._documents), np.float32)
        for row, stems in enumerate(asked):
            if known := [stem for stem in stems if stem in self._known]:
                scores[row] = self._index.get_scores(known)
        return scores

    def _stems(self, sentences: Sentences) -> list[list[str]]:
        texts = Texts(sentences, self._pipeline)
        words = list(map(lower_for(self._pipeline), texts.types))
        stop_words = tokenizer(self._pipeline).Defaults.stop_words
        texts.leave_out(np.array([word in stop_words for word in words], bool)[texts.ids])
        stems = np.array(list(map(_stemmer(self._pipeline), words)), object)[texts.ids].tolist()
        return [stems[start:end] for start, end in pairwise(texts.bounds.tolist())]


def _stemmer(pipeline: str) -> Callable[[str], str]:
    from nltk.stem import SnowballStemmer

    name = _STEMMERS.get(language(pipeline))
    return SnowballStemmer(name).stem if name else str

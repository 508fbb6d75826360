"""Search by the words themselves: Okapi BM25 on stems, and phrases word for word."""

import re
import unicodedata

import numpy as np
from scipy import sparse

from ..corpora.pipelines import ENGLISH, language, tokenizer
from ..corpora.tokens import lower_for, normalise
from .texts import Texts

_K1, _B = 1.5, 0.75  # how slowly the repeats of a stem lose weight, and how much a text's length counts against it
_LANGUAGES = """ar:arabic da:danish de:german en:english es:spanish fi:finnish fr:french hu:hungarian it:italian
    nb:norwegian nl:dutch pt:portuguese ro:romanian ru:russian sv:swedish"""
_STEMMERS = dict(entry.split(":") for entry in _LANGUAGES.split())

# Chinese and Japanese have no spaces, so each of their characters is a word, as an emoji is. C# and C++ keep the signs.
_SINGLE = "\u3040-\u30ff\u3400-\u9fff\u2600-\u27bf\U0001f300-\U0001faff"
# The vowel signs of Hindi or Arabic are part of a word, though they are no letters to `re`.
_MARKS = "".join(mark for mark in map(chr, range(0x300, 0x2000)) if unicodedata.category(mark).startswith("M"))
WORD = re.compile(rf"[^\W_{_SINGLE}]+(?:[{_MARKS}][^\W_{_SINGLE}]*)*(?:[#+]+(?!\w))?|[{_SINGLE}]")
# Words that name one thing, such as A320, INV-2291, 80417 or C#. A year or an amount such as 10kg is none.
CODE = re.compile(r"(?<![\w-])(?:(?=[\w-]{3})[a-z][a-z-]*\d|(?=(?:[a-z-]*\d){5})|\w+[#+])[\w#+-]*", re.I | re.A)


class BM25:
    """Lucene's BM25 over the `documents`, without stop words. The spaCy `pipeline` gives the language.

    Only counts are kept. They are weighed when a query comes, so `add` leaves no statistic out of date.
    """

    def __init__(self, documents: list[str], pipeline: str = ENGLISH) -> None:
        self._pipeline = pipeline
        self._columns: dict[str, int] = {}  # of each stem
        self._counts = sparse.csc_array((0, 0), dtype=np.float32)
        self._lengths = np.zeros(0, np.float32)
        self.add(documents)

    def add(self, documents: list[str]) -> None:
        texts, stems = self._stemmed(documents)
        columns = np.array([self._columns.setdefault(stem, len(self._columns)) for stem in stems], int)
        cells = np.ones(len(texts.ids), np.float32), (texts.owners(), columns[texts.ids])
        self._counts.resize(len(self._lengths), len(self._columns))
        self._counts = sparse.vstack([self._counts, sparse.csc_array(cells, (len(texts), len(self._columns)))], "csc")
        self._lengths = np.append(self._lengths, np.diff(texts.bounds))

    def scores(self, queries: list[str]) -> np.ndarray:
        """A row for each query and a column for each document. It is 0 where they share no stem."""
        texts, stems = self._stemmed(queries)
        columns = np.array([self._columns.get(stem, -1) for stem in stems], int)[texts.ids]
        scores = np.zeros((len(texts), len(self._lengths)), np.float32)
        mean_length = self._lengths.mean()
        for row, asked in enumerate(np.split(columns, texts.bounds[1:-1])):
            counts = self._counts[:, asked[asked >= 0]]
            counts.data /= counts.data + _K1 * (1 - _B + _B * self._lengths[counts.indices] / mean_length)
            scores[row] = counts @ np.log((len(self._lengths) + 1) / (np.diff(counts.indptr) + 0.5))
        return scores

    def _stemmed(self, sentences: list[str]) -> tuple[Texts, list[str]]:
        """With the stem of each distinct word. Where Snowball has no stemmer for the language, words stay whole."""
        from nltk.stem import SnowballStemmer

        texts = Texts(sentences, self._pipeline)
        words = list(map(lower_for(self._pipeline), texts.types))
        stop_words = tokenizer(self._pipeline).Defaults.stop_words
        texts.leave_out(np.array([word in stop_words for word in words], bool)[texts.ids])
        name = _STEMMERS.get(language(self._pipeline))
        # A new stemmer for each word, since the Arabic one keeps state from the last.
        return texts, [SnowballStemmer(name).stem(word) for word in words] if name else words


def _wording(text: str) -> bytes:
    """Its words in lower case, each after a space."""
    return " ".join(["", *WORD.findall(normalise(text).casefold())]).encode()


class Wordings:
    """The wordings of many texts in one string, in which a phrase is found at the speed of memory."""

    def __init__(self) -> None:
        self._string = bytearray()
        self._ends = np.zeros(0, int)

    def add(self, texts: list[list[str]]) -> None:
        """Each text comes in passages. A phrase may run on into the next passage, but not into the next text."""
        new = [_wording(passage) + b" " * (at == len(text)) for text in texts for at, passage in enumerate(text, 1)]
        self._ends = np.append(self._ends, len(self._string) + np.cumsum(list(map(len, new))))
        self._string += b"".join(new)

    def holding(self, phrase: str) -> np.ndarray:
        """The places of the passages that hold it word for word, whatever their capitals and punctuation."""
        wanted = _wording(phrase) + b" "
        places = [-1]
        while wanted.strip() and (place := self._string.find(wanted, places[-1] + 1)) >= 0:
            places.append(place)
        return np.searchsorted(self._ends, places[1:], "right")

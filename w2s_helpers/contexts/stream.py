"""Number the words and contexts that are frequent enough, and stream a corpus as those numbers."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..corpora.corpus import Corpus
from ..corpora.shard import Shard
from ..errors import InputError
from ..progress import progress
from .context import Context


class Vocabulary:
    """The words that occur at least `min_count` times, commonest first."""

    def __init__(self, corpus: Corpus, min_count: int, lowercase: bool) -> None:
        self.corpus, self.min_count = corpus, min_count
        self.spellings, counts = corpus._spellings(lowercase), corpus._counts(lowercase)
        kept = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
        if not len(kept):
            raise InputError(
                f"No word of {corpus.name} reaches min_count={min_count}: the highest count is {counts.max()}."
            )
        self.words: list[str] = self.spellings.names[kept].tolist()
        self.counts = counts[kept]
        self.rows = np.full(len(counts), -1, np.int32)  # of each spelling; -1 for rare words and punctuation
        self.rows[kept] = np.arange(len(kept))

    def __len__(self) -> int:
        return len(self.words)

    def running_text(self, shard: Shard) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the shard's known words, in order, and the sentence that each is in."""
        rows = self.rows[self.spellings.of(shard)][shard.tokens()]
        return rows[rows >= 0], shard.sentence_numbers()[rows >= 0]


class Pairs:
    """The (word, context) pairs of a corpus, less those whose word or context is rarer than `min_count`.

    Pairs are worked out from a shard whenever they are needed, which is quicker than storing them.
    """

    def __init__(self, vocabulary: Vocabulary, context: Context) -> None:
        self.vocabulary, self._context = vocabulary, context
        self._suffixes: dict[str, int] = {}
        self.word_counts = np.zeros(len(vocabulary), np.int64)  # in pairs, which is not the same as in text

        def keys() -> Iterable[np.ndarray]:
            for shard in progress("Counting contexts", vocabulary.corpus._shards):
                words, keys = self._keyed(shard)
                self.word_counts += np.bincount(words, minlength=len(vocabulary))
                yield keys

        distinct, counts = _tally(keys())
        kept = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= vocabulary.min_count)]
        if not len(kept):
            raise InputError(
                f"No context in {vocabulary.corpus.name} reaches min_count={vocabulary.min_count}:"
                f" the highest count is {counts.max(initial=0)}."
            )
        self._keys, self.context_counts = pd.Index(distinct[kept]), counts[kept]
        self._keys.get_indexer(distinct[:1])  # pandas builds its hash table on first use, not thread-safely

    def of(self, shard: Shard) -> tuple[np.ndarray, np.ndarray]:
        """The shard's pairs, as rows of words and rows of contexts."""
        words, keys = self._keyed(shard)
        contexts = self._keys.get_indexer(keys).astype(np.int32)
        return words[contexts >= 0], contexts[contexts >= 0]

    def context_names(self) -> list[str]:
        suffixes, fillers = np.divmod(self._keys.to_numpy(), 1 << 32)
        return (self.vocabulary.spellings.names[fillers] + np.array(list(self._suffixes), object)[suffixes]).tolist()

    def _keyed(self, shard: Shard) -> tuple[np.ndarray, np.ndarray]:
        """A context's key holds its relation in the high bits and its filler in the low ones."""
        links, spellings = self._context.links(shard), self.vocabulary.spellings.of(shard)
        rows = self.vocabulary.rows[spellings]
        words = rows[shard.tokens()[links.positions]]
        keep = (words >= 0) & ((rows[links.fillers] >= 0) | self._context.foreign)
        suffixes = np.array([self._suffixes.setdefault(name, len(self._suffixes)) for name in links.suffixes], int)
        return words[keep], suffixes[links.relations[keep]] << 32 | spellings[links.fillers[keep]]


def _tally(batches: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with counts over many arrays, in memory that grows only with the distinct values."""
    tallies = [(np.empty(0, np.int64), np.empty(0, np.int64))]

    def merged() -> tuple[np.ndarray, np.ndarray]:
        values, counts = (np.concatenate(column) for column in zip(*tallies, strict=True))
        order = np.argsort(values, kind="stable")  # merges the sorted runs
        values, counts = values[order], counts[order]
        starts = np.flatnonzero(np.diff(values, prepend=-1))
        return values[starts], np.add.reduceat(counts, starts)

    for batch in batches:
        tallies.append(np.unique(batch, return_counts=True))
        if 2 * sum(len(values) for values, _ in tallies[1:]) > len(tallies[0][0]):
            tallies = [merged()]
    return merged()


def keep_rates(counts: np.ndarray, sample: float) -> np.ndarray:
    """word2vec's subsampling: the chance that an occurrence of each word is kept."""
    if not sample:
        return np.ones(len(counts), np.float32)
    ratio = sample * counts.sum() / np.maximum(counts, 1)
    return np.minimum(1, np.sqrt(ratio) + ratio).astype(np.float32)

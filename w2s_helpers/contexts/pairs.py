"""A corpus as (word, context) pairs: numbered for the methods, and as text to look at."""

import functools
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from ..corpora.corpus import Corpus, Spellings
from ..corpora.load import load_corpus
from ..corpora.shard import Shard, numbered
from ..corpora.tokens import is_word
from ..machine.errors import InputError
from ..machine.jobs import progress
from .context import ContextLike, PreparedContext, SpelledLinks, as_context, prepare_context

_NO_FILLER = (1 << 32) - 1
_MOST_PAIRS_KEPT = 12_000_000  # about 150 MB


class Vocabulary:
    """The words that occur at least `min_count` times, commonest first.

    A function may also give words of its own making, such as `bank/NOUN`. Those are counted by their pairs.
    """

    def __init__(self, corpus: Corpus, min_count: int, spellings: Spellings, given: Mapping[str, int] = {}) -> None:
        self.corpus = corpus
        self.min_count = min_count
        self.spellings = spellings
        names = spellings.names
        counts = corpus.counts_under(spellings)
        if made := [word for word in given.keys() - set(names[counts > 0] if given else ()) if is_word(word)]:
            made.sort()
            names, counts = np.append(names, np.array(made, object)), np.append(counts, [given[word] for word in made])
        kept = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
        if not len(kept):
            raise InputError(
                f"No word of {corpus.name} reaches min_count={min_count}: the highest count is {counts.max()}."
            )
        self.words: list[str] = names[kept].tolist()
        self.counts = counts[kept]
        self.rows = np.full(len(counts), -1, np.int32)  # of each spelling; -1 for rare words and punctuation
        self.rows[kept] = np.arange(len(kept))

    @functools.cached_property
    def row_of(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def has_company(self) -> np.ndarray:
        """Which words ever share a sentence with another."""
        found = np.zeros(len(self), bool)
        for shard in self.corpus.shards:
            rows, sentences = self.running_text(shard)
            found[rows[np.bincount(sentences)[sentences] > 1]] = True
            if found.all():
                break
        return found

    def __len__(self) -> int:
        return len(self.words)

    def running_text(self, shard: Shard) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the shard's known words, in order, and the sentence that each is in."""
        rows = self.rows[self.spellings.of(shard)][shard.tokens()]
        return rows[rows >= 0], shard.sentence_numbers()[rows >= 0]


class Pairs:
    """The (word, context) pairs of a corpus, less those whose word or context is rarer than `min_count`.

    Those of the first shards stay in memory. The rest are worked out whenever they are needed, so memory stays flat.
    """

    def __init__(self, vocabulary: Vocabulary, context: PreparedContext) -> None:
        self.vocabulary = vocabulary
        self._context = context
        self._suffixes: dict[str, int] = {}
        self.word_counts = np.zeros(len(vocabulary), np.int64)  # in pairs, which is not the same as in text
        self.is_paired = np.zeros(len(vocabulary), bool)  # with a context that is kept; filled in by `of`
        self._kept: dict[Shard, tuple[np.ndarray, np.ndarray]] = {}

        def keys() -> Iterable[np.ndarray]:
            total = 0
            for shard in progress("Counting contexts", vocabulary.corpus.shards):
                words, keys = self._keyed(shard)
                if (total := total + len(words)) <= _MOST_PAIRS_KEPT:
                    self._kept[shard] = words, keys
                self.word_counts += np.bincount(words, minlength=len(vocabulary))
                yield keys

        distinct, counts = _tally(keys())
        kept = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= vocabulary.min_count)]
        if not len(counts):
            raise InputError(f"The context {context} gives no pairs for the words of {vocabulary.corpus.name}.")
        if not len(kept):
            raise InputError(
                f"No context in {vocabulary.corpus.name} reaches min_count={vocabulary.min_count}:"
                f" the highest count is {counts.max()}."
            )
        self._keys = pd.Index(distinct[kept])
        self.context_counts = counts[kept]
        self._keys.get_indexer(distinct[:1])  # pandas builds its hash table on first use, not thread-safely

    def of(self, shard: Shard) -> tuple[np.ndarray, np.ndarray]:
        """The shard's pairs, as rows of words and rows of contexts."""
        words, keys = self._kept.get(shard) or self._keyed(shard)
        contexts = self._keys.get_indexer(keys).astype(np.int32)
        self.is_paired[words := words[contexts >= 0]] = True
        return words, contexts[contexts >= 0]

    def context_names(self) -> list[str]:
        suffixes, fillers = np.divmod(self._keys.to_numpy(), 1 << 32)
        names = np.append(self.vocabulary.spellings.names, "")
        return (names[fillers.clip(max=len(names) - 1)] + np.array(list(self._suffixes), object)[suffixes]).tolist()

    def _keyed(self, shard: Shard) -> tuple[np.ndarray, np.ndarray]:
        """A context's key holds its relation in the high bits and its filler in the low ones."""
        links = self._context.links(shard)
        if isinstance(links, SpelledLinks):
            words = np.array([self.vocabulary.row_of.get(word, -1) for word in links.words], np.int32)[links.rows[:, 0]]
            return words[words >= 0], self._numbered(links.contexts)[links.rows[words >= 0, 1]] << 32 | _NO_FILLER
        spellings = self.vocabulary.spellings.of(shard)
        rows = self.vocabulary.rows[spellings]
        words = rows[shard.tokens()[links.positions]]
        keep = (words >= 0) & ((rows[links.fillers] >= 0) | self._context.foreign)
        return words[keep], self._numbered(links.suffixes)[links.relations[keep]] << 32 | spellings[links.fillers[keep]]

    def _numbered(self, suffixes: list[str]) -> np.ndarray:
        return numbered(suffixes, self._suffixes).astype(np.int64)


def _tally(batches: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with counts over many arrays, in memory that grows only with the distinct values."""
    tallies = [(np.empty(0, np.int64), np.empty(0, np.int64))]

    def merged() -> tuple[np.ndarray, np.ndarray]:
        values, counts = (np.concatenate(column) for column in zip(*tallies, strict=True))
        order = np.argsort(values, kind="stable")  # merges the sorted runs
        values, counts = values[order], counts[order]
        starts = np.flatnonzero(np.diff(values, prepend=-1))
        return values[starts], np.add.reduceat(counts, starts) if len(starts) else counts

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


def pairs(text: str | Corpus, context: ContextLike, *, pipeline: str | None = None) -> pd.DataFrame:
    """Every (word, context) pair of a sentence or a small corpus, in the order of the words.

    `context` is any that `train` takes. `pipeline` is spaCy's, for a sentence that is not English.
    """
    corpus = load_corpus([text] if isinstance(text, str) else text, pipeline=pipeline)
    spellings = corpus.spellings(lowercase=False)
    prepared, _ = prepare_context(as_context(context), corpus, spellings)
    columns = zip(*(spelled_pairs(shard, prepared, spellings.types(shard)) for shard in corpus.shards), strict=True)
    return pd.DataFrame(dict(zip(["word", "context"], map(np.concatenate, columns), strict=True)))


def spelled_pairs(shard: Shard, context: PreparedContext, types: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A shard's words and their contexts, as strings."""
    links = context.links(shard)
    if isinstance(links, SpelledLinks):
        return np.array(links.words, object)[links.rows[:, 0]], np.array(links.contexts, object)[links.rows[:, 1]]
    order = np.argsort(links.positions, kind="stable")
    contexts = types[links.fillers] + np.array(links.suffixes, object)[links.relations]
    return types[shard.tokens()[links.positions]][order], contexts[order]

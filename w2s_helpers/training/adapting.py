"""Adapt pretrained vectors to a corpus: where training starts, and what becomes of the words that it lacks."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..contexts.pairs import Pairs, Vocabulary
from ..contexts.window import Window
from ..corpora.corpus import Corpus
from ..machine.errors import InputError
from ..vectors.kinds import SubwordVectors
from ..vectors.lookup import derive, is_known, rarity, rows_of, unit
from ..vectors.provenance import phrases_among, provenance, record, word_counts
from .counting import count_pairs

LENGTH = 3  # the longer a vector is, the more evidence it takes to turn it


def starting_point(vectors: KeyedVectors, vocabulary: Vocabulary) -> np.ndarray:
    """A row for each word. A new one starts among its company and not at random, so that all seeds agree."""
    found = rows_of(vectors, vocabulary.words)
    if (found >= 0).sum() < 0.05 * len(found):
        raise InputError(f"The vectors in start know only {(found >= 0).sum():,} of the corpus's {len(found):,} words.")
    rows = unit(np.asarray(vectors.vectors[found], np.float32)) * (found >= 0)[:, None]
    if len(new := np.flatnonzero(found < 0)):
        pairs = Pairs(vocabulary, Window(5))
        near = [vocabulary.row_of[name] for name in pairs.context_names()]
        telling = rows[near] * rarity(vectors, vocabulary.words)[near, None]
        counts = count_pairs(pairs)
        usual = counts.sum(axis=0) @ telling / counts.sum()
        rows[new] = unit(counts[new] @ telling - counts[new].sum(axis=1)[:, None] * usual)
        for row in new:  # a phrase such as national_security also starts near its words
            parts = rows_of(vectors, vocabulary.words[row].split("_"))
            rows[row] += unit(vectors.vectors[parts[parts >= 0]]).sum(axis=0)
    return LENGTH * unit(rows)


def _untrained(adapted: KeyedVectors, pretrained: KeyedVectors) -> np.ndarray:
    """The rows of the pretrained words that the adapted vectors lack, in whatever case they are written."""
    return np.flatnonzero(rows_of(adapted, pretrained.index_to_key) < 0)


def with_other_words(adapted: KeyedVectors, pretrained: KeyedVectors, corpus: Corpus) -> KeyedVectors:
    """Add the pretrained words that were too rare in the corpus to be trained. Their counts are the corpus's."""
    found = rows_of(pretrained, adapted.index_to_key)
    before = LENGTH * unit(pretrained.vectors[found[found >= 0]])
    # Training and centring move all words by a common step. It is taken back, so that both kinds share a space.
    drift = (adapted.vectors[found >= 0] - before).mean(axis=0)
    others = _untrained(adapted, pretrained)
    others = others[is_known(pretrained.vectors)[others]]
    words = [pretrained.index_to_key[row] for row in others]
    matrix = np.vstack([adapted.vectors - drift, LENGTH * unit(pretrained.vectors[others])])
    counts = corpus.counts(provenance(adapted).lowercase).reindex(words, fill_value=0)
    result = derive(adapted, matrix, adapted.index_to_key + words, np.append(word_counts(adapted), counts))
    record(result, phrases=phrases_among(result.index_to_key))
    if isinstance(result, SubwordVectors):
        result.ngram_vectors = result.ngram_vectors - drift
    return result


def note_on_dropped_words(adapted: KeyedVectors, settings: Mapping[str, Any]) -> list[str]:
    """A warning if words of `start` are lost, unless the user has said whether to keep them."""
    pretrained = settings.get("start")
    if pretrained is None or settings.get("keep_words") is not None:
        return []
    dropped = len(_untrained(adapted, pretrained))
    if not dropped:
        return []
    return [
        f"The adapted vectors have only the corpus's {len(adapted):,} words, and lack {dropped:,} of those in start:"
        " keep_words=True keeps them, and keep_words=False drops them without this warning."
    ]

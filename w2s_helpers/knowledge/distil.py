"""Static vectors that imitate a sentence transformer, and need none afterwards."""

import os
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from .. import cache
from ..compose.texts import Texts
from ..corpora.corpus import Corpus
from ..corpora.load import CorpusLike, load_corpus
from ..errors import InputError
from ..vectors.frequency import counts_and_source
from ..vectors.kinds import about, keyed
from ..vectors.lookalikes import LookalikeVectors
from ..vectors.lookup import rarity, row_products, rows_of, subset, unit
from ..vectors.tracks import TEACHER, lineage
from .teacher import Teacher, teacher_files

MOST_WORDS = 150_000  # the commonest
_SENTENCE_LENGTHS = range(4, 21)  # tokens; short sentences tell most about each word for the teacher's time
# Chosen on MEN dev, SimVerb dev, and STS dev and train.
OWN_SHARE, PENALTY, ROUNDS = 1.0, 1.5, 8


def distil(
    vectors: KeyedVectors,
    teacher: str | os.PathLike[str] = "sentence-transformers/all-MiniLM-L6-v2",
    corpus: CorpusLike = "nltk-prose",
    *,
    sentences: int = 100_000,
) -> KeyedVectors:
    """Vectors for the same words, whose sums point where the teacher's vectors of the sentences do.

    `teacher` is a name on Hugging Face or a folder. It reads each word, and up to so many `sentences` of the corpus.
    """
    if sparse.issparse(vectors.vectors):
        raise InputError("Sparse counts are too wide to distil into: train with a reduction or with max_contexts.")
    if sentences < 1:
        raise InputError(f"sentences is how many the teacher reads, at least 1, not {sentences}.")
    files, corpus = teacher_files(teacher), load_corpus(corpus)
    vectors = subset(vectors, slice(MOST_WORDS))
    texts = list(islice(_short_sentences(corpus), sentences))
    if not texts:
        raise InputError(f"{corpus.name} has no sentences of {_SENTENCE_LENGTHS[0]} to {_SENTENCE_LENGTHS[-1]} tokens.")
    of_words, of_texts = (
        _answers(files, asked) for asked in ([word.replace("_", " ") for word in vectors.index_to_key], texts)
    )
    counts, source = counts_and_source(vectors)
    result = keyed(
        vectors.index_to_key,
        imitation(vectors, of_words, Texts(texts, corpus._pipeline), of_texts),
        counts,
        LookalikeVectors,
    )
    result.about = {name: value for name, value in about(vectors).items() if name in ("corpus", "words", "recipe")}
    result.about |= lineage(vectors) | {"counts": source, "track": TEACHER, "teacher": Path(teacher).name}
    result.about["weighted"] = True
    return result


def _short_sentences(corpus: Corpus) -> Iterator[str]:
    """As they were written, and from all over the corpus."""
    seen = set()
    for shard in sorted(corpus._shards, key=lambda shard: shard.key):
        tokens = shard.types()[shard.tokens()] + np.where(shard.array("spaces")[: shard.length], " ", "").astype(object)
        for start, end in pairwise(shard.bounds().tolist()):
            if end - start in _SENTENCE_LENGTHS and (text := "".join(tokens[start:end]).strip()) not in seen:
                seen.add(text)
                yield text


def _answers(files: dict[str, Path], texts: list[str]) -> np.ndarray:
    """Asking the teacher is the slow part, so its answers are kept."""
    key = cache.digest("teacher", {name: cache.file_digest(file) for name, file in files.items()}, texts)

    def build(folder: Path) -> None:
        np.save(folder / "rows.npy", Teacher(files).encode(texts).astype(np.float16))

    return np.load(cache.entry("recordings", key, "a teacher's answers", build) / "rows.npy").astype(np.float32)


def imitation(vectors: KeyedVectors, of_words: np.ndarray, texts: Texts, of_texts: np.ndarray) -> np.ndarray:
    """A word starts between the teacher's vector and our own, and then moves as little as the sentences need."""
    own, common = unit(vectors.vectors), slice(30_000)  # the teacher knows a rare word only by its pieces
    of_words = unit(of_words - of_words[common].mean(axis=0))
    of_texts = unit(of_texts - of_texts.mean(axis=0) * (len(of_texts) > 100))
    left, _, right = np.linalg.svd(own[common].T @ of_words[common], full_matrices=False)
    start = unit(of_words + OWN_SHARE * own @ (left @ right))  # a rotation, which keeps all of our cosines
    weights = rarity(vectors, vectors.index_to_key).astype(np.float32)  # so that even a plain sum passes over "the"

    rows = rows_of(vectors, texts.types)[texts.ids]
    known = rows >= 0
    bags = sparse.csr_array((weights[rows[known]], (texts.owners()[known], rows[known])), (len(texts), len(vectors)))
    sums = bags @ start
    # Only the direction is to change, so each sentence's target is as long as its sum is along it.
    lengths = np.sqrt(row_products(sums, sums)).astype(np.float32).clip(1e-6)
    bags = sparse.diags_array(1 / lengths) @ bags
    return weights[:, None] * (start + _ridge(bags, of_texts - sums / lengths[:, None], PENALTY))


def _ridge(table: sparse.csr_array, targets: np.ndarray, penalty: float) -> np.ndarray:
    """The x that minimises |table x - targets|² + penalty |x|², by conjugate gradients on all columns at once."""
    scales = 1 / (np.asarray(table.multiply(table).sum(axis=0), np.float32)[:, None] + penalty)
    residual, turned = table.T @ targets, table.T.tocsr()
    x, direction = np.zeros_like(residual), scales * residual
    size = np.vdot(residual, direction)
    for _ in range(ROUNDS):
        if size < 1e-12:
            break
        pushed = turned @ (table @ direction) + penalty * direction
        step = size / np.vdot(direction, pushed)
        x += step * direction
        residual -= step * pushed
        size, before = np.vdot(residual, scales * residual), size
        direction = scales * residual + size / before * direction
    return x

"""Static vectors that imitate a sentence transformer, and need none afterwards."""

import os
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from ..compose.known_phrases import phrases_of
from ..compose.texts import Texts
from ..corpora.corpus import Corpus
from ..corpora.load import CorpusLike, load_corpus
from ..corpora.pipelines import language
from ..encoders.transformer import MINILM, Transformer
from ..errors import InputError, warn, whole_number
from ..user_code import brief
from ..vectors.deriving import derive
from ..vectors.kinds import keyed
from ..vectors.lookalikes import LookalikeVectors
from ..vectors.lookup import rarity, row_products, rows_of, subset, unit
from ..vectors.provenance import TEACHER, phrases_among, record
from .finishing import finished
from .student import taught_rows
from .teacher import SHORT_LENGTHS, answers, excerpts, sentences_of, telling_sentences, words_to_teach

MOST_WORDS = 150_000  # the commonest, of given vectors
COMMON_WORDS, RARE_WORDS = 98_304, 32_768  # of a corpus, in whole batches for the teacher
TEXTS_WITH_VECTORS, TEXTS_ALONE = 100_000, 150_000
_MOST_TEXT = 30_000_000  # words; a larger corpus is sampled, since the teacher reads far less of it anyway
_WELL_KNOWN = slice(30_000)  # the teacher knows a rarer word only by its pieces
_FEWEST_TO_CENTRE = 100
# Chosen on MEN dev, SimVerb dev, and STS dev and train.
OWN_SHARE, PENALTY, ROUNDS = 1.0, 1.5, 8


def distil(
    vectors: KeyedVectors | None,
    teacher: str | os.PathLike[str] | Transformer = MINILM,
    corpus: CorpusLike = "nltk-prose",
    *,
    sentences: int | None = None,
) -> KeyedVectors:
    """Word vectors whose sums point where the teacher's vectors of the sentences do.

    They have the words of `vectors`, and start from them. With None, they have up to 131,072 of the corpus's own
    words, and lie in the teacher's space, so all that one multilingual teacher teaches can be compared.
    `teacher` is a name on Hugging Face, a folder, or a transformer from `load_encoder`. It reads each word, and up
    to so many `sentences` of the `corpus`, or excerpts of them: by default 100,000, and with None 150,000. Its answers
    are cached as they come, so an interrupted run goes on.

        german = w2s.load_corpus("my-texts", pipeline="blank:de")
        w2s.distil(None, "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", german)
    """
    if vectors is not None and not isinstance(vectors, KeyedVectors):
        raise InputError(f"distil takes word vectors first, or None for the corpus's own words, not {brief(vectors)}.")
    if vectors is not None and sparse.issparse(vectors.vectors):
        raise InputError("Sparse counts are too wide to distil into: train with a reduction or with max_contexts.")
    if sentences is None:
        sentences = TEXTS_ALONE if vectors is None else TEXTS_WITH_VECTORS
    sentences = whole_number("sentences", sentences)
    if not isinstance(teacher, Transformer):
        teacher = Transformer(teacher)
    corpus = load_corpus(corpus)
    if teacher.language == "en" and (language(corpus._pipeline) != "en" or corpus._has_wrong_parser):
        warn(
            f"The teacher {teacher.name} knows only English, and {corpus.name} is in another language: choose a"
            " multilingual one, such as sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2."
        )
    if corpus._has_wrong_parser:
        warn(f"{corpus.name} does not seem to be English, but is split as English: give load_corpus its pipeline.")
    if vectors is None:
        return _from_corpus(teacher, corpus.sample(_MOST_TEXT), sentences)
    return _from_vectors(subset(vectors, slice(MOST_WORDS)), teacher, corpus, sentences)


def _from_vectors(vectors: KeyedVectors, teacher: Transformer, corpus: Corpus, sentences: int) -> KeyedVectors:
    """A word starts between the teacher's vector and its own."""
    texts = list(islice(_short_sentences(corpus), sentences))
    if not texts:
        raise InputError(f"{corpus.name} has no sentences of {SHORT_LENGTHS[0]} to {SHORT_LENGTHS[-1]} tokens.")
    of_words = answers(teacher, _with_spaces(vectors.index_to_key), "words")
    of_words = unit(of_words - of_words[_WELL_KNOWN].mean(axis=0))
    of_texts = _centred(answers(teacher, texts, "sentences"))
    own = unit(vectors.vectors)
    left, _, right = np.linalg.svd(own[_WELL_KNOWN].T @ of_words[_WELL_KNOWN], full_matrices=False)
    start = unit(of_words + OWN_SHARE * own @ (left @ right))  # a rotation, which keeps all of our cosines
    rows = imitation(vectors, start, Texts(texts, corpus._pipeline), of_texts)
    return derive(vectors, rows, kind=LookalikeVectors, **_facts(teacher))


def _from_corpus(
    teacher: Transformer, corpus: Corpus, sentences: int, is_withheld: Callable[[str], bool] = lambda text: False
) -> KeyedVectors:
    """The teacher's space is never turned to suit the corpus, so all its students share it."""
    words = words_to_teach(corpus, COMMON_WORDS, RARE_WORDS)
    whole = telling_sentences(corpus, sentences // 2)
    parts = excerpts(corpus, words["count"].head(COMMON_WORDS), sentences - len(whole))
    asked = {
        what: [text for text in _with_spaces(texts) if not is_withheld(text)]
        for what, texts in {"sentences": whole, "excerpts": parts}.items()
    }
    start = _centred(answers(teacher, _with_spaces(words["written"].tolist()), "words"))
    by_kind = [answers(teacher, texts, what) for what, texts in asked.items() if texts]
    # Each kind of text has a mean that tells only that it is short or broken off. With few words, it tells the topic.
    targets = np.vstack(list(map(_centred, by_kind)) if len(words) > _FEWEST_TO_CENTRE else by_kind)

    result = keyed(words.index.tolist(), start, words["count"].to_numpy().copy(), LookalikeVectors)
    record(result, corpus=corpus.name, words=corpus.words, pipeline=str(corpus._pipeline), lowercase=True)
    record(result, phrases=phrases_among(result.index_to_key), **_facts(teacher))
    texts = Texts(asked["sentences"] + asked["excerpts"], corpus._pipeline, phrases_of(result))
    smoothing = max(1e-3, 10 / len(words))  # SIF's, but in a small vocabulary every word has a large share
    weights = smoothing / (smoothing + words["count"].to_numpy() / words["count"].sum())
    rows = taught_rows(_bags(result, texts), targets, start, weights.astype(np.float32))
    result.vectors = finished(rows, words["count"], targets, corpus)
    return result


def _bags(vectors: LookalikeVectors, texts: Texts) -> sparse.csr_array:
    """How often each text has each word. An unseen word is shared among its stand-ins, as it will be in use."""
    shares = vectors.stand_ins(texts.types).shares(len(vectors))
    types = sparse.csr_array((np.ones(len(texts.ids)), (texts.owners(), texts.ids)), (len(texts), len(texts.types)))
    return (types @ shares).astype(np.float32)


def _short_sentences(corpus: Corpus) -> Iterator[str]:
    return (text for text, _ in sentences_of(corpus, SHORT_LENGTHS))


def _with_spaces(texts: list[str]) -> list[str]:
    """The teacher does not know phrases such as hot_dog."""
    return [str(text).replace("_", " ") for text in texts]


def _centred(rows: np.ndarray) -> np.ndarray:
    """Less what they all share. The mean of a few rows is no such thing."""
    return unit(rows - rows.mean(axis=0)) if len(rows) > _FEWEST_TO_CENTRE else unit(rows)


def _facts(teacher: Transformer) -> dict[str, Any]:
    """A folder has no revision, so its network's checksum stands for one."""
    origin = teacher._origin()
    return {
        "track": TEACHER,
        "teacher": Path(teacher.name).name,
        "teacher_file": f"{origin['source']}/{origin['file']}",
        "teacher_revision": origin["revision"] or f"sha256:{origin['sha256']}",
        "weighted": True,
    }


def imitation(vectors: KeyedVectors, start: np.ndarray, texts: Texts, of_texts: np.ndarray) -> np.ndarray:
    """A row for each word of `vectors`, which has moved from `start` as little as the teacher's `of_texts` need."""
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
    turned = table.T.tocsr()
    residual = turned @ targets
    x = np.zeros_like(residual)
    direction = scales * residual
    size = np.vdot(residual, direction)
    for _ in range(ROUNDS):
        if size < 1e-12:
            break
        pushed = turned @ (table @ direction) + penalty * direction
        step = size / np.vdot(direction, pushed)
        x += step * direction
        residual -= step * pushed
        before = size
        size = np.vdot(residual, scales * residual)
        direction = scales * residual + size / before * direction
    return x

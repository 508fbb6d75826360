"""Find texts that are alike, exactly, in memory that does not grow with the number of pairs.

Cut long texts into passages, so that a search can find the one that matters.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse
from sklearn.base import clone

from ..composition.baselines import encoded, is_fitted
from ..composition.bm25 import BM25
from ..composition.composer import Composer
from ..composition.encoder_base import SentenceEncoder
from ..composition.texts import as_list
from ..corpora.pipelines import ENGLISH
from ..machine.errors import InputError, brief, warn, whole_number
from ..machine.progress import progress
from ..vectors.kinds import Matrix
from ..vectors.lookup import cosines, is_known, unit

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}[。！？]?|\S+")  # Chinese and Japanese have no spaces
_SENTENCE_END = re.compile(r"""[.!?。！？]["'”’)]*$""")


def passages(text: str, most_words: int) -> Iterator[str]:
    """Stretches of the text as it was written. Each ends with a sentence, if one ends in its second half."""
    words = list(_WORD.finditer(text))
    start = 0
    while start < len(words):
        end = min(start + most_words, len(words))
        if end < len(words):
            candidates = range(end, start + most_words // 2, -1)
            end = next((at for at in candidates if _SENTENCE_END.search(words[at - 1][0][-5:])), end)
        yield text[words[start].start() : words[end - 1].end()]
        start = end


MOST_PAIRS = 5_000_000
EXACT_SHARE = 0.5  # of a sentence encoder's score
_FEEDBACK_TEXTS = 3
_CELLS_AT_ONCE = 30_000_000
_TEXTS_AT_ONCE = 10_000
_CHARACTERS_AT_ONCE = 3_000_000
_MOST_DENSE = 1024  # columns of a sparse table
_FEWEST_SHARED_WORDS, _LEAST_AGREEMENT = 30, 0.2  # by which two tables of word vectors lie in one space


def search(
    encoder: Any,
    queries: str | Iterable[str],
    texts: Iterable[str],
    topn: int = 5,
    *,
    exact: float | None = None,
    passage_words: int | None = None,
) -> pd.DataFrame:
    """The `topn` best of the `texts` for each of the `queries`.

    The columns are query, rank, text, cosine, query_row and text_row. Rows count from 0, in the order given. Of equals,
    the earlier text comes first.

    `encoder` is one from `load_encoder`, a Composer, any text transformer, or word vectors, which get the composition
        "hybrid". If it is not yet fitted, a copy is fitted on the texts. A pair, (for the queries, for the texts),
        searches across languages; its two sides must lie in one space.
    `exact`, from 0 to 1, is the share of the ranking that goes to shared words, by BM25 on stems. The rest goes to the
        cosine with the query and with its first few hits, and the mix is the column `score`. At 0, the cosine with the
        query decides alone. By default it is 0.5 for an encoder from `load_encoder`, or else 0.
    `passage_words` cuts the texts into passages of at most so many words. A text then ranks by its best one, which is
        the column `passage`.

        w2s.search(w2s.load_encoder(), "a sick pet", ["The vet treated our dog.", "Prices fell."], topn=1)
    """
    topn = whole_number("topn", topn)
    if exact is None:
        exact = EXACT_SHARE if isinstance(encoder, SentenceEncoder) else 0
    if not isinstance(exact, Real) or not 0 <= exact <= 1:
        raise InputError(f"exact is a share from 0 to 1, not {brief(exact)}.")
    questions = _as_texts([queries] if isinstance(queries, str) else queries, "queries")
    documents = _as_texts(texts, "texts")
    if len(questions) * min(topn, len(documents)) > MOST_PAIRS:
        raise InputError(f"That would give over {MOST_PAIRS:,} rows: lower topn, or ask fewer queries at a time.")
    pieces, owners = _cut(documents, passage_words)

    for_queries, for_texts = _both_sides(encoder, pieces)
    index = _Rows(for_texts, pieces, "texts" if passage_words is None else "passages")
    asked = _Rows(for_queries, questions, "queries", like=index)
    keywords = None
    if exact and len(index.rows):
        pipeline = for_texts._setup().pipeline if isinstance(for_texts, Composer) else ENGLISH
        keywords = BM25(pieces[index.rows].tolist(), pipeline)

    groups = np.flatnonzero(np.diff(owners[index.rows], prepend=-1))  # where each text's passages begin
    topn = min(topn, len(groups))
    hits = np.zeros((len(asked.rows), topn), np.int64)
    hit_cosines, hit_scores = np.zeros((2, *hits.shape), np.float32)
    for start, block in asked.against(index, "Searching"):
        scores = block
        if keywords:
            shared_words = keywords.scores(questions[asked.rows[start : start + len(block)]].tolist())
            scores = _mixed(block, shared_words, exact, index)
        for row in range(len(block)):
            best = hits[start + row] = _best_of_groups(scores[row], groups, topn)
            hit_cosines[start + row] = block[row, best]
            hit_scores[start + row] = scores[row, best]

    query_rows = asked.rows.repeat(topn)
    piece_rows = index.rows[hits.ravel()]
    found = {
        "query": _column(questions, query_rows),
        "rank": np.tile(np.arange(1, topn + 1), len(asked.rows)),
        "text": _column(documents, owners[piece_rows]),
        "cosine": hit_cosines.ravel().clip(-1, 1),
        "query_row": query_rows,
        "text_row": owners[piece_rows],
    }
    if exact:
        found["score"] = hit_scores.ravel()
    if passage_words is not None:
        found["passage"] = _column(pieces, piece_rows)
    return pd.DataFrame(found)


def duplicates(encoder: Any, texts: Iterable[str], threshold: float = 0.9) -> pd.DataFrame:
    """Every pair of `texts` whose cosine is at least `threshold`, the nearest first.

    The columns are first, second, cosine, first_row and second_row. Rows count from 0. `encoder` is a single one, as in
    `search`. Two texts can be this near and still disagree in one word, so read the pairs before you drop any.

        w2s.duplicates(w2s.load_encoder(), ["The shop is shut.", "It rains.", "The shop is shut!"])
    """
    if not isinstance(threshold, Real) or not 0 < threshold <= 1:
        raise InputError(f"threshold is a cosine above 0 and up to 1, not {brief(threshold)}.")
    documents = _as_texts(texts, "texts")
    too_many = InputError(f"Over {MOST_PAIRS:,} pairs are that alike: drop exact repeats first, or raise threshold.")
    repeats = Counter(text for text in documents if any(map(str.isalnum, text)))
    if sum(math.comb(count, 2) for count in repeats.values()) > MOST_PAIRS:
        raise too_many

    index = _Rows(_ready(encoder, documents), documents, "texts")
    found = [(np.empty(0, int), np.empty(0, int), np.empty(0))]
    room = MOST_PAIRS
    for start, block in index.against(index, "Comparing", only_later=True):
        is_near = block >= threshold - 1e-6  # or rounding would hide identical texts at 1
        is_near[:, : len(block)] &= ~np.tri(len(block), dtype=bool)  # each pair once, and no text with itself
        room -= np.count_nonzero(is_near)
        if room < 0:
            raise too_many
        left, right = np.divmod(np.flatnonzero(is_near), block.shape[1])
        found.append((index.rows[start + left], index.rows[start + right], block[left, right].clip(max=1)))
    first, second, nearness = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(-nearness, kind="stable")
    return pd.DataFrame(
        {
            "first": _column(documents, first[order]),
            "second": _column(documents, second[order]),
            "cosine": nearness[order],
            "first_row": first[order],
            "second_row": second[order],
        }
    )


def _as_texts(texts: Iterable[str], what: str) -> np.ndarray:
    """A missing cell keeps its place, as an empty text."""
    found = ["" if pd.isna(text) is True else text for text in as_list(texts)]
    for row, text in enumerate(found):
        if not isinstance(text, str):
            raise InputError(f"Row {row} of the {what} is {brief(text)}, which is not a text.")
    if not found:
        raise InputError(f"The list of {what} is empty.")
    return np.array(found, object)


def _column(texts: np.ndarray, rows: np.ndarray) -> pd.Series:
    """It refers to the texts. pandas' own type for strings would copy a long one into every row that names it."""
    return pd.Series(texts[rows], dtype=object)


def _cut(texts: np.ndarray, passage_words: int | None) -> tuple[np.ndarray, np.ndarray]:
    """What is to be searched, and the row of the text that each is from."""
    if passage_words is None:
        return texts, np.arange(len(texts))
    most_words = whole_number("passage_words", passage_words)
    cut = [list(passages(text, most_words)) or [""] for text in texts]
    owners = np.repeat(np.arange(len(texts)), list(map(len, cut)))
    return np.array([passage for each in cut for passage in each], object), owners


def _ready(encoder: Any, texts: np.ndarray) -> Any:
    """The encoder itself, or a copy that is fitted on the texts."""
    if isinstance(encoder, KeyedVectors):
        encoder = Composer(encoder, "hybrid")
    if isinstance(encoder, type) or not hasattr(encoder, "transform"):
        raise InputError(
            f"An encoder is one from load_encoder, a Composer or a text transformer, not {brief(encoder)}."
        )
    return encoder if is_fitted(encoder) else clone(encoder).fit(texts.tolist())


def _both_sides(encoder: Any, texts: np.ndarray) -> tuple[Any, Any]:
    """The encoder of the queries, and that of the texts."""
    if not isinstance(encoder, tuple | list):
        ready = _ready(encoder, texts)
        return ready, ready
    if len(encoder) != 2:
        raise InputError(f"Give one encoder, or a pair for the queries and the texts, not {len(encoder)}.")

    sides = []
    for side in encoder:
        if isinstance(side, KeyedVectors):
            side = Composer(side, "sif")
        # What a Composer learned from one side's texts would turn that side's space away from the other's.
        sides.append(_ready(side, texts[:0] if isinstance(side, Composer) else texts))
    for_queries, for_texts = sides
    widths = [encoded(side, ["1"]).shape[1] for side in sides]  # a digit, since any letter is foreign to some
    if widths[0] != widths[1]:
        raise InputError(f"The two encoders must lie in one space, but have {widths[0]} and {widths[1]} dimensions.")
    if isinstance(for_queries, Composer) and isinstance(for_texts, Composer):
        _warn_of_two_spaces(for_queries.vectors, for_texts.vectors)
    return for_queries, for_texts


def _warn_of_two_spaces(first: KeyedVectors, second: KeyedVectors) -> None:
    """Any two languages share names and numbers. In one space, their vectors of those agree."""
    shared = [word for word in first.index_to_key[:20_000] if word in second.key_to_index]
    if len(shared) >= _FEWEST_SHARED_WORDS and first.vector_size == second.vector_size:
        rows = [side.vectors[[side.key_to_index[word] for word in shared]] for side in (first, second)]
        agreement = np.nan_to_num(cosines(*rows)).mean()
        if agreement < _LEAST_AGREEMENT:
            warn(
                f"The two sides' vectors of the same words have a mean cosine of {agreement:.2f}, so they seem not to"
                " lie in one space: distil both from one teacher, or align them first."
            )


def _mixed(nearness: np.ndarray, shared_words: np.ndarray, exact: float, index: "_Rows") -> np.ndarray:
    """A row of scores for each query. Half of the cosine's share goes to likeness to the first hits."""
    by_words = exact * _scaled(shared_words)
    by_meaning = (1 - exact) * _scaled(nearness)
    if index.full_columns is not None:  # a sparse table, of which the dense part is not the whole
        return by_words + by_meaning
    by_first_hits = (1 - exact) * _scaled(_like_the_best(by_words + by_meaning, index.dense))
    return by_words + (by_meaning + by_first_hits) / 2


def _scaled(scores: np.ndarray) -> np.ndarray:
    """So that for each query the average text has 0, and the best has 1."""
    above_average = scores - scores.mean(axis=1, keepdims=True)
    return above_average / above_average.max(axis=1, keepdims=True).clip(1e-6)


def _like_the_best(scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Rocchio's feedback: each text's cosines with the few best, weighted by their squared scores.

    The cosines are taken from the centre of the unit `rows`, so that what all the texts have in common does not count.
    """
    centre = rows.mean(axis=0)
    lengths = np.sqrt((1 - 2 * (rows @ centre) + centre @ centre).clip(1e-6))
    best = np.array([_best(row, min(_FEEDBACK_TEXTS, len(rows))) for row in scores])
    weights = np.take_along_axis(scores, best, axis=1).clip(0) ** 2 / lengths[best]
    wanted = np.einsum("qb,qbd->qd", weights, rows[best] - centre)
    return (wanted @ rows.T - (wanted @ centre)[:, None]) / lengths


def _best_of_groups(scores: np.ndarray, groups: np.ndarray, topn: int) -> np.ndarray:
    """The place of the best score in each of the `topn` best groups. `groups` says where each begins."""
    if len(groups) == len(scores):
        return _best(scores, topn)
    ends = np.append(groups[1:], len(scores))
    winners = _best(np.maximum.reduceat(scores, groups), topn)
    return np.array([groups[group] + scores[groups[group] : ends[group]].argmax() for group in winners])


def _best(scores: np.ndarray, topn: int) -> np.ndarray:
    """The places of the highest, in order. Only they and their equals are sorted."""
    candidates = np.flatnonzero(scores >= np.partition(scores, -topn)[-topn])
    return candidates[np.argsort(-scores[candidates], kind="stable")[:topn]]


def _batches(texts: np.ndarray) -> Iterator[slice]:
    """Bounded both in their number of texts and in their length."""
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)))
    start = 0
    while start < len(texts):
        fitting = int(np.searchsorted(ends, ends[start] + _CHARACTERS_AT_ONCE, "right"))
        end = min(fitting, start + _TEXTS_AT_ONCE)
        yield slice(start, end)
        start = end


class _Rows:
    """Unit vectors of the texts that have any. A sparse table's fullest columns are dense, where BLAS is quicker.

    `rows` are the places of those texts. Rows that are to be compared with others are parted `like` them.
    """

    def __init__(self, encoder: Any, texts: np.ndarray, what: str, like: "_Rows | None" = None) -> None:
        self.full_columns: np.ndarray | None = like.full_columns if like else None
        rows: list[int] = []
        rest = []
        for batch in _batches(texts):
            block = encoded(encoder, texts[batch].tolist()).astype(np.float32, copy=False)
            if not np.isfinite(block.data if sparse.issparse(block) else block).all():
                raise InputError(f"The encoder gave NaN or infinity for some of the {what}.")
            known = np.flatnonzero(is_known(block))
            full, others = self._parted(unit(block[known]))
            if batch.start == 0:
                dense = np.empty((len(texts), full.shape[1]), np.float32)
            dense[len(rows) : len(rows) + len(known)] = full
            rows += (batch.start + known).tolist()
            rest.append(others)
        self.rows = np.array(rows, int)
        self.dense = dense[: len(rows)]
        self.rest = sparse.vstack(rest, "csr")
        if len(rows) < len(texts):
            lost = np.delete(texts, self.rows)
            warn(f"Left out {len(lost):,} of the {what}, in which the encoder knows no word: {brief(lost.tolist())}.")

    def _parted(self, block: Matrix) -> tuple[np.ndarray, sparse.csr_array]:
        if not sparse.issparse(block):
            return block, sparse.csr_array((len(block), 1), dtype=np.float32)
        if self.full_columns is None:
            filled = np.bincount(block.indices, minlength=block.shape[1])
            how_many = min(_MOST_DENSE, (filled > block.shape[0] / 50).sum())
            self.full_columns = np.argsort(-filled, kind="stable")[:how_many]
        others = block.copy()
        others.data[np.isin(others.indices, self.full_columns)] = 0
        others.eliminate_zeros()
        return block[:, self.full_columns].toarray(), others.copy()  # the copy lets go of the room that the zeros took

    def against(self, other: "_Rows", description: str, only_later: bool = False) -> Iterator[tuple[int, np.ndarray]]:
        """The cosines of a block of these rows with the other's: all of them, or those from the block's start on."""
        if not len(other.rows):
            return
        step = _CELLS_AT_ONCE // len(other.rows) + 1
        columns = other.rest.T.tocsr()
        for start in progress(description, range(0, len(self.rows), step)):
            first = start if only_later else 0
            block = self.dense[start : start + step] @ other.dense[first:].T
            shared = (self.rest[start : start + step] @ columns).tocoo()
            later = shared.col >= first
            block[shared.row[later], shared.col[later] - first] += shared.data[later]
            yield start, block

"""Texts that are encoded once, and then searched, added to and checked for duplicates. Every text is compared."""

import copy
import json
import os
import re
from collections.abc import Iterable
from itertools import combinations_with_replacement
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import HashingVectorizer

from ..composition.base import SentenceEncoder
from ..composition.bm25 import BM25, CODE, WORD, Wordings
from ..composition.composer import Composer, load_composer
from ..composition.encoder import load_encoder
from ..composition.texts import as_list
from ..corpora.pipelines import ENGLISH
from ..evaluation.models import encoded, fitted, is_fitted
from ..machine import cache, saving
from ..machine.errors import InputError, brief, warn, whole_number
from ..machine.jobs import progress
from ..vectors.kinds import Matrix
from ..vectors.lookup import cosines, dense, is_known, unit

FORMAT = 1
MOST_PAIRS = 5_000_000
_LONG_TEXT = 1000  # characters; the longer two texts on one subject are, the nearer are their vectors
_FEEDBACK_TEXTS, _FEEDBACK_DEPTH = 3, 1000
_BLOCK = 4096  # vectors in one array, so that adding copies few
_TEXTS_AT_ONCE = 100_000
_CELLS_AT_ONCE = 30_000_000
_SPACED_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}[。！？]?|\S+")  # Chinese and Japanese have no spaces
_SENTENCE_END = re.compile(r"""[.!?。！？]["'”’)]*$""")


class Index:
    """`texts` are a list, whose rows count from 0, or a Series, whose own index names them.

    `encoder` is one from `load_encoder`, a Composer, any text transformer, or word vectors, which get the composition
    "hybrid". A pair, (for the queries, for the texts), searches across languages; its sides must lie in one space.
    `passage_words` is the default of `search`.
    """

    def __init__(self, encoder: Any, texts: Iterable[str], *, passage_words: int | None = None) -> None:
        if isinstance(encoder, tuple | list):
            self._query_encoder, self.encoder = _in_one_space(encoder)
        else:
            self._query_encoder, self.encoder = None, _as_encoder(encoder, "hybrid")
        self.passage_words = None if passage_words is None else whole_number("passage_words", passage_words)
        self._learns = not is_fitted(self.encoder)
        self._by_length: dict[int | None, _Passages] = {}
        self._encode(_named(texts, "texts"))

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def vectors(self) -> Matrix:
        """A row of length 1 for each text, or of zeros if the encoder knows no word of it."""
        return _stacked(self._passages(None, self.texts).blocks)

    def add(self, texts: Iterable[str]) -> Self:
        """Take in more `texts`, and encode only those. The rows of a list count on from the last.

        An encoder that came unfitted learns from all the texts, so it is fitted again and encodes them all again.
        """
        names = self.texts.index
        next_row = names.max() + 1 if names.dtype.kind == "i" else len(names)
        new = _named(texts, "texts", next_row)
        if len(taken := new.index.intersection(names)):
            raise InputError(f"The index already has rows named {brief(taken.tolist())}: give a list, or other names.")
        if len(new):
            self._encode(pd.concat([self.texts, new]))
        return self

    def search(
        self, queries: Iterable[str], topn: int = 5, *, exact: float | None = None, passage_words: int | None = None
    ) -> pd.DataFrame:
        """The `topn` best texts for one query, or for each of several. Of equals, the earlier text comes first.

        `exact`, from 0 to 1, is the share of the ranking that goes to shared words, by BM25 on stems. The rest goes to
            the cosine with the query and with its first few hits, and the mix is the column `score`. By default it is
            0.5 for an encoder from `load_encoder`, or else 0. In a mix, texts that hold the query word for word come
            first. Unless you give `exact=0`, so do those that hold a code in it, such as an order's number, and those
            that hold a query of which the encoder knows no word.
        `passage_words` cuts the texts into passages of at most so many words. A text then ranks by its best `passage`.
        """
        topn = min(whole_number("topn", topn), len(self))
        finds_codes = exact != 0
        if exact is None:
            exact = 0.5 if isinstance(self.encoder, SentenceEncoder) and not self._query_encoder else 0
        if not isinstance(exact, Real) or not 0 <= exact <= 1:
            raise InputError(f"exact is a share from 0 to 1, not {brief(exact)}.")
        asked = _named([queries] if isinstance(queries, str) else queries, "queries")
        if len(asked) * topn > MOST_PAIRS:
            raise InputError(f"That would give over {MOST_PAIRS:,} rows: lower topn, or ask fewer queries at a time.")
        passages = self._passages(self.passage_words if passage_words is None else passage_words, self.texts)
        vectors = _encoded(self._query_encoder or self.encoder, asked.tolist(), "encode_queries")
        has_vector = is_known(vectors)

        hits = []
        step = _CELLS_AT_ONCE // len(passages.texts) + 1
        for start in progress("Searching", range(0, len(asked), step)):
            batch = asked.iloc[start : start + step].tolist()
            nearness = np.hstack([_products(vectors[start : start + step], block) for block in passages.blocks])
            by_words = passages.bm25.scores(batch) if exact else nearness
            for row, (query, cosine, words) in enumerate(zip(batch, nearness, by_words, strict=True), start):
                scores, phrases = cosine, set(CODE.findall(query) if finds_codes else ())
                if exact:
                    scores = passages.mixed(cosine, words, exact)
                if exact or (finds_codes and not has_vector[row]):
                    phrases.add(query)
                best, scores = passages.best(scores, phrases, topn, has_vector[row])
                hits.append((np.full(len(best), row), np.arange(len(best)) + 1, best, cosine[best], scores))

        query_rows, ranks, best, cosine, scores = map(np.concatenate, zip(*hits, strict=True))
        _warn_of_unknown(np.delete(asked.to_numpy(), query_rows), "queries")
        query, query_row = _columns(asked, query_rows)
        text, text_row = _columns(self.texts, np.searchsorted(passages.starts, best, "right") - 1)
        found = pd.DataFrame({"query": query, "rank": ranks, "text": text, "cosine": cosine.clip(-1, 1)})
        found = found.assign(query_row=query_row, text_row=text_row)
        if exact:
            found["score"] = scores
        if passages.most_words:
            found["passage"] = pd.Series(passages.texts[best], dtype=object)
        return found

    def duplicates(self, threshold: float = 0.9) -> pd.DataFrame:
        """Every pair of texts whose cosine is at least `threshold`, the nearest first.

        Where one has over 1,000 characters, their sets of word pairs must also have a cosine of half the `threshold`.
        Two texts can be this near and still disagree in one word, so read the pairs before you drop any.
        """
        if not isinstance(threshold, Real) or not 0 < threshold <= 1:
            raise InputError(f"threshold is a cosine above 0 and up to 1, not {brief(threshold)}.")
        is_long = self.texts.str.len().to_numpy() > _LONG_TEXT
        found = []
        room = MOST_PAIRS
        tiles = list(combinations_with_replacement(enumerate(self._passages(None, self.texts).blocks), 2))
        for (i, rows), (j, columns) in progress("Comparing", tiles):
            nearness = _products(rows, columns)
            left, right = np.nonzero(nearness >= threshold - 1e-6)  # or rounding would hide identical texts at 1
            first, second = i * _BLOCK + left, j * _BLOCK + right
            is_pair = first < second
            if (doubted := is_pair & (is_long[first] | is_long[second])).any():
                is_pair[doubted] = _shared_wording(self.texts, first[doubted], second[doubted]) >= threshold / 2
            room -= is_pair.sum()
            if room < 0:
                raise InputError(f"Over {MOST_PAIRS:,} pairs are that alike: drop exact repeats, or raise threshold.")
            found.append((first[is_pair], second[is_pair], nearness[left, right][is_pair].clip(max=1)))

        first, second, cosine = map(np.concatenate, zip(*found, strict=True))
        order = np.lexsort([second, first, -cosine])
        first, first_row = _columns(self.texts, first[order])
        second, second_row = _columns(self.texts, second[order])
        pairs = pd.DataFrame({"first": first, "second": second, "cosine": cosine[order]})
        return pairs.assign(first_row=first_row, second_row=second_row)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write to `folder` all that `load_index` needs elsewhere: the texts, their vectors and the encoder."""
        passages = self._passages(self.passage_words, self.texts)
        with saving.writing(folder, "index.json") as draft:
            for name, encoder in {"encoder": self.encoder, "query-encoder": self._query_encoder}.items():
                if hasattr(encoder, "save"):
                    encoder.save(draft / name)
                elif encoder is not None:
                    raise InputError(f"{brief(encoder)} cannot be saved without a pickle: use an encoder or Composer.")
            for number, block in enumerate(passages.blocks):
                write = sparse.save_npz if sparse.issparse(block) else np.save
                write(draft / f"vectors-{number:06}", block)
            rows = {"names": self.texts.index.tolist(), "texts": self.texts.tolist()}
            (draft / "texts.json").write_text(json.dumps(rows, default=str))
            about = {"format": FORMAT, "passage_words": self.passage_words, "learns": self._learns}
            cache.write_json(draft / "index.json", about)

    def _encode(self, texts: pd.Series) -> None:
        """Make these the texts of the index, unless the encoder fails on them."""
        if self._learns:
            self.encoder = clone(self.encoder).fit([part for text in texts for part in cut(text, self.passage_words)])
            self._by_length = {}
        self._passages(self.passage_words, texts)
        self.texts = texts

    def _passages(self, most_words: int | None, texts: pd.Series) -> "_Passages":
        """Those of one length, brought up to date."""
        if most_words not in self._by_length:
            self._by_length[most_words] = _Passages(self.encoder, most_words)
        passages = self._by_length[most_words]
        if new := texts.iloc[len(passages.starts) - 1 :].tolist():
            passages.add(new)
        return passages


def load_index(folder: str | os.PathLike[str]) -> Index:
    """What `Index.save` wrote to `folder`. No text is encoded again."""
    index = object.__new__(Index)
    with saving.reading(folder) as whole:
        try:
            about = json.loads((whole / "index.json").read_bytes())
            if about["format"] > FORMAT:
                raise InputError(f"{folder} was written by a newer release of the workbook.")
            rows = json.loads((whole / "texts.json").read_bytes())
            names = [tuple(name) if isinstance(name, list) else name for name in rows["names"]]
            index.texts = pd.Series(rows["texts"], pd.Index(names), object)
            index.passage_words, index._learns = about["passage_words"], about["learns"]
            index.encoder = _saved_encoder(whole / "encoder")
            has_two = any(whole.glob("query-encoder/*.json"))  # the folder may be left from an earlier index
            index._query_encoder = _saved_encoder(whole / "query-encoder") if has_two else None
            files = sorted(whole.glob("vectors-*"))
            blocks = [np.load(file) if file.suffix == ".npy" else sparse.load_npz(file) for file in files]
            passages = _Passages(index.encoder, index.passage_words)
            passages.add(rows["texts"], blocks)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{folder} is not a saved index, or is damaged: copy the whole folder again.") from error
    index._by_length = {index.passage_words: passages}
    return index


def search(
    encoder: Any,
    queries: Iterable[str],
    texts: Iterable[str],
    topn: int = 5,
    *,
    exact: float | None = None,
    passage_words: int | None = None,
) -> pd.DataFrame:
    """`Index(encoder, texts).search(queries, ...)`, with rows counted from 0. To ask more than once, keep the Index."""
    index = Index(encoder, as_list(texts), passage_words=passage_words)
    return index.search(queries if isinstance(queries, str) else as_list(queries), topn, exact=exact)


def duplicates(encoder: Any, texts: Iterable[str], threshold: float = 0.9) -> pd.DataFrame:
    """`Index(encoder, texts).duplicates(threshold)`, with rows counted from 0."""
    return Index(encoder, as_list(texts)).duplicates(threshold)


def cut(text: str, most_words: int | None) -> list[str]:
    """Passages of the text as it was written. Each ends with a sentence, if one ends in its second half."""
    if most_words is None:
        return [text]
    words = list(_SPACED_WORD.finditer(text))
    passages = []
    start = 0
    while start < len(words):
        end = min(start + whole_number("passage_words", most_words), len(words))
        if end < len(words):
            candidates = range(end, start + most_words // 2, -1)
            end = next((at for at in candidates if _SENTENCE_END.search(words[at - 1][0][-5:])), end)
        passages.append(text[words[start].start() : words[end - 1].end()])
        start = end
    return passages or [""]


class _Passages:
    """The vectors and the words of the texts, cut into passages of `most_words`. Without that, each text is one."""

    def __init__(self, encoder: Any, most_words: int | None) -> None:
        language = getattr(encoder, "language", None) or "en"
        self.encoder, self.most_words = encoder, most_words
        self.texts = np.zeros(0, object)
        self.starts = np.zeros(1, int)  # where each text's passages begin, and where the last one's end
        self.blocks: list[Matrix] = []
        self.has_vector = np.zeros(0, bool)
        self.total: Any = 0  # of the vectors
        self.bm25 = BM25([], ENGLISH if language == "en" else f"blank:{language}")
        self.wordings = Wordings()

    def add(self, texts: list[str], saved: list[Matrix] | None = None) -> None:
        """Nothing changes until all the texts are encoded. `saved` are their vectors, if those are known."""
        by_text = [cut(text, self.most_words) for text in texts]
        passages = np.array([passage for each in by_text for passage in each], object)
        batches = [passages[at : at + _TEXTS_AT_ONCE].tolist() for at in range(0, len(passages), _TEXTS_AT_ONCE)]
        parts = [_encoded(self.encoder, batch, "encode_documents") for batch in batches] if saved is None else saved
        has_vector = np.concatenate(list(map(is_known, parts)))
        _warn_of_unknown(passages[~has_vector], "passages" if self.most_words else "texts")
        while parts:
            rows = parts.pop(0)
            self.total += rows.sum(axis=0, dtype=float)
            rows = _stacked([*self.blocks[-1:], rows])
            self.blocks[-1:] = [rows[at : at + _BLOCK].copy() for at in range(0, rows.shape[0], _BLOCK)]
        for batch in batches:
            self.bm25.add(batch)
        for at in range(0, len(texts), _TEXTS_AT_ONCE):
            self.wordings.add(by_text[at : at + _TEXTS_AT_ONCE])
        self.texts = np.append(self.texts, passages)
        self.has_vector = np.append(self.has_vector, has_vector)
        self.starts = np.append(self.starts, self.starts[-1] + np.cumsum(list(map(len, by_text))))

    def mixed(self, cosine: np.ndarray, by_words: np.ndarray, share: float) -> np.ndarray:
        """One query's scores. Half of the cosine's share goes to Rocchio's feedback: likeness to the first hits."""
        by_words, by_meaning = share * _scaled(by_words), (1 - share) * _scaled(cosine)
        scores = by_words + by_meaning
        if sparse.issparse(self.blocks[0]):
            return scores
        # Only the best are looked at again, which spares a second pass over all the vectors.
        best = _highest(scores, _FEEDBACK_DEPTH)
        rows = np.array([self.blocks[at // _BLOCK][at % _BLOCK] for at in best.tolist()])
        rows -= self.total / len(self.texts)  # so that what all the texts have in common does not count
        rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-3)
        wanted = scores[best[:_FEEDBACK_TEXTS]].clip(0) ** 2 @ rows[:_FEEDBACK_TEXTS]
        likeness = np.zeros_like(scores)
        likeness[best] = rows @ wanted
        return by_words + (by_meaning + (1 - share) * _scaled(likeness)) / 2

    def best(self, scores: np.ndarray, phrases: set[str], topn: int, by_vector: bool) -> tuple[np.ndarray, np.ndarray]:
        """The best passage of each of the best texts, and its score. Each phrase lifts its holders above the rest.

        Only holders can be found if they have no vector, or if the query has none: then `by_vector` is false.
        """
        lift = 1 + np.ptp(scores)
        lifted = np.where(self.has_vector & by_vector, scores, -np.inf)
        for phrase in phrases:
            holders = self.wordings.holding(phrase)
            lifted[holders] = np.maximum(lifted[holders], scores[holders]) + lift
        texts = _highest(np.maximum.reduceat(lifted, self.starts[:-1]) if self.most_words else lifted, topn)
        bounds = zip(self.starts[texts], self.starts[texts + 1], strict=True)
        best = np.array([start + lifted[start:end].argmax() for start, end in bounds], int)
        return best, lifted[best]


def _scaled(scores: np.ndarray) -> np.ndarray:
    """So that the average text has 0, and the best has 1."""
    above_average = scores - scores.mean()
    return above_average / max(above_average.max(), 1e-6)


def _highest(scores: np.ndarray, topn: int) -> np.ndarray:
    """Their places, in order. They are rounded, since equal texts get vectors that differ in the last bit."""
    scores = scores.round(5)
    least = np.partition(scores, -min(topn, len(scores)))[-topn:].min()
    candidates = np.flatnonzero((scores >= least) & (scores > -np.inf))
    return candidates[np.argsort(-scores[candidates], kind="stable")[:topn]]


def _products(first: Matrix, second: Matrix) -> np.ndarray:
    """Of each row with each. A sparse table's fullest columns are made dense, where BLAS is far quicker."""
    if first.shape[1] != second.shape[1]:
        raise InputError(
            f"The encoders must lie in one space, but have {first.shape[1]} and {second.shape[1]} dimensions."
        )
    if not sparse.issparse(first):
        return first @ second.T
    is_full = first.count_nonzero(axis=0) > 10 + first.shape[0] / 50
    rest = first @ sparse.diags_array(~is_full, dtype=np.float32)
    return dense(first[:, is_full]) @ dense(second[:, is_full]).T + dense(second @ rest.T).T


def _shared_wording(texts: pd.Series, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The cosine of the sets of word pairs, for the texts at the places `first` and `second`."""
    hasher = HashingVectorizer(token_pattern=WORD.pattern, ngram_range=(2, 2), binary=True)
    left, rows = pd.factorize(first)
    right, columns = pd.factorize(second)
    sets = [sparse.csr_array(hasher.transform(texts.iloc[places])) for places in (rows, columns)]
    return _products(*sets)[left, right]


def _stacked(blocks: list[Matrix]) -> Matrix:
    return sparse.vstack(blocks, "csr") if sparse.issparse(blocks[0]) else np.vstack(blocks)


def _named(texts: Iterable[str], what: str, first_row: int = 0) -> pd.Series:
    """A missing cell keeps its place, as an empty text. Only texts that follow others may be none at all."""
    found = ["" if pd.isna(text) is True else text for text in as_list(texts)]
    for row, text in enumerate(found):
        if not isinstance(text, str):
            raise InputError(f"Row {row} of the {what} is {brief(text)}, which is not a text.")
    if not found and not first_row:
        raise InputError(f"The list of {what} is empty.")
    names = texts.index if isinstance(texts, pd.Series) else range(first_row, first_row + len(found))
    return pd.Series(found, names, object)


def _columns(texts: pd.Series, rows: np.ndarray) -> tuple[pd.Series, pd.Index]:
    """Those texts and their names. pandas' own type for strings would copy a long one into every row that has it."""
    return texts.iloc[rows].reset_index(drop=True), texts.index[rows].to_flat_index()


def _encoded(encoder: Any, texts: list[str], method: str) -> Matrix:
    """Rows of length 1. A transformer may have one prompt for queries and another for documents."""
    rows = encoded(encoder, texts, method)
    if not np.isfinite(rows.sum()):
        raise InputError("The encoder gave NaN or infinity for some of the texts.")
    return unit(rows.astype(np.float32, copy=False))


def _warn_of_unknown(texts: np.ndarray, what: str) -> None:
    if len(texts):
        warn(f"Left out {len(texts):,} of the {what}, in which the encoder knows no word: {brief(texts.tolist())}.")


def _as_encoder(encoder: Any, composition: str) -> Any:
    if isinstance(encoder, KeyedVectors):
        return Composer(encoder, composition)
    if isinstance(encoder, type) or not hasattr(encoder, "transform"):
        raise InputError(f"An encoder is one from load_encoder, a Composer or a transformer, not {brief(encoder)}.")
    return copy.copy(encoder) if isinstance(encoder, Composer) else encoder  # its owner may fit it again


def _in_one_space(pair: tuple | list) -> list[Any]:
    """The encoder of the queries, and that of the texts."""
    if len(pair) != 2:
        raise InputError(f"Give one encoder, or a pair for the queries and the texts, not {len(pair)}.")
    sides = [_as_encoder(side, "sif") for side in pair]
    if all(isinstance(side, Composer) for side in sides):
        # Any two languages share names and numbers. In one space, their vectors of those agree.
        first, second = (side.vectors for side in sides)
        shared = [word for word in first.index_to_key[:20_000] if word in second.key_to_index]
        is_testable = len(shared) >= 30 and first.vector_size == second.vector_size
        if is_testable and np.nanmean(cosines(first[shared], second[shared])) < 0.2:
            warn("The two sides' vectors seem not to lie in one space: distil both from one teacher, or align them.")
    # What a Composer learned from one side's texts would turn that side's space away from the other's.
    return [fitted(side, []) if isinstance(side, Composer) else side for side in sides]


def _saved_encoder(folder: Path) -> Any:
    if not folder.exists():  # load_encoder would take it for a name to download
        raise FileNotFoundError(folder)
    return load_composer(folder) if (folder / "composer.json").exists() else load_encoder(folder)

"""Find each use of a word in some texts, and give it a vector from the words around it."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from pandas.api.types import is_scalar
from scipy import sparse

from ..corpora.tokens import is_word, lower_for, pieces, sentence_starts, split, tokens_of
from ..machine.errors import InputError, choose, warn, whole_number
from ..reading.prose import without_markup
from ..vectors.loading import load_vectors
from ..vectors.lookup import WINDOW, contributions, dense, is_known, listed_words, nearness, unit
from ..vectors.provenance import provenance

_WIDEST_WINDOW = 100
_WORDS_AT_ONCE = 2_000_000  # of the windows, which keeps memory flat


def uses(
    table: pd.DataFrame | Iterable[str],
    word: str | Iterable[str],
    *,
    vectors: KeyedVectors | None = None,
    window: int = WINDOW,
    pipeline: str | None = None,
) -> pd.DataFrame:
    """A row for each use of a word, in the order of the text, with the columns `row`, `sentence` and `vector`.

    `row` is the table's own index. `vector` sums the words around the use, with less weight for common and for
    distant ones. The word's average use is then taken away and the length set to 1, so the vectors can be clustered as
    they are, but those of two calls cannot be compared. For a stem or several forms, `form` says which was found.

    Args:
        table: A table with a column `text`, as `load_table` gives, or just the texts.
        word: A word or a phrase, in any case; a stem with a star, such as "tax*"; or a list of those.
        vectors: The word vectors to sum. By default `wiki`.
        window: How many words to either side count. It stops at the ends of the sentence.
        pipeline: The spaCy pipeline that splits the texts. By default that of the vectors.
    """
    forms = forms_of(word)
    if isinstance(table, str | bytes | Mapping | Set) or not isinstance(table, Iterable):
        raise InputError(f"Give a table, as load_table does, or a list of texts, not a {type(table).__name__}.")
    if not isinstance(table, pd.DataFrame):
        table = pd.Series(table, dtype=object).to_frame("text")
    rows = complete_rows(table)
    concordance = Concordance(rows["text"].tolist(), vectors, window, pipeline)

    matches = concordance.find(forms)
    found = unit(concordance.company_of_each(matches) @ concordance.contributions)
    has_company = is_known(found)
    if has_company.any():
        found[has_company] = unit(found[has_company] - found[has_company].mean(axis=0))
    if not len(found):
        warn(f"The texts never use {' or '.join(forms)}.")
    elif not has_company.all():
        warn(f"{(~has_company).sum():,} of {len(found):,} uses have no known word beside them, so their vector is 0.")

    result = pd.DataFrame({"row": table.index.to_flat_index()[rows.index[concordance.text_at[matches.places]]]})
    if has_several_forms(forms):
        result["form"] = concordance.spellings(matches)
    result["sentence"] = [concordance.sentence(place, 200) for place in matches.places]
    result["vector"] = pd.Series(list(found), dtype=object)
    return result


def complete_rows(table: pd.DataFrame, **columns: Hashable) -> pd.DataFrame:
    """The texts and these columns, under the keywords' names, less the rows with a gap. The index counts from 0."""
    wanted = {"text": "text"} | {role: name for role, name in columns.items() if name is not None}
    rows = pd.DataFrame({role: column_of(table, name) for role, name in wanted.items()})
    is_blank = rows.astype(object).map(lambda cell: isinstance(cell, str) and not cell.strip())
    rows = rows[~(is_blank | rows.isna()).any(axis=1)]
    if not all(isinstance(text, str) for text in rows["text"]):
        raise InputError("The column text holds something other than text, such as numbers or lists.")
    names = " or the ".join(map(str, wanted.values()))
    if rows.empty:
        raise InputError(f"The table has no row to use: the {names} is always missing.")
    if len(rows) < len(table):
        warn(f"Left out {len(table) - len(rows):,} of {len(table):,} rows, in which the {names} is missing.")
    return rows


def column_of(table: pd.DataFrame, name: Hashable) -> pd.Series:
    """The column that a user names, in any case."""
    if not isinstance(name, Hashable):
        raise InputError(f"Name one column, not a {type(name).__name__}. To use two, join them into one first.")
    if name not in table:
        name = choose("column", str(name).casefold(), {str(each).strip().casefold(): each for each in table})
    column = table[name]
    if isinstance(column, pd.DataFrame):
        raise InputError(f"The table has several columns called {name}: rename all but one.")
    if column.dtype == object and not all(is_scalar(cell) or isinstance(cell, tuple) for cell in column):
        raise InputError(f"The column {name} holds something other than text or numbers, such as lists.")
    return column.reset_index(drop=True)


def forms_of(word: str | Iterable[str]) -> list[str]:
    """A word, a phrase, a starred stem or a list of those, checked and as a list."""
    forms = listed_words(word)
    if not forms:
        raise InputError("A list of forms is empty: name at least one.")
    for part in " ".join(forms).split():
        stem = part.removesuffix("*")
        if "*" in stem or (part != stem and not is_word(stem)):
            raise InputError(f"A star stands at the end of a stem, as in tax*, so {part!r} cannot be looked for.")
    return forms


def has_several_forms(forms: list[str]) -> bool:
    return len(forms) > 1 or "*" in forms[0]


class Matches(NamedTuple):
    """Uses, in the order of the text."""

    places: np.ndarray  # of each one's first word, counting words from the start of the first text
    lengths: np.ndarray  # in words

    @staticmethod
    def of(places: np.ndarray) -> "Matches":
        return Matches(places, np.ones_like(places))

    def only(self, chosen: np.ndarray | slice) -> "Matches":
        return Matches(self.places[chosen], self.lengths[chosen])


class Concordance:
    """The words of some texts, in lower case and without punctuation, and what each adds to a use that it stands near.

    A window ends where its sentence does. If `continues` says that a text carries on the one before it, a sentence
    may run from one into the other. So it makes no difference how a document was cut into rows.
    """

    def __init__(
        self,
        texts: Sequence[str],
        vectors: KeyedVectors | None,
        window: int,
        pipeline: str | None = None,
        continues: np.ndarray | None = None,
    ) -> None:
        from spacy.pipeline import Sentencizer

        self.window = whole_number("window", window)
        if window > _WIDEST_WINDOW:
            raise InputError(f"A window is a whole number from 1 to {_WIDEST_WINDOW}, not {window}.")
        vectors = load_vectors("wiki") if vectors is None else vectors
        if not isinstance(vectors, KeyedVectors):
            raise InputError(f"vectors takes word vectors, as load_vectors gives, not a {type(vectors).__name__}.")
        self._pipeline = pipeline = pipeline or provenance(vectors).pipeline

        cut = [list(pieces(without_markup(text))) for text in texts]
        self._tokens = split(list(chain.from_iterable(cut)), pipeline)
        types, ids = self._tokens.types, self._tokens.ids
        self._token_at = np.flatnonzero(np.array(list(map(is_word, types)), bool)[ids])
        self._sentence_bounds = np.append(sentence_starts(self._tokens), len(ids))

        text_bounds = self._tokens.bounds[np.cumsum([0, *map(len, cut)])]
        self.text_at = np.searchsorted(text_bounds[1:], self._token_at, "right")
        fresh_starts = text_bounds[:-1] if continues is None else text_bounds[:-1][~continues]
        is_stop = pd.Index(types, object).isin(Sentencizer.default_punct_chars)
        stops = np.sort(np.concatenate([fresh_starts, np.flatnonzero(is_stop[ids])]))
        self._sentence_at = np.searchsorted(stops, self._token_at, "right")

        folded, vocabulary = pd.factorize(np.array(list(map(lower_for(pipeline), types)), object))
        self.vocabulary = pd.Index(vocabulary, object)
        self.word_at = folded[ids[self._token_at]]
        self.counts = np.bincount(self.word_at, minlength=len(vocabulary))
        self._by_word = np.argsort(self.word_at, kind="stable")
        self._word_ends = np.cumsum(self.counts)

        # Not numbers, nor endings such as 's and n't, nor the single letters of initials and lists.
        self.is_plain = self.vocabulary.str.match(r"(?![a-z]$|n't)[^\W\d_]")
        self.contributions = dense(contributions(vectors, self.vocabulary.tolist()))
        self.directions = unit(self.contributions)
        if self.counts @ is_known(self.contributions) < max(len(self.word_at) / 2, 1):
            raise InputError("The vectors know under half of these texts' words: give vectors for their language.")

    def of_word(self, number: int) -> Matches:
        """The uses of one word of the vocabulary."""
        end = self._word_ends[number]
        return Matches.of(self._by_word[end - self.counts[number] : end])

    def find(self, forms: Sequence[str]) -> Matches:
        """The uses of any of these words, phrases and stems. Of forms that overlap, the first and longest counts."""
        found = [self._phrase(form) for form in forms]
        places = np.concatenate([each.places for each in found])
        lengths = np.concatenate([each.lengths for each in found])
        matches = Matches(places, lengths).only(np.lexsort([-lengths, places]))
        ends = matches.places + matches.lengths
        return matches.only(np.diff(np.maximum.accumulate(ends), prepend=0) > 0)

    def _phrase(self, form: str) -> Matches:
        slots = self._slots(form)
        starts = [self.of_word(number).places for number in slots[0]] if slots else []
        places = np.concatenate([np.empty(0, int), *starts])
        places = places[places + len(slots) <= len(self.word_at)]
        for step, allowed in enumerate(slots[1:], 1):
            in_sentence = self._sentence_at[places + step] == self._sentence_at[places]
            places = places[in_sentence & np.isin(self.word_at[places + step], allowed)]
        return Matches(places, np.full(len(places), len(slots)))

    def _slots(self, form: str) -> list[np.ndarray]:
        """For each word of a phrase, the words of the vocabulary that it stands for."""
        slots = []
        for part in lower_for(self._pipeline)(form).split():
            words = []
            for token in filter(is_word, tokens_of(part.removesuffix("*"), self._pipeline)):
                words += [token] if token in self.vocabulary else token.split("_")
            numbers = self.vocabulary.get_indexer(words)
            slots += [np.array([number] if number >= 0 else [], int) for number in numbers]
            if part.endswith("*"):
                slots[-1] = np.flatnonzero(self.vocabulary.str.startswith(words[-1]))
        return slots

    def company(self, matches: Matches, owners: np.ndarray, count: int) -> sparse.csr_array:
        """A row for each of `count` owners: the words around its uses, counted by their nearness."""
        steps, weights = np.arange(self.window), np.tile(nearness(self.window), 2)
        total = sparse.csr_array((count, len(self.vocabulary)), dtype=np.float32)
        step = _WORDS_AT_ONCE // len(weights)
        for start in range(0, len(owners), step):
            places, lengths = matches.only(slice(start, start + step))
            near = np.hstack([places[:, None] - 1 - steps, (places + lengths)[:, None] + steps])
            inside = (near >= 0) & (near < len(self.word_at))
            inside &= self._sentence_at.take(near, mode="clip") == self._sentence_at[places, None]
            use, side = np.nonzero(inside)
            total += sparse.csr_array((weights[side], (owners[start + use], self.word_at[near[inside]])), total.shape)
        return total

    def company_of_each(self, matches: Matches) -> sparse.csr_array:
        return self.company(matches, np.arange(len(matches.places)), len(matches.places))

    @cached_property
    def a_la_carte(self) -> tuple[np.ndarray, float]:
        """A table that takes a word's company to a vector like the word's own, and half of a mean use's usual length.

        After Khodak et al. (2018). A ridge regression learns it from the common words of these texts.
        """
        table = self.contributions - (self.counts @ self.contributions / self.counts.sum()).astype(np.float32)
        common = np.flatnonzero((self.counts >= 10) & is_known(self.contributions))
        company = self.company(Matches.of(self._by_word), self.word_at[self._by_word], len(self.counts))
        means = company[common] @ table / self.counts[common, None]
        if len(common) >= table.shape[1] / 2:
            weighted = means * np.log1p(self.counts[common, None])
            squares = weighted.T @ means
            ridge = np.trace(squares) / len(squares) / 2 * np.eye(len(squares))
            transform = np.linalg.solve(squares + ridge, weighted.T @ self.directions[common])
            table, means = table @ transform.astype(np.float32), means @ transform
        lengths = np.linalg.norm(means[self.counts[common] >= 50], axis=1)
        return table, float(np.median(lengths)) / 2 if len(lengths) else 1e-12

    def spellings(self, matches: Matches) -> list[str]:
        """Each use as the text has it, but for case and punctuation."""
        words = self.vocabulary.to_numpy()
        return [" ".join(words[self.word_at[place : place + length]]) for place, length in zip(*matches, strict=True)]

    def sentence(self, place: int, reach: int) -> str:
        """The sentence around a place, cut at `reach` tokens to either side."""
        at = self._token_at[place]
        number = np.searchsorted(self._sentence_bounds, at, "right")
        start, end = self._sentence_bounds[number - 1 : number + 1]
        shown = slice(max(start, at - reach), min(end, at + reach))
        tokens = zip(self._tokens.ids[shown].tolist(), self._tokens.spaces[shown].tolist(), strict=True)
        text = "".join(self._tokens.types[token] + (" " if space else "") for token, space in tokens).strip()
        return ("… " if shown.start > start else "") + text + (" …" if shown.stop < end else "")

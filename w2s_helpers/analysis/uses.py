"""A vector for each use of a word, from the words around it.

Find each use of a word in some texts, with the words around it and the sentence that it stands in.

Check the table that `uses` or `contrast` is given, and find its texts, groups, units and strata.
"""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype, is_scalar
from scipy import sparse

from ..corpora.splitting import sentence_starts, split
from ..corpora.tokens import is_word, lower_for, pieces, tokens_of
from ..machine.errors import InputError, choose, warn, whole_number
from ..reading.prose import without_markup
from ..vectors.loading import load_vectors
from ..vectors.lookup import WINDOW, contributions, dense, is_known, listed_words, nearness, rows_of, unit
from ..vectors.provenance import provenance

MOST_GROUPS = 30
MOST_COMBINATIONS = 500  # of a group and a stratum
_MAKE_PERIODS = "make periods of them first, as with table['year'] // 10 * 10"


def as_table(texts: Any) -> pd.DataFrame:
    """A table as it is, or a column or list of texts as a table."""
    if isinstance(texts, pd.DataFrame):
        return texts
    if isinstance(texts, pd.Series):
        return texts.to_frame("text")
    if isinstance(texts, str | bytes | Mapping | Set) or not isinstance(texts, Iterable):
        raise InputError(f"Give a table, as load_table does, or a list of texts, not a {type(texts).__name__}.")
    return pd.Series(list(texts), dtype=object).to_frame("text")


def complete_rows(table: pd.DataFrame, **columns: Hashable) -> pd.DataFrame:
    """The texts and these columns, under the keywords' names, less the rows with a gap. The index is the table's."""
    wanted = {"text": "text"} | {role: name for role, name in columns.items() if name is not None}
    rows = pd.DataFrame({role: _column(table, name) for role, name in wanted.items()})
    is_blank = rows.astype(object).map(lambda cell: isinstance(cell, str) and not cell.strip())
    is_complete = ~(is_blank | rows.isna()).any(axis=1).to_numpy()
    rows = rows[is_complete].set_axis(table.index[is_complete])
    if not all(isinstance(text, str) for text in rows["text"]):
        raise InputError("The column text holds something other than text, such as numbers or lists.")
    if rows.empty:
        raise InputError(f"The table has no row with a {' and a '.join(map(str, wanted.values()))}.")
    if len(rows) < len(table):
        missing = " or the ".join(map(str, wanted.values()))
        warn(f"Left out {len(table) - len(rows):,} of {len(table):,} rows, in which the {missing} is missing.")
    return rows


def _column(table: pd.DataFrame, name: Hashable) -> pd.Series:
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


class GroupedRows:
    """A table's texts, each with the number of its group, of its independent unit and of its stratum."""

    def __init__(self, table: pd.DataFrame, by: Hashable, units_by: Hashable = None, within: Hashable = None) -> None:
        if not isinstance(table, pd.DataFrame):
            raise InputError(
                f"contrast takes a DataFrame with a column text, as load_table gives, not a {type(table).__name__}."
            )
        if by is None:
            raise InputError("by must name the column that holds the groups.")
        rows = complete_rows(table, group=by, unit=units_by, stratum=within)
        self.texts: list[str] = rows["text"].tolist()
        self.labels = rows.index
        self.groups, self.names = _numbered(rows["group"], by)
        self.units = np.arange(len(rows)) if units_by is None else pd.factorize(rows["unit"])[0]
        self.strata = np.zeros(len(rows), int) if within is None else _numbered(rows["stratum"], within)[0]
        self.is_ordered = _is_ordered(rows["group"], self.names)
        self._check(by, units_by, within)
        _mention_empty_groups(_column(table, by), self.names)

    def _check(self, by: Hashable, units_by: Hashable, within: Hashable) -> None:
        count = len(self.names)
        if not 2 <= count <= MOST_GROUPS:
            advice = f": {_MAKE_PERIODS}" if count > MOST_GROUPS else ""
            raise InputError(
                f"The column {by} must have 2 to {MOST_GROUPS} groups with texts, and has {count:,}{advice}."
            )
        if len(set(zip(self.groups, self.units, strict=True))) == count and units_by is not None:
            raise InputError(f"Each {by} has only one {units_by}, so chance cannot be told from a difference.")
        combinations = len(set(zip(self.groups, self.strata, strict=True)))
        if combinations == self.strata.max() + 1:
            raise InputError(f"No {within} has texts of more than one {by}, so it cannot be held fixed.")
        if combinations > MOST_COMBINATIONS:
            raise InputError(
                f"{by} and {within} occur in {combinations:,} combinations, and {MOST_COMBINATIONS} is the most:"
                f" pool the values of {within}, or {_MAKE_PERIODS}."
            )

    def continues(self) -> np.ndarray:
        """Whether each row is of the same unit, group and stratum as the one before it."""
        kinds = np.column_stack([self.units, self.groups, self.strata])
        return np.append(False, (kinds[1:] == kinds[:-1]).all(axis=1))


def _numbered(column: pd.Series, name: Hashable) -> tuple[np.ndarray, list[Any]]:
    """Each row's number, and the values in their order. "Labour" and "labour " are one value."""
    if column.dtype == "category" or is_numeric_dtype(column):
        numbers, values = pd.factorize(column, sort=True)
        return numbers, list(values)
    written = column.astype(str).reset_index(drop=True)
    tidy = written.str.strip().groupby(written.str.strip().str.casefold()).transform("first")
    if merged := written.nunique() - tidy.nunique():
        warn(
            f"{merged:,} of the values of {name} differ from another only in case or spaces, and are counted with it."
            " A categorical column keeps them apart."
        )
    names = sorted(tidy.unique(), key=_natural_order)
    return pd.Index(names).get_indexer(tidy), names


def _natural_order(name: str) -> str:
    """So that wave 2 comes before wave 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)


def _is_ordered(column: pd.Series, names: list[Any]) -> bool:
    """Whether the groups have an order of their own, as periods do, and not just the alphabet's."""
    if is_numeric_dtype(column) or is_datetime64_any_dtype(column):
        return True
    if column.dtype == "category" and column.cat.ordered:
        return True
    return len({re.sub(r"\d+", "0", str(name)) for name in names}) == 1  # 1950s and 1960s, or wave 1 and wave 2


def _mention_empty_groups(column: pd.Series, names: list[Any]) -> None:
    declared = column.cat.categories if column.dtype == "category" else column.dropna().astype(str).unique()
    present = {"", *(str(name).strip().casefold() for name in names)}
    if empty := [str(name) for name in declared if str(name).strip().casefold() not in present]:
        warn(f"These groups have no texts, and are left out: {', '.join(empty[:10])}.")


class Matches(NamedTuple):
    """Uses, in the order of the text."""

    places: np.ndarray  # of each one's first word, counting words from the start of the first text
    lengths: np.ndarray  # in words

    def only(self, chosen: np.ndarray | slice) -> "Matches":
        return Matches(self.places[chosen], self.lengths[chosen])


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


class Concordance:
    """The words of some texts, in lower case and without punctuation.

    A window ends where its sentence does. If `continues` says that a text carries on the one before it, a sentence
    may run from one into the other. So it makes no difference how a document was cut into rows.
    """

    def __init__(self, texts: Sequence[str], pipeline: str, continues: np.ndarray | None = None) -> None:
        self._pipeline = pipeline
        cut = [list(pieces(without_markup(text))) for text in texts]
        self._tokens = split(list(chain.from_iterable(cut)), pipeline)
        types, ids = self._tokens.types, self._tokens.ids
        self._token_at = np.flatnonzero(np.array(list(map(is_word, types)), bool)[ids])
        self._sentence_bounds = np.append(sentence_starts(self._tokens), len(ids))

        text_bounds = self._tokens.bounds[np.cumsum([0, *map(len, cut)])]
        self.text_at = np.searchsorted(text_bounds[1:], self._token_at, "right")
        fresh_starts = text_bounds[:-1] if continues is None else text_bounds[:-1][~continues]
        stops = np.sort(np.concatenate([fresh_starts, np.flatnonzero(_ends_sentence(types)[ids])]))
        self._sentence_at = np.searchsorted(stops, self._token_at, "right")

        folded, vocabulary = pd.factorize(np.array(list(map(lower_for(pipeline), types)), object))
        self.vocabulary = pd.Index(vocabulary, object)
        self.word_at = folded[ids[self._token_at]]
        self.counts = np.bincount(self.word_at, minlength=len(vocabulary))
        self._by_word = np.argsort(self.word_at, kind="stable")
        self._word_ends = np.cumsum(self.counts)

    def of_word(self, number: int) -> Matches:
        """The uses of one word of the vocabulary."""
        end = self._word_ends[number]
        places = self._by_word[end - self.counts[number] : end]
        return Matches(places, np.ones_like(places))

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

    def company(self, matches: Matches, window: int, owners: np.ndarray | None = None) -> sparse.csc_array:
        """The words around each use, counted by their nearness. With `owners`, uses that share a number add up."""
        owners = np.arange(len(matches.places)) if owners is None else owners
        order = np.argsort(owners, kind="stable")
        matches = matches.only(order)
        steps = np.arange(window)
        before = matches.places[:, None] - 1 - steps
        after = (matches.places + matches.lengths)[:, None] + steps
        near = np.hstack([before, after])
        inside = (near >= 0) & (near < len(self.word_at))
        inside &= self._sentence_at.take(near, mode="clip") == self._sentence_at[matches.places, None]
        rows = np.repeat(owners[order], inside.sum(axis=1))  # in order, which spares SciPy a slow sort
        weights = np.broadcast_to(np.tile(nearness(window), 2), near.shape)
        shape = owners.max(initial=-1) + 1, len(self.vocabulary)
        return sparse.csc_array((weights[inside], (rows, self.word_at[near[inside]])), shape)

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
        if shown.start > start:
            text = f"… {text}"
        if shown.stop < end:
            text = f"{text} …"
        return text


def _ends_sentence(tokens: list[str]) -> np.ndarray:
    from spacy.pipeline import Sentencizer

    marks = set(Sentencizer.default_punct_chars)
    return np.array([token in marks for token in tokens], bool)


_WIDEST_WINDOW = 100
_LONGEST_SENTENCE = 200  # tokens to either side of a use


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
    they are, but those of two calls cannot be compared. A use with no known word beside it has a vector of zeros. For
    a stem or several forms, the column `form` says which was found.

    Args:
        table: A table with a column `text`, as `load_table` gives, or just the texts.
        word: A word or a phrase, in any case; a stem with a star, such as "tax*"; or a list of those.
        vectors: The word vectors to sum. By default `wiki`.
        window: How many words to either side count. It stops at the ends of the sentence.
        pipeline: The spaCy pipeline that splits the texts. By default that of the vectors.

    Example:
        >>> found = w2s.uses(["The river banks were muddy.", "No.", "The bank raised its rates."], "bank*")
        >>> found["row"].tolist(), found["form"].tolist(), np.stack(found["vector"]).shape
        ([0, 2], ['banks', 'bank'], (2, 300))
    """
    forms = forms_of(word)
    window = checked_window(window)
    rows = complete_rows(as_table(table))
    vectors = checked_vectors(vectors)
    concordance = Concordance(rows["text"].tolist(), pipeline or provenance(vectors).pipeline)
    require_known_words(concordance, vectors)

    matches = concordance.find(forms)
    company = concordance.company(matches, window)
    near = np.flatnonzero(company.sum(axis=0))
    found = unit(dense(company[:, near] @ contributions(vectors, concordance.vocabulary[near].tolist())))
    has_company = is_known(found)
    if has_company.any():
        found[has_company] = unit(found[has_company] - found[has_company].mean(axis=0))
    if not len(found):
        warn(f"The texts never use {' or '.join(forms)}.")
    elif not has_company.all():
        warn(f"{(~has_company).sum():,} of {len(found):,} uses have no known word beside them, so their vector is 0.")

    result = pd.DataFrame({"row": rows.index.to_flat_index()[concordance.text_at[matches.places]]})
    if has_several_forms(forms):
        result["form"] = concordance.spellings(matches)
    result["sentence"] = [concordance.sentence(place, _LONGEST_SENTENCE) for place in matches.places]
    result["vector"] = pd.Series(list(found), dtype=object)
    return result


def has_several_forms(forms: list[str]) -> bool:
    return len(forms) > 1 or "*" in forms[0]


def checked_window(window: int) -> int:
    if whole_number("window", window) > _WIDEST_WINDOW:
        raise InputError(f"A window is a whole number from 1 to {_WIDEST_WINDOW}, not {window!r}.")
    return int(window)


def checked_vectors(vectors: KeyedVectors | None) -> KeyedVectors:
    if vectors is None:
        return load_vectors("wiki")
    if not isinstance(vectors, KeyedVectors):
        raise InputError(f"vectors takes word vectors, as load_vectors gives, not a {type(vectors).__name__}.")
    return vectors


def require_known_words(concordance: Concordance, vectors: KeyedVectors) -> None:
    known = concordance.counts[rows_of(vectors, concordance.vocabulary.tolist()) >= 0].sum()
    if known == 0 or known < concordance.counts.sum() / 2:
        raise InputError("The vectors know under half of these texts' words: give vectors for their language.")

"""Find each use of a word in some texts, with the words around it and the sentence that it stands in."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..corpora.prose import without_markup
from ..corpora.splitting import sentence_starts, split
from ..corpora.tokens import is_word, lower_for, pieces, tokens_of
from ..errors import InputError
from ..vectors.lookup import listed_words
from ..vectors.surroundings import nearness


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

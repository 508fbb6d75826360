"""Benchmarks that show a model two words, each in a text of its own."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse

from ..corpora.tokens import is_word
from ..vectors.lookup import cosines, embed, is_known, unit
from ..vectors.surroundings import WINDOW, contributions, nearness
from .benchmark import Outcome, Scorable
from .pair_tasks import LabelledPairs, PairTask, RatedPairs

_USE_WEIGHT = 0.5  # beside the word's own vector


@dataclass(frozen=True, eq=False, repr=False)
class InContext(PairTask):
    """`first` and `second` are words. In `first_text` and `second_text`, they stand between <b> and </b>.

    A word in its text is its own vector plus half that of its use. With a `window` of 0, it is the word alone.
    """

    window: int = WINDOW

    def similarities(
        self, model: Scorable, train: pd.DataFrame | None = None, pairs: pd.DataFrame | None = None
    ) -> np.ndarray:
        vectors = self._word_vectors(model)
        pairs = self.items if pairs is None else pairs
        first, second = (unit(embed(vectors, pairs[side].tolist())) for side in ("first", "second"))
        is_covered = is_known(first) & is_known(second)
        if self.window:
            first = first + _USE_WEIGHT * self._uses(vectors, pairs["first_text"])
            second = second + _USE_WEIGHT * self._uses(vectors, pairs["second_text"])
        return np.where(is_covered, cosines(first, second), np.nan)

    def _uses(self, vectors: KeyedVectors, texts: pd.Series) -> np.ndarray:
        company = pd.DataFrame(
            [(row, *each) for row, text in enumerate(texts) for each in self._company(text)],
            columns=["row", "word", "weight"],
        )
        numbers, words = pd.factorize(company["word"])
        counts = sparse.csr_array((company["weight"], (company["row"], numbers)), (len(texts), len(words)))
        return unit(counts @ contributions(vectors, words.tolist()))

    def _company(self, text: str) -> list[tuple[str, float]]:
        """The words around the marked one in its sentence, with their weights. Spaces part all the tokens."""
        before, after = re.split("<b>.*</b>", text)
        left = re.split(r" [.?!] ", before)[-1].split()[::-1]
        right = re.split(r" [.?!] ", after)[0].split()
        weights = nearness(self.window)
        return [each for side in (left, right) for each in zip(filter(is_word, side), weights, strict=False)]

    def words(self) -> list[str]:
        texts = [*self.items["first_text"], *self.items["second_text"]]
        return list(dict.fromkeys(super().words() + [word for text in texts for word, _ in self._company(text)]))


class RatedInContext(InContext, RatedPairs):
    """People rated how alike the two words are, as these texts use them."""


class SameSense(InContext, LabelledPairs):
    """One word in two texts, where it has the same sense (1) or not (0)."""

    def _outcome(self, predicted: np.ndarray) -> Outcome:
        return Outcome(predicted, self.items["gold"].to_numpy(float), pd.factorize(self.items["first"])[0])

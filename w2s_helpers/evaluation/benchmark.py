"""What all kinds of benchmark have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from sklearn.feature_extraction.text import HashingVectorizer

from ..composition.pair_model import PairModel
from ..corpora.pipelines import ENGLISH
from ..machine.display import table_html
from ..machine.errors import InputError
from ..vectors.frequency import zipf_counts
from ..vectors.kinds import keyed

Scorable: TypeAlias = KeyedVectors | PairModel


class Outcome(NamedTuple):
    """A model's answers to every item of a benchmark, for one metric."""

    predicted: np.ndarray  # NaN where the model has no answer
    gold: np.ndarray
    units: np.ndarray | None = None  # items that are not independent share a unit
    members: np.ndarray | None = None  # from `members_of`: the two things, such as words, that make up each item
    luck: float = 0.0  # the variance that the score has beyond that of the items, as from an unstable clustering


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark(ABC):
    """A task with a `name` and a table of `items`. `load_benchmark` makes one."""

    name: str
    items: pd.DataFrame
    # A code such as "de", or two such as "en-de" for a task across languages. None if it is not known.
    language: str | None = field(default=None, kw_only=True)
    from_wordnet: bool = field(default=False, kw_only=True)  # so a model that has seen WordNet has the answers

    @abstractmethod
    def outcomes(self, model: Scorable) -> dict[str, Outcome]:
        """By the name of the metric."""

    @abstractmethod
    def words(self) -> list[str]:
        """The words that a model must know to cover every item."""

    def entrant(self, model: Scorable) -> Scorable:
        """The model as this benchmark scores it."""
        return model

    def baseline_models(self) -> dict[str, Scorable]:
        """The baselines that are scored as any model is, by name."""
        words = self.words()
        letters = HashingVectorizer(analyzer="char_wb", ngram_range=(1, 3), n_features=512).transform(words)
        return {"spelling": keyed(words, letters.toarray(), zipf_counts(len(words)))}

    def baselines(self) -> dict[str, dict[str, Outcome]]:
        """What can be scored with no knowledge of meaning."""
        return {name: self.outcomes(model) for name, model in self.baseline_models().items()}

    def parts(self) -> list[Self]:
        """One benchmark for each part of speech, phrase type or category, named like `simlex999/verbs`."""
        groups = self.items.groupby("part", sort=False) if "part" in self.items else ()
        return [replace(self, name=f"{self.name}/{part}", items=rows.reset_index(drop=True)) for part, rows in groups]

    @property
    def _pipeline(self) -> str:
        """What splits the texts for the baselines."""
        first = (self.language or "en").split("-")[0]
        return ENGLISH if first == "en" else f"blank:{first}"

    def _word_vectors(self, model: Scorable) -> KeyedVectors:
        if not isinstance(model, KeyedVectors):
            raise InputError(f"The benchmark {self.name} scores word vectors, not {type(model).__name__}.")
        return model

    def __repr__(self) -> str:
        return f"Benchmark({self.name!r}, {len(self.items):,} items)"

    def _repr_html_(self) -> str:
        return table_html(self.items.head().rename_axis(columns=f"{self.name}: {len(self.items):,} items"))


def members_of(first: pd.Series, second: pd.Series) -> np.ndarray:
    """A row for each item, with a number for each of its two texts. A text has the same number in every benchmark."""
    return np.column_stack([pd.util.hash_array(side.str.lower().to_numpy(object)) for side in (first, second)])


def distinct(*columns: pd.Series) -> list[str]:
    """Each text of the columns, once."""
    return pd.concat(columns).unique().tolist()

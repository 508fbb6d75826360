"""What all kinds of benchmark have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from sklearn.feature_extraction.text import HashingVectorizer

from ..compose.pair_model import PairModel
from ..display import table_html
from ..errors import InputError
from ..vectors.frequency import zipf_counts
from ..vectors.kinds import keyed

Scorable: TypeAlias = KeyedVectors | PairModel


class Outcome(NamedTuple):
    """A model's answers to every item of a benchmark, for one metric."""

    predicted: np.ndarray  # NaN where the model has no answer
    gold: np.ndarray
    units: np.ndarray | None = None  # items that are not independent share a unit


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark(ABC):
    name: str
    items: pd.DataFrame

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

    def _word_vectors(self, model: Scorable) -> KeyedVectors:
        if not isinstance(model, KeyedVectors):
            raise InputError(f"The benchmark {self.name} scores word vectors, not {type(model).__name__}.")
        return model

    def __repr__(self) -> str:
        return f"Benchmark({self.name!r}, {len(self.items):,} items)"

    def _repr_html_(self) -> str:
        return table_html(self.items.head().rename_axis(columns=f"{self.name}: {len(self.items):,} items"))


def distinct(*columns: pd.Series) -> list[str]:
    return pd.concat(columns).unique().tolist()

"""Benchmarks that give each text a label."""

import numpy as np
from gensim.models import KeyedVectors
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from ..compose.composer import Composer
from ..detectors.encoders import TfIdf, encoded, is_fitted
from ..detectors.features import words_of
from ..errors import InputError
from ..vectors.lookup import unit
from .benchmark import Benchmark, Outcome, Scorable


class LabelledTexts(Benchmark):
    """How well a logistic regression on a model's vectors tells the labels, in five-fold cross-validation."""

    def words(self) -> list[str]:
        return list(dict.fromkeys(word for text in self.items["text"] for word in words_of(text)))

    def outcomes(self, model: Scorable) -> dict[str, Outcome]:
        encoder = Composer(model) if isinstance(model, KeyedVectors) else getattr(model, "transformer", model)
        if not hasattr(encoder, "transform"):
            raise InputError(f"The benchmark {self.name} scores vectors of single texts, not {type(model).__name__}.")
        texts, gold = self.items["text"].tolist(), self.items["gold"].to_numpy(float)
        steps = [FunctionTransformer(unit), LogisticRegression(C=10, max_iter=1000)]
        if is_fitted(encoder):
            texts = encoded(encoder, texts)
        else:
            steps.insert(0, encoder)
        return {"accuracy": Outcome(cross_val_predict(make_pipeline(*steps), texts, gold), gold)}

    def baselines(self) -> dict[str, dict[str, Outcome]]:
        gold = self.items["gold"].to_numpy(float)
        majority = Outcome(np.full(len(gold), self.items["gold"].mode().iloc[0], float), gold)
        return {"majority class": {"accuracy": majority}} | super().baselines()

    def baseline_models(self) -> dict[str, Scorable]:
        return {"tf-idf": TfIdf()}

"""A linear classifier over candidate arguments, trained on first use and kept in the cache."""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.svm import LinearSVC

from ... import cache
from ...corpora import pipelines
from .candidates import FEATURE_SLOTS, Forest, describe
from .propbank import annotated

ROLES = ["none", "A0", "A1", "A2", "A3", "A4"]
ROLES += [f"AM-{kind}" for kind in ("ADV", "CAU", "DIR", "DIS", "EXT", "LOC", "MNR", "MOD", "NEG", "PNC", "TMP")]
_LAST_UNIQUE = ROLES.index("A4")  # a verb has each numbered role once at most


class Labeller(NamedTuple):
    """A linear model that gives each candidate argument of a verb a role, or none."""

    weights: np.ndarray  # feature slots by roles

    def label(self, forest: Forest, verbs: list[int]) -> pd.DataFrame:
        """Rows of (verb, word, role), with the word the head of the argument."""
        verb, word, slots = describe(forest, verbs)
        scores = _one_hot(slots) @ self.weights
        found = pd.DataFrame({"verb": verb, "word": word, "role": scores.argmax(axis=1), "score": scores.max(axis=1)})
        found = found[found["role"] > 0].sort_values("score", ascending=False, kind="stable")
        found = found[~found.duplicated(["verb", "role"]) | (found["role"] > _LAST_UNIQUE)].sort_index()
        return found[["verb", "word"]].assign(role=np.array(ROLES)[found["role"]])


def _one_hot(slots: np.ndarray) -> sparse.csr_array:
    bounds = np.arange(0, slots.size + 1, slots.shape[1], dtype=np.int32)
    return sparse.csr_array((np.ones(slots.size, np.float32), slots.ravel(), bounds), (len(slots), FEATURE_SLOTS))


def fit(forest: Forest, gold: pd.DataFrame) -> Labeller:
    """Learn from parsed sentences, and rows of (verb, word, role) that people marked in them."""
    verb, word, slots = describe(forest, gold["verb"].unique().tolist())
    roles = pd.DataFrame({"verb": verb, "word": word}).merge(gold, "left")["role"]
    targets = pd.Index(ROLES).get_indexer(roles).clip(0)
    machine = LinearSVC(C=0.1, multi_class="crammer_singer", fit_intercept=False, tol=0.01, random_state=0)
    machine.fit(_one_hot(slots), targets)
    weights = np.zeros((FEATURE_SLOTS, len(ROLES)), np.float32)
    weights[:, machine.classes_] = machine.coef_.T
    return Labeller(weights)


def labeller_key() -> str:
    """It changes with the parser, whose trees the labeller learns from."""
    return cache.key("labeller", pipelines.version(pipelines.ENGLISH), revision=0)


def labeller_folder() -> Path:
    """The labeller's entry in the cache. It is trained first if it is not there."""

    def build(folder: Path) -> None:
        np.save(folder / "weights.npy", fit(*annotated()).weights)

    return cache.entry("roles", labeller_key(), "the role labeller", build)


@functools.cache
def trained() -> Labeller:
    """The labeller that has learned from NLTK's sample of PropBank."""
    return Labeller(np.load(labeller_folder() / "weights.npy"))

"""A generated test of word order: is a sentence nearer to its passive than to itself with the roles swapped?"""

import numpy as np
import pandas as pd

from ..detectors.encoders import TfIdf
from .benchmark import Scorable
from .pair_tasks import Choices, fitted

_NAMES = "John Mary Peter Susan David Anna Robert Helen Thomas Laura".split()
_NOUNS = "doctor teacher lawyer farmer soldier judge student driver artist neighbor dog horse".split()
_ADJECTIVES = ["young", "old", "tall", "angry", "quiet", "famous"]
_ENDINGS = ["", " yesterday", " in the garden", " after the meeting"]
_VERBS = {
    **{verb: verb for verb in ["followed", "praised", "helped", "attacked", "warned", "visited", "blamed", "watched"]},
    **{verb: verb for verb in ["laughed at", "shouted at", "looked after", "stared at"]},
    **{"saw": "seen", "chose": "chosen", "forgave": "forgiven", "beat": "beaten"},
}


def role_swaps(questions: int = 600, seed: int = 0) -> pd.DataFrame:
    random, rows = np.random.default_rng(seed), []
    for question in range(questions):
        part = ["names", "nouns", "described nouns"][question % 3]
        doer, undergoer = random.choice(_NAMES if part == "names" else _NOUNS, 2, replace=False)
        if part != "names":
            first, second = random.choice(_ADJECTIVES, 2, replace=False) + " " if part != "nouns" else ("", "")
            doer, undergoer = f"the {first}{doer}", f"the {second}{undergoer}"
        verb, ending = str(random.choice(list(_VERBS))), random.choice(_ENDINGS)
        active, passive, swapped = (
            f"{text[0].upper()}{text[1:]}{ending}."
            for text in (
                f"{doer} {verb} {undergoer}",
                f"{undergoer} was {_VERBS[verb]} by {doer}",
                f"{undergoer} {verb} {doer}",
            )
        )
        rows += [(question, active, passive, 1.0, part), (question, active, swapped, 0.0, part)]
    return pd.DataFrame(rows, columns=["question", "first", "second", "gold", "part"])


class RoleSwaps(Choices):
    def baseline_models(self) -> dict[str, Scorable]:
        """TF-IDF can learn its weights from other generated sentences, and so need not see the test's."""
        return super().baseline_models() | {"tf-idf": fitted(TfIdf(), role_swaps(seed=1))}

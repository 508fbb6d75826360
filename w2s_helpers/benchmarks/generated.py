"""A generated test of word order: is a sentence nearer to its passive than to itself with the roles swapped?"""

import numpy as np
import pandas as pd

from ..compose.composer import Composer
from ..detectors.encoders import Encoder, is_fitted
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
    """Two rows for each question: a sentence beside its passive (gold 1), and beside its reverse (gold 0)."""
    random = np.random.default_rng(seed)
    rows = []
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
    def entrant(self, model: Scorable) -> Scorable:
        """What learns from plain text, as TF-IDF does, learns from other generated sentences and not the test's."""
        if isinstance(model, Encoder) or (isinstance(model, Composer) and not is_fitted(model)):
            return fitted(model, role_swaps(seed=1))
        return model

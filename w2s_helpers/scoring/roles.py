"""How well the role labeller does on PropBank files that it has not seen."""

import pandas as pd

from .. import cache
from ..contexts.roles.labeller import fit, labeller_key
from ..contexts.roles.propbank import annotated
from ..errors import choose


def role_accuracy(split: str = "test") -> pd.DataFrame:
    """Precision, recall and F1 of argument heads, given the verbs, beside the rule that a subject is A0.

    Every fifth file is for testing and the next for development: `split` is "test" or "dev". The labeller trains on
    the other three.

        w2s.tables.role_accuracy("dev")
    """
    choose("split", split, dict.fromkeys(["test", "dev"]))
    key = cache.key("accuracy", labeller_key(), split, revision=0)
    return cache.table(key, "the role labeller", lambda: _measure(split))


def _measure(split: str) -> pd.DataFrame:
    forest, gold = annotated()
    fold = pd.factorize(gold["file"], sort=True)[0] % 5
    held_out = gold[fold == ["test", "dev"].index(split)]
    verbs, wanted = held_out["verb"].unique().tolist(), held_out[held_out["role"] != "V"]
    rule = {"nsubj": "A0", "dobj": "A1"}
    by_rule = [(verb, word, rule.get(forest.labels[word])) for verb in verbs for word in forest.children[verb]]
    systems = {
        "classifier": fit(forest, gold[fold >= 2]).label(forest, verbs),
        "subject is A0, object is A1": pd.DataFrame(by_rule, columns=["verb", "word", "role"]).dropna(),
    }
    groups = {"A0": "A0", "A1": "A1", "A0 and A1": "A[01]", "A2": "A2", "modifiers": "AM-.*"}
    rows = []
    for system, found in systems.items():
        for group, pattern in groups.items():
            said, true = (table[table["role"].str.fullmatch(pattern)] for table in (found, wanted))
            right = len(said.merge(true))
            if len(said):
                scores = right / len(said), right / len(true), 2 * right / (len(said) + len(true))
                rows.append((system, group, *scores, len(true)))
    return pd.DataFrame(rows, columns=["labeller", "roles", "precision", "recall", "f1", "arguments"])

"""How well the role labeller does on PropBank files that it has not seen.

Semantic-role contexts, by the rules of the thesis's section 4.1.3.3.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..corpora.corpus import Corpus
from ..corpora.parsing import parse_key, parse_of
from ..corpora.pipelines import language
from ..corpora.shard import Shard
from ..machine import cache
from ..machine import jobs as parallel
from ..machine.downloads import nltk_corpus
from ..machine.errors import MissingDataError, choose
from .context import Context, Links, both_ways
from .role_labeller import ROLES, Forest, annotated, fit, labeller_folder, labeller_key, trained

_WORDS_PER_ARGUMENT = 2


@dataclass(frozen=True)
class Roles(Context):
    """A verb with the first two words of each of its arguments that are not stop words, by role: `award/A1`.

    It needs English text, parsed by spaCy.

    Example:
        >>> "cat/A1" in set(w2s.pairs("The dog chased the cat.", w2s.Roles())["context"])
        True
    """

    def prepare(self, corpus: Corpus) -> str:
        refusal = f"Roles are read from spaCy's English trees, and {corpus.name} has another kind: use Dependency()."
        if language(corpus.pipeline) != "en":  # known before the slow parse
            raise MissingDataError(refusal)
        missing = [shard for shard in corpus.parse().shards if not cache.find("roles", _key(shard))]
        if any("ROOT" not in parse_of(shard).names for shard in missing):
            raise MissingDataError(refusal)
        if missing:
            labeller_folder()  # trained here, before the workers all ask for it
            parallel.run(_labelled, missing, "Labelling roles")
        return cache.digest([_key(shard) for shard in corpus.shards])

    def links(self, shard: Shard) -> Links:
        rows = np.load(_labelled(shard) / "roles.npy")
        verbs, words, roles = rows[rows[:, 0] < shard.length].T
        return both_ways(shard, verbs, words, roles, ROLES)


def _key(shard: Shard) -> str:
    return cache.key("roles", parse_key(shard), labeller_key())


def _labelled(shard: Shard) -> Path:
    def build(folder: Path) -> None:
        np.save(folder / "roles.npy", label_shard(replace(shard, length=len(shard.array("tokens")))))

    return cache.entry("roles", _key(shard), cache.label_of(shard.folder), build)


def label_shard(shard: Shard) -> np.ndarray:
    """Rows of (verb, word of an argument, role)."""
    types = shard.types(lowercase=True)
    stop_words = {*nltk_corpus("stopwords").words("english"), "'s", "n't"}
    forest = Forest(types[shard.tokens()], parse_of(shard))
    is_content = (np.array([name not in stop_words for name in types])[shard.tokens()] & shard.is_word()).tolist()
    found = trained().label(forest, forest.verbs())
    rows = []
    for verb, head, role in zip(found["verb"].tolist(), found["word"].tolist(), found["role"].tolist(), strict=True):
        words = sorted(word for word in _phrase(forest, head, verb) if is_content[word])
        rows += [(verb, word, ROLES.index(role)) for word in words[:_WORDS_PER_ARGUMENT]]
    return np.array(rows, np.int32).reshape(-1, 3)


def _phrase(forest: Forest, head: int, verb: int) -> Iterator[int]:
    """The words under `head`, less the verb's own clause: in "the dog that barked" the barker is "the dog"."""
    pending = [head]
    while pending:
        yield (word := pending.pop())
        pending += [child for child in forest.children[word] if child != verb]


def role_accuracy(split: str = "test") -> pd.DataFrame:
    """Precision, recall and F1 of argument heads, given the verbs, beside the rule that a subject is A0.

    Every fifth file is for testing and the next for development: `split` is "test" or "dev". The labeller trains on
    the other three.

        w2s.tables.role_accuracy("dev")
    """
    choose("split", split, dict.fromkeys(["test", "dev"]))
    key = cache.key("accuracy", labeller_key(), split)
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

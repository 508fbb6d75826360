"""Semantic-role contexts, by the rules of the thesis's section 4.1.3.3."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ... import cache, parallel
from ...corpora.corpus import Corpus
from ...corpora.parsing import parse_key, parse_of
from ...corpora.pipelines import language
from ...corpora.shard import Shard
from ...downloads import nltk_corpus
from ...errors import MissingDataError
from ..context import Context, Links, both_ways
from .candidates import Forest
from .labeller import ROLES, labeller_folder, labeller_key, trained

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
        if language(corpus._pipeline) != "en":  # known before the slow parse
            raise MissingDataError(refusal)
        missing = [shard for shard in corpus.parse()._shards if not cache.find("roles", _key(shard))]
        if any("ROOT" not in parse_of(shard).names for shard in missing):
            raise MissingDataError(refusal)
        if missing:
            labeller_folder()  # trained here, before the workers all ask for it
            parallel.run(_labelled, missing, "Labelling roles")
        return cache.digest([_key(shard) for shard in corpus._shards])

    def links(self, shard: Shard) -> Links:
        rows = np.load(_labelled(shard) / "roles.npy")
        verbs, words, roles = rows[rows[:, 0] < shard.length].T
        return both_ways(shard, verbs, words, roles, ROLES)


def _key(shard: Shard) -> str:
    return cache.key("roles", parse_key(shard), labeller_key(), revision=0)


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

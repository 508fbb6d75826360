"""What it would take to turn one sentence into another: other words, other roles, a number, a negation.

Every measure is the same whichever sentence comes first.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from scipy.optimize import linear_sum_assignment

from ..corpora.load import parse_texts
from ..corpora.pipelines import ENGLISH
from ..corpora.source import Sentence
from ..corpora.tokens import is_word, tokens_of
from ..vectors.lookup import embed, rarity, unit

_NEGATIONS = set("not n't never no nobody nothing none neither nor nowhere without hardly cannot".split())
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve"
_SMALL += " thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_NUMBERS = {word: str(value) for value, word in enumerate(_SMALL.split())}
_NUMBERS |= {
    word: f"{tens}0" for tens, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2)
}
_NUMBERS |= {
    "hundred": "100",
    "thousand": "1000",
    "million": "1000000",
    "billion": "1000000000",
    "dozen": "12",
    "twice": "2",
}
_HELPERS = {"aux", "auxpass", "det", "case", "cc", "mark", "prep", "agent", "neg", "expl", "punct"}
_ROLES = {"nsubj": "doer", "nsubjpass": "undergoer", "dobj": "undergoer", "attr": "undergoer", "dative": "to"}
_KINDS = ("NNP", "NN", "VB", "JJ")
_SYNONYM, _MATCH = 0.85, 0.35


class Relations(NamedTuple):
    """From WordNet. Each pair of base forms is in alphabetical order."""

    synonyms: set[tuple[str, str]]
    antonyms: set[tuple[str, str]]
    bases: dict[str, str]


class _Reading:
    """A sentence's content words, each with its place in the tree."""

    def __init__(self, sentence: Sentence, bases: dict[str, str]) -> None:
        self.tokens = [_number(token.lower()) or token.lower() for token in sentence.tokens]
        self.places = [
            at
            for at, token in enumerate(self.tokens)
            if is_word(token) and token not in _NEGATIONS and sentence.labels[at] not in _HELPERS
        ]
        self.words = [self.tokens[at] for at in self.places]
        self.bases = [bases.get(word, word) for word in self.words]
        self.kinds = [next((kind for kind in _KINDS if sentence.tags[at].startswith(kind)), "") for at in self.places]
        number_of = {at: number for number, at in enumerate(self.places)}
        self.slots = [
            (role, number_of.get(head, -1)) for role, head in (self._slot(sentence, at) for at in self.places)
        ]
        self.negations = sum(token in _NEGATIONS for token in self.tokens)
        self.numbers = Counter(token for token in self.tokens if token[0].isdigit())
        self.helpers = {
            label: {self.tokens[at] for at, its in enumerate(sentence.labels) if its == label}
            for label in ("prep", "aux", "mark")
        }

    def _slot(self, sentence: Sentence, at: int) -> tuple[str, int]:
        """The same for either voice, and for all the members of a list."""
        while sentence.labels[at] in ("conj", "appos") and sentence.heads[at] != at:
            at = sentence.heads[at]
        label, head = sentence.labels[at], sentence.heads[at]
        if label == "pobj":
            return "doer" if sentence.labels[head] == "agent" else self.tokens[head], sentence.heads[head]
        return _ROLES.get(label, label), head


def _number(token: str) -> str | None:
    return re.sub(r",|\.0+$", "", token) if token[0].isdigit() else _NUMBERS.get(token)


def edit_measures(
    first: Sequence[str], second: Sequence[str], wiki: KeyedVectors, relations: Relations, use_vectors: bool
) -> Iterator[list[float]]:
    """Without `use_vectors`, only the counts of `wiki` are used. No sentence may be empty."""
    texts = list(dict.fromkeys([*first, *second]))
    parsed = parse_texts([tokens_of(text, ENGLISH) for text in texts])
    readings = {text: _Reading(sentence, relations.bases) for text, sentence in zip(texts, parsed, strict=True)}
    words = list(dict.fromkeys(word for reading in readings.values() for word in reading.words))
    row_of, weights = {word: row for row, word in enumerate(words)}, rarity(wiki, words)
    units = (
        unit(embed(wiki, words)) * np.array([use_vectors and not word[0].isdigit() for word in words], bool)[:, None]
    )
    for pair in zip(first, second, strict=True):
        a, b = (readings[text] for text in sorted(pair))
        rows = [np.array([row_of[word] for word in side.words], int) for side in (a, b)]
        yield _measures(a, b, units[rows[0]] @ units[rows[1]].T, weights[rows[0]], weights[rows[1]], relations)


def _measures(
    a: _Reading, b: _Reading, cosines: np.ndarray, of_a: np.ndarray, of_b: np.ndarray, relations: Relations
) -> list[float]:
    same = np.equal.outer(np.array(a.bases, object), np.array(b.bases, object)).astype(bool)
    alike, opposite = np.where(same, 1, cosines.clip(0)), 0
    for i in np.flatnonzero(~same.any(axis=1)):
        for j in np.flatnonzero(~same.any(axis=0)):
            pair = min(a.bases[i], b.bases[j]), max(a.bases[i], b.bases[j])
            if pair in relations.antonyms:
                alike[i, j], opposite = 0, opposite + 1
            elif pair in relations.synonyms:
                alike[i, j] = max(alike[i, j], _SYNONYM)
    # Of two equal matches, the one in the nearer place wins.
    distance = np.abs(np.subtract.outer(np.linspace(0, 1, len(a.words)), np.linspace(0, 1, len(b.words))))
    matched = [
        (i, j)
        for i, j in zip(*linear_sum_assignment(alike - distance / 100, maximize=True), strict=True)
        if alike[i, j] > _MATCH
    ]
    quality = [np.zeros(len(a.words)), np.zeros(len(b.words))]
    for i, j in matched:
        quality[0][i] = quality[1][j] = alike[i, j]
    sides = [_left_over(*side) for side in zip((a, b), quality, (of_a, of_b), strict=True)]
    reworded = [(i, j) for i, j in matched if not same[i, j]]
    only = [(a.numbers - b.numbers).total(), (b.numbers - a.numbers).total()]
    return [
        *np.sort(sides, axis=0).ravel(),
        len(reworded),
        min((alike[pair] for pair in reworded), default=1),
        np.mean([alike[pair] for pair in reworded] or [1]),
        sum(a.kinds[i] == b.kinds[j] == "NNP" for i, j in reworded),
        opposite,
        abs(a.negations - b.negations),
        min(a.negations, b.negations),
        *sorted(only),
        *(
            min(len(a.helpers[label] - b.helpers[label]), len(b.helpers[label] - a.helpers[label]))
            for label in a.helpers
        ),
        *_moved(a, b, matched),
    ]


def _left_over(reading: _Reading, quality: np.ndarray, weights: np.ndarray) -> list[float]:
    """How much of a sentence the other does not say."""
    lost = weights * (1 - quality)
    of_kind = [lost[[kind == wanted for kind in reading.kinds]].sum() for wanted in _KINDS]
    return [lost.sum(), lost.sum() / max(weights.sum(), 1e-6), lost.max(initial=0), (quality == 0).sum(), *of_kind]


def _moved(a: _Reading, b: _Reading, matched: list[tuple[int, int]]) -> list[float]:
    """Among the words that both have: who changed slots, who took each other's, and who changed order."""
    in_a = {j: i for i, j in matched}
    slots = {i: (a.slots[i], (b.slots[j][0], in_a.get(b.slots[j][1], -1))) for i, j in matched}
    changed = [i for i, (before, after) in slots.items() if before != after]
    swaps = [(i, k) for i, k in combinations(changed[:100], 2) if slots[i] == slots[k][::-1]]
    roles = {i: (before[0], after[0]) for i, (before, after) in slots.items()}
    traded = [
        (i, k) for i, k in combinations(changed[:100], 2) if roles[i] == roles[k][::-1] and roles[i][0] != roles[i][1]
    ]
    order = np.array([j for _, j in matched])
    crossings = np.triu(order[:, None] > order).sum() if len(order) else 0
    return [
        len(changed),
        len(changed) / max(len(matched), 1),
        *(sum(a.kinds[i] == kind for i in changed) for kind in _KINDS),
        len(swaps),
        *(sum(a.kinds[i] == kind for i, _ in swaps) for kind in _KINDS),
        len(traded),
        sum(set(pair) == {"doer", "undergoer"} for pair in roles.values()),
        sum(before == after in ("doer", "undergoer") for before, after in roles.values()),
        int(crossings),
        crossings / max(len(order) * (len(order) - 1) / 2, 1),
        int((np.diff(order) < 0).sum()),
    ]

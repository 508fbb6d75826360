"""How two sentences differ, in the 25 numbers that the trees of `Paraphrase` read."""

import functools
import warnings
from collections import Counter
from collections.abc import Iterable
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from ..composition.encoder import BuiltInEncoder
from ..corpora.tokens import is_word
from ..machine.errors import InputWarning
from ..vectors.lookup import cosines, unit
from .simple import shares
from .spelling import LISTS, Tokens
from .words import TENSES, Dictionary, Word

_SYNONYM, _OPPOSITE = 0.55, 0.3  # the least strengths in the dictionary that earn those names


class Difference(NamedTuple):
    """One kind of difference, and the words of each sentence that it is about. Without it, its measures are 0."""

    measures: dict[str, float]
    first: list[str]
    second: list[str]


@functools.lru_cache(maxsize=4)  # a detector and its fitted twin are often asked about the same pairs
def evidence(
    pairs: tuple[tuple[Tokens, Tokens], ...], dictionary: Dictionary, encoder: BuiltInEncoder | None
) -> tuple[pd.DataFrame, dict[str, np.ndarray], list[dict[str, Difference]]]:
    """For each pair: a row of measures; its contrasts, which are one encoded text less another; and its differences."""
    texts = list(dict.fromkeys(chain(*pairs)))
    words = dict(zip(texts, dictionary.read(texts), strict=True))
    row_of = {token: row for row, token in enumerate(dict.fromkeys(chain(*texts)))}
    vectors = np.zeros((len(row_of), 1)) if encoder is None else encoder.word_vectors(list(row_of))
    rows, found = [], []
    for first, second in pairs:
        a, b = (vectors[[row_of[word.text] for word in words[text]]] for text in (first, second))
        found.append(differences(words[first], words[second], dictionary, a @ b.T))
        row = {name: value for each in found[-1].values() for name, value in each.measures.items()}
        row |= {f"shared {n}-grams": shares(first, second, n)[1] for n in (1, 2)}
        rows.append(row | {"length": max(len(first), len(second))})
    table = pd.DataFrame(rows, dtype=float)
    if encoder is None:
        return table, {}, found

    # A shared topic makes any two sentences alike, so the encoder also reads each without the words that both have.
    rests = [[[token for token in a if token not in b and is_word(token)] for a, b in (p, p[::-1])] for p in pairs]
    read = [" ".join(text) for pair, rest in zip(pairs, rests, strict=True) for text in (*pair, *rest)]
    with warnings.catch_warnings(action="ignore", category=InputWarning):  # scraps can look foreign
        meaning, order = map(unit, np.hsplit(np.asarray(encoder.transform(read)), [encoder.meaning_size]))
    for name, its_rows in {"meanings": meaning, "orders": order, "rests": meaning[2:]}.items():
        table[f"cosine of {name}"] = np.nan_to_num(cosines(its_rows[::4], its_rows[1::4]), nan=1)
    gap = meaning[::4] - meaning[1::4]
    gap[abs(gap).max(axis=1) < 1e-4] = 0  # rounding has no direction
    return table, {"wholes": unit(gap), "rests": meaning[2::4] - meaning[3::4]}, found


def _equal(first: Iterable[Any], second: Iterable[Any]) -> np.ndarray:
    """Whether each of the first equals each of the second."""
    numbers: dict[Any, int] = {}
    return np.equal.outer(*([numbers.setdefault(each, len(numbers)) for each in side] for side in (first, second)))


def differences(a: list[Word], b: list[Word], dictionary: Dictionary, cosine: np.ndarray) -> dict[str, Difference]:
    """By names that a reader can follow. Each table here has a row for each of `a`, and a column for each of `b`."""
    same = _equal((word.base for word in a), (word.base for word in b))
    numbers = [Counter(word.base for word in side if word.base[-1].isdigit()) for side in (a, b)]
    negations = [[word.text for word in side if word.text in LISTS["negations"]] for side in (a, b)]
    answered_for = {"be", *chain(*numbers, *negations), *({word.base for word in a} & {word.base for word in b})}
    is_new = [np.array([word.base not in answered_for for word in side], bool) for side in (a, b)]
    new = np.outer(*is_new)
    synonym, opposite, rival = dictionary.relations(a, b) * new
    opposite, rival, cosine = opposite * (opposite > synonym), rival * (rival > synonym), cosine.clip(0) * new
    company = np.sum([_equal(*([word.company[at] for word in side] for side in (a, b))) for at in (0, 1)], axis=0)
    in_place = company + _equal((word.role for word in a), (word.role for word in b))

    # Each word gets a partner: itself, or else a word that is related to it, and best one in the same place.
    fit = 3 * same + np.maximum(synonym, 0.8 * opposite) + 0.4 * cosine + 0.3 * rival + 0.12 * in_place * (new | same)
    apart = abs(np.arange(len(a))[:, None] / max(len(a), 1) - np.arange(len(b)) / max(len(b), 1))
    partners = np.zeros_like(same)
    partners[linear_sum_assignment(fit - 0.05 * apart, maximize=True)] = True
    synonyms, opposites = partners & (synonym > _SYNONYM), partners & (opposite > _OPPOSITE)

    rarity = [np.array([word.rarity for word in side]) for side in (a, b)]
    is_little = [np.array([word.is_little for word in side], bool) for side in (a, b)]
    unsaid = [is_new[at] & ~((synonym > _SYNONYM) | opposites).any(axis=1 - at) for at in (0, 1)]
    little, other = ([unsaid[at] & (is_little[at] == wanted) for at in (0, 1)] for wanted in (True, False))
    likeness = np.maximum(synonym, cosine**2 * (1 - np.maximum(rival, opposite)))
    lost = max((rarity[at] * other[at] * (1 - likeness.max(axis=1 - at, initial=0))).max(initial=0) for at in (0, 1))
    clash = np.maximum(rival, opposite) * (1 + in_place)

    def named(places: Iterable[np.ndarray]) -> list[list[str]]:
        return [np.array([word.text for word in side])[at].tolist() for side, at in zip((a, b), places, strict=True)]

    extra = abs(len(negations[0]) - len(negations[1]))
    reversing = [named(opposites.nonzero())[at] + (negations[at] if extra else []) for at in (0, 1)]
    figures = [list(numbers[at] - numbers[1 - at]) for at in (0, 1)]
    of_synonyms = {"synonyms": (synonyms * synonym * np.minimum.outer(*rarity)).sum()}
    of_reversals = {
        "negations": extra,
        "opposition": (opposites * clash).max(initial=0),
        "reversed": (extra + opposites.sum()) % 2,  # "not" and an opposite cancel out
    }
    of_others = {"least said": lost, "rivalry": clash[np.ix_(*other)].max(initial=0)}
    of_little = {"little words": max(map(sum, little)), "clash": clash[np.ix_(*little)].max(initial=0)}
    return {
        "words of like meaning": Difference(of_synonyms, *named(synonyms.nonzero())),
        "negations and opposites": Difference(of_reversals, *reversing),
        "other words": Difference(of_others, *named(other)),
        "little words": Difference(of_little, *named(little)),
        "numbers": Difference({"numbers": sum(map(bool, figures))}, *figures),
        "time": _time(a, b),
        "roles and order": _roles(a, b, partners & same | synonyms | opposites, company),
    }


def _time(a: list[Word], b: list[Word]) -> Difference:
    """How far apart the nearest tenses of the two are, and whether only one speaks of the future."""
    in_a, in_b = ({word.tense for word in side} - {""} for side in (a, b))
    distance = min((abs(TENSES.index(one) - TENSES.index(other)) for one in in_a for other in in_b), default=0)
    measures = {"tenses": distance, "future": float("future" in in_a ^ in_b)}
    verbs = ([word.verb_phrase for word in side if word.tense and any(measures.values())] for side in (a, b))
    return Difference(measures, *verbs)


def _roles(a: list[Word], b: list[Word], partners: np.ndarray, company: np.ndarray) -> Difference:
    """Among the partners: who changed roles, who took each other's, and who changed order."""
    place_in_a = {b[column].place: a[row].place for row, column in np.argwhere(partners)}
    partnered = set(place_in_a.values())
    has_role = np.array([not word.is_little or word.base in LISTS["persons"] for word in a], bool)
    rows, columns = (partners & has_role[:, None]).nonzero()
    a, b, company = [a[at] for at in rows], [b[at] for at in columns], company[np.ix_(rows, columns)]
    slots = _equal(  # all heads that have no partner count as one
        ((word.role, word.head if word.head in partnered else -1) for word in a),
        ((word.role, place_in_a.get(word.head, -1)) for word in b),
    )
    changed, strayed = ~slots.diagonal(), company.diagonal() < 2
    crossed = np.triu(columns[:, None] > columns)
    listed = crossed & _equal(*[[(word.role, word.head) for word in a]] * 2)  # as in "salt and pepper"
    swapped = np.triu(slots & slots.T & np.outer(changed, changed))
    # This needs little of the parse: each of two words has a neighbour that the other had.
    exchanged = crossed & ~listed & (company * company.T > 0) & np.outer(strayed, strayed)
    counted = {"new roles": changed, "swaps": swapped, "exchanges": exchanged, "crossings": crossed & ~listed}
    counted |= {"crossings in lists": listed, "breaks": np.diff(columns) < 0}
    couples = next((each for each in (swapped, exchanged) if each.any()), crossed)
    moved = ([word.text for word in sorted(compress(side, (couples | couples.T).any(axis=0)))] for side in (a, b))
    return Difference({name: cells.sum() for name, cells in counted.items()}, *moved)

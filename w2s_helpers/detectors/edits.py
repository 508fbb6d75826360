"""What it would take to turn one sentence into another: other words, other roles, a number, a negation.

Each kind of edit gives the trees a fixed number of measures, and names the words that they are about.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np

from .claims import KINDS, Claim, LittleWord, Match, Matching, Word
from .lexicon import FROM_WORDNET, LISTS, WORDS

_SYNONYM, _OPPOSITE = 0.5, 0.25  # the least `sameness` of synonyms, and the least `opposition` of opposites
_RELATIONS = ("sameness", "cosine", "wiki cosine", "listed rival", *FROM_WORDNET)
_FAMILIES = [family for family in WORDS["families"] if family != "sign"]  # signs go with the numbers
_TENSES = ("past", "perfect", "present", "future")
_MOST_MOVED = 100  # words among which swaps are sought


class Edit(NamedTuple):
    """One kind of difference between two sentences."""

    measures: Sequence[float]
    words: list[tuple[str, str]]  # what the first has, and what the second has in its place; either may be ""


def edits(a: Claim, b: Claim, matching: Matching, rarity: Mapping[str, float]) -> dict[str, Edit]:
    """Every kind of edit, by a name that a reader can follow. `rarity` weighs each word."""
    matches = matching.matches
    opposites = [match for match in matches if _is_opposite(match)]
    replaced = [match for match in matches if match.relations and not _is_opposite(match)]
    replaced = [match for match in replaced if "number" not in (match.first.kind, match.second.kind)]
    clashes = _clashes(a, b)
    roles, is_swapped = _roles(a, b, [match for match in matches if _is_about_the_same(match)])
    return {
        "words of like meaning": _synonyms([match for match in replaced if _is_about_the_same(match)], rarity),
        "other words": _other_words(a, b, matching, replaced, opposites, rarity),
        "negations and opposites": _negations(a, b, matches, opposites, clashes, is_swapped),
        "numbers and signs": _numbers(a, b),
        "little words": _little_words(a, b, clashes),
        "forms of a word": _forms(matches),
        "time": _time(a, b, matches),
        "roles and order": roles,
    }


def _is_opposite(match: Match) -> bool:
    return bool(match.relations) and match.relations["opposition"] > max(_OPPOSITE, match.relations["sameness"])


def _is_about_the_same(match: Match) -> bool:
    return not match.relations or match.relations["sameness"] > _SYNONYM or _is_opposite(match)


def _texts(matches: Iterable[Match]) -> list[tuple[str, str]]:
    return [(match.first.text, match.second.text) for match in matches]


def _one_sided(in_a: Iterable[str], in_b: Iterable[str]) -> list[tuple[str, str]]:
    """Words with no partner, all in one row."""
    row = ", ".join(dict.fromkeys(in_a)), ", ".join(dict.fromkeys(in_b))
    return [row] if any(row) else []


def _synonyms(synonyms: list[Match], rarity: Mapping[str, float]) -> Edit:
    weight = sum(rarity[match.first.text] for match in synonyms)
    return Edit([len(synonyms), weight], _texts(synonyms))


def _other_words(
    a: Claim, b: Claim, matching: Matching, replaced: list[Match], opposites: list[Match], rarity: Mapping[str, float]
) -> Edit:
    """How much of each sentence the other does not say, and how the least alike of the partners are related."""
    sides = []
    left_over = []
    for side, (claim, new_words) in enumerate(zip((a, b), matching.new_words, strict=True)):
        opposed = {match[side] for match in opposites}  # `_negations` answers for those
        new_words = {word: best for word, best in new_words.items() if word not in opposed}
        sides.append(_unsaid(claim, new_words, rarity))
        partnered = {match[side] for match in replaced}
        unsaid = [word for word, (sameness, _) in new_words.items() if sameness <= _SYNONYM and word not in partnered]
        left_over.append([word.text for word in unsaid if word.kind != "number"])

    def doubt(match: Match) -> float:
        return (1 - match.relations["sameness"]) * min(rarity[match.first.text], rarity[match.second.text])

    unlike = [match for match in replaced if not _is_about_the_same(match)]
    measures = [*np.sort(sides, axis=0).ravel(), *sorted(map(len, left_over)), len(unlike), sum(map(doubt, replaced))]
    measures.append(sum(match.relations["listed rival"] for match in unlike))
    measures.append(sum(match.first.kind == match.second.kind == "NNP" for match in unlike))
    measures.append(sum(match.first.role == match.second.role for match in unlike))
    measures.append(sum(_in_same_company(a, b, match.first, match.second) == 2 for match in unlike))
    if replaced:
        worst = max(replaced, key=doubt)
        measures += [doubt(worst), *(worst.relations[name] for name in _RELATIONS)]
        measures.append(_in_same_company(a, b, worst.first, worst.second))
        measures.append(KINDS.index(worst.first.kind) if worst.first.kind == worst.second.kind in KINDS else len(KINDS))
    else:
        measures += [0, 1, 1, 1] + [0] * (len(_RELATIONS) - 3) + [-1, -1]
    return Edit(measures, _texts(unlike) + _one_sided(*left_over))


def _unsaid(claim: Claim, new_words: dict[Word, tuple[float, float]], rarity: Mapping[str, float]) -> list[float]:
    """The weight of a sentence's new words, less what the other has in their place: by `sameness`, then by cosine."""
    total = max(sum(rarity[word.text] for word in claim.words), 1e-6)
    lost = [rarity[word.text] * (1 - sameness) for word, (sameness, _) in new_words.items()]
    far = [rarity[word.text] * (1 - max(best)) for word, best in new_words.items()]
    by_kind = [sum(loss for word, loss in zip(new_words, lost, strict=True) if word.kind == kind) for kind in KINDS]
    return [
        *(measure for losses in (lost, far) for measure in (sum(losses), sum(losses) / total, max(losses, default=0))),
        len(new_words),
        *by_kind,
    ]


def _in_same_company(a: Claim, b: Claim, in_a: Word, in_b: Word) -> int:
    """On how many sides two words have the same neighbour."""
    return sum(a.token_at(in_a.place + step) == b.token_at(in_b.place + step) for step in (-1, 1))


def _negations(
    a: Claim,
    b: Claim,
    matches: list[Match],
    opposites: list[Match],
    clashes: list[tuple[LittleWord, LittleWord]],
    is_swapped: bool,
) -> Edit:
    """Two reversals cancel out: "not" and an opposite, or an opposite and a swap, as in "sold to" and "bought from"."""
    negations = abs(len(a.negations) - len(b.negations))
    hidden = [sum(map(_hides_a_negation, claim.bases)) for claim in (a, b)]
    little_opposites = any(first.meaning.opposite == second.meaning.group for first, second in clashes)
    reversals = negations + (len(opposites) or little_opposites) + is_swapped
    moved = sum((match.first.place in a.negated) != (match.second.place in b.negated) for match in matches)
    measures = [
        negations,
        min(len(a.negations), len(b.negations)),
        abs(hidden[0] - hidden[1]),
        (negations + hidden[0] + hidden[1]) % 2,
        moved,
        len(opposites),
        max((match.relations["opposition"] for match in matches if match.relations), default=0),
        little_opposites,
        reversals,
        reversals % 2,
    ]
    words = _texts(opposites)
    if negations or moved:
        words += _one_sided(*([claim.tokens[at] for at in claim.negations] for claim in (a, b)))
    return Edit(measures, words)


def _hides_a_negation(base: str) -> bool:
    return base in LISTS["hidden_negations"] or (base.endswith("less") and base not in ("less", "unless", "bless"))


def _numbers(a: Claim, b: Claim) -> Edit:
    in_a, in_b = (
        Counter(word.base for word in claim.words if word.kind == "number")
        + Counter(word.meaning.group for word in claim.little_words if word.meaning.family == "sign")
        for claim in (a, b)
    )
    only_in_a = in_a - in_b
    only_in_b = in_b - in_a
    return Edit(sorted([only_in_a.total(), only_in_b.total()]), _one_sided(only_in_a, only_in_b))


def _unshared(claim: Claim, other: Claim) -> list[LittleWord]:
    """The little words whose meaning the sentence has more often than the other does, each in its company once."""
    surplus = Counter(word.meaning for word in claim.little_words)
    surplus -= Counter(word.meaning for word in other.little_words)
    theirs = {(word.meaning, word.neighbours) for word in other.little_words}
    found = [word for word in claim.little_words if word.meaning in surplus and word.meaning.family in _FAMILIES]
    return [word for word in dict.fromkeys(found) if (word.meaning, word.neighbours) not in theirs][:_MOST_MOVED]


def _clashes(a: Claim, b: Claim) -> list[tuple[LittleWord, LittleWord]]:
    """Pairs of little words that are of one family, and say different things."""
    pairs = product(_unshared(a, b), _unshared(b, a))
    return [(first, second) for first, second in pairs if first.meaning.family == second.meaning.family]


def _shared_neighbours(first: LittleWord, second: LittleWord) -> int:
    return sum(one == other for one, other in zip(first.neighbours, second.neighbours, strict=True))


def _little_words(a: Claim, b: Claim, clashes: list[tuple[LittleWord, LittleWord]]) -> Edit:
    """A clash counts for more when the two words stand in the same place."""
    in_a = _unshared(a, b)
    in_b = _unshared(b, a)
    strengths = dict.fromkeys(_FAMILIES, 0)
    for first, second in clashes:
        family = first.meaning.family
        strengths[family] = max(strengths[family], 1 + _shared_neighbours(first, second))
    unshared = Counter(word.meaning.family for word in in_a + in_b)
    in_same_place = sum(_shared_neighbours(*pair) == 2 for pair in product(in_a, in_b))
    measures = [*strengths.values(), max(strengths.values()), in_same_place, *(unshared[name] for name in _FAMILIES)]
    measures += sorted([len(in_a), len(in_b)])
    hedges = [sorted(LISTS["hedges"] & {*claim.bases, *claim.tokens}) for claim in (a, b)]
    measures.append(abs(len(hedges[0]) - len(hedges[1])))
    words = [[word.text for word in unshared] for unshared in (in_a, in_b)]
    if measures[-1]:
        words = [[*own, *hedged] for own, hedged in zip(words, hedges, strict=True)]
    return Edit(measures, _one_sided(*words))


def _forms(matches: list[Match]) -> Edit:
    """The same word in another number, as in "dog" and "dogs", or another degree, as in "good" and "better"."""
    changed = [match for match in matches if not match.relations and match.first.text != match.second.text]
    plurals = [match for match in changed if {match.first.tag, match.second.tag} == {"NN", "NNS"}]
    degrees = [match for match in changed if {match.first.tag, match.second.tag} & {"JJR", "JJS", "RBR", "RBS"}]
    return Edit([len(plurals), len(degrees)], _texts(plurals + degrees))


def _time(a: Claim, b: Claim, matches: list[Match]) -> Edit:
    """Which tenses only one sentence has, and how far apart those of the same verb are."""
    in_a, in_b = ({word.tense for word in claim.words} - {""} for claim in (a, b))
    distances = {
        (match.first, match.second): abs(_TENSES.index(match.first.tense) - _TENSES.index(match.second.tense))
        for match in matches
        if match.first.tense and match.second.tense and _is_about_the_same(match)
    }
    are_disjoint = bool(in_a and in_b) and in_a.isdisjoint(in_b)
    measures = [*(tense in in_a ^ in_b for tense in _TENSES), are_disjoint, max(distances.values(), default=-1)]
    words = [(a.verb_phrase(first), b.verb_phrase(second)) for (first, second), far in distances.items() if far]
    if are_disjoint and not words:
        words = _one_sided(*([claim.verb_phrase(word) for word in claim.words if word.tense] for claim in (a, b)))
    return Edit([*map(float, measures)], words)


def _roles(a: Claim, b: Claim, matches: list[Match]) -> tuple[Edit, bool]:
    """Among the words that both have: who changed roles, who took each other's, and who changed order.

    With it comes whether two parties have changed places.
    """
    place_in_a = {match.second.place: match.first.place for match in matches}
    partnered = set(place_in_a.values())

    def slots(match: Match) -> tuple[tuple[str, int], tuple[str, int]]:
        """Its role and its head, in each sentence. All heads that have no partner count as one."""
        head = match.first.head if match.first.head in partnered else -1
        return (match.first.role, head), (match.second.role, place_in_a.get(match.second.head, -1))

    changed = [match for match in matches if slots(match)[0] != slots(match)[1]]
    couples = list(combinations(changed[:_MOST_MOVED], 2))
    swaps = [(one, other) for one, other in couples if slots(one) == slots(other)[::-1]]
    traded = [
        (one, other)
        for one, other in couples
        if one.first.role == other.second.role != one.second.role == other.first.role
    ]
    # These need no parse: each of two words has the neighbours that the other had.
    strays = [match for match in matches if _in_same_company(a, b, match.first, match.second) < 2][:_MOST_MOVED]
    exchanged = [
        (one, other)
        for one, other in combinations(strays, 2)
        if one.second.place > other.second.place
        and _in_same_company(a, b, one.first, other.second)
        and _in_same_company(a, b, other.first, one.second)
    ]
    gave_up_doing = [match for match in changed if match.first.role == "doer" != match.second.role]
    took_up_doing = [match for match in changed if match.second.role == "doer" != match.first.role]
    has_new_doer = bool(gave_up_doing and took_up_doing)

    is_mutual = a.bases == b.bases and not LISTS["mutual"].isdisjoint(a.bases)

    order = np.array([match.second.place for match in matches], int)
    crossings = int(np.triu(order[:, None] > order).sum())
    sides = [match.first.side * match.second.side for match in matches]
    measures = [
        len(changed),
        len(changed) / max(len(matches), 1),
        *(sum(match.first.kind == kind for match in changed) for kind in KINDS),
        len(swaps),
        *(sum(one.first.kind == kind for one, _ in swaps) for kind in KINDS),
        len(traded),
        len(exchanged),
        sum(one in changed or other in changed for one, other in exchanged),
        has_new_doer,
        is_mutual,
        sum({match.first.role, match.second.role} == {"doer", "undergoer"} for match in changed),
        sum(match.first.role == match.second.role in ("doer", "undergoer") for match in matches),
        sum(sides) / max(len(sides), 1),
        crossings,
        crossings / max(len(order) * (len(order) - 1) / 2, 1),
        sum(before > after for before, after in pairwise(order)),
    ]
    movers = [match for couple in (swaps or traded or exchanged)[:3] for match in couple]
    if has_new_doer and not movers:
        movers = gave_up_doing + took_up_doing
    if crossings and not movers:
        movers = [next(iter(sorted(matches, key=lambda match: match.second.place - match.first.place))), matches[0]]
    words = _one_sided(
        (word.text for word in sorted(match.first for match in movers)),
        (word.text for word in sorted(match.second for match in movers)),
    )
    return Edit(measures, words), (has_new_doer or bool(swaps)) and not is_mutual

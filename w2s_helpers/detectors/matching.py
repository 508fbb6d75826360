"""Pair off the words of two sentences: each with itself, or a synonym, an opposite, or whatever stands in its place."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from scipy.optimize import linear_sum_assignment
from scipy.special import expit

from ..composition.encoder import BuiltInEncoder
from .claims import FROM_WORDNET, Claim, Dictionary, Entry, Word
from .measures import unit_vectors

SYNONYM = 0.5  # the least `sameness` of two words that count as synonyms
OPPOSITE = 0.25

_WORDS_AT_ONCE = 1500
_LEAST_MATCH = 0.15
_STEM = 5  # letters


class Knowledge(NamedTuple):
    """All that is known about words. Without an `encoder`, only the counts of `wiki` are used."""

    dictionary: Dictionary
    wiki: KeyedVectors
    encoder: BuiltInEncoder | None
    synonym_weights: np.ndarray  # of a logistic regression on `clues`, with the intercept last


class Match(NamedTuple):
    """A word of the first sentence and its partner in the second."""

    first: Word
    second: Word
    relations: dict[str, float]  # empty for the same word


class Matching(NamedTuple):
    """The words of two sentences, paired off."""

    matches: list[Match]
    # For each sentence, each word that the other lacks, with its highest `sameness` and `cosine` to a new word there.
    new_words: tuple[dict[Word, tuple[float, float]], ...]


def clues(first: Sequence[Entry], second: Sequence[Entry], knowledge: Knowledge) -> dict[str, np.ndarray]:
    """The dictionary's relations and the vectors' cosines, between each word of `first` and each of `second`."""
    tables = knowledge.dictionary.relations(first, second)
    tables["cosine"] = tables["wiki cosine"] = np.zeros((len(first), len(second)), np.float32)
    if knowledge.encoder is not None and first and second:
        words = [entry[0] for entry in [*first, *second]]
        for name, rows in [
            ("cosine", knowledge.encoder.word_vectors(words)),
            ("wiki cosine", unit_vectors(knowledge.wiki, words)),
        ]:
            tables[name] = (rows[: len(first)] @ rows[len(first) :].T).clip(0)
    return tables


def synonym_inputs(tables: dict[str, np.ndarray]) -> list[np.ndarray]:
    """What the regression sees. It learns from the thesaurus, so the thesaurus is no input."""
    return [tables["cosine"], tables["wiki cosine"], *(np.sqrt(tables[name]) for name in FROM_WORDNET)]


def _relations(first: list[Entry], second: list[Entry], knowledge: Knowledge) -> dict[str, np.ndarray]:
    """The clues, and two verdicts on them: `sameness` and `opposition`."""
    tables = clues(first, second, knowledge)
    *weights, intercept = knowledge.synonym_weights.tolist()
    chance = expit(
        sum(weight * table for weight, table in zip(weights, synonym_inputs(tables), strict=True)) + intercept
    )
    stems = [np.array([entry[0][:_STEM] for entry in entries], str) for entries in (first, second)]
    is_akin = (tables["derived"] > 0) | np.equal.outer(*stems)

    opposition = np.max([np.sqrt(tables["opposite"]), tables["nearly opposite"] * 0.6, tables["listed opposite"]], 0)
    opposition = np.maximum(opposition, 0.8 * (_is_undone(first, second) | _is_undone(second, first).T))
    opposition *= 1 - tables["listed synonym"]
    sameness = np.maximum(chance, 0.6 * is_akin) * (1 - 0.8 * tables["listed rival"]) * (1 - opposition)
    return tables | {"sameness": np.maximum(sameness, 0.95 * tables["listed synonym"]), "opposition": opposition}


def _is_undone(first: list[Entry], second: list[Entry]) -> np.ndarray:
    """Whether each word of `first` is a word of `second` with a prefix such as that of "unblock"."""
    rests = [re.sub(r"^(?:un|dis|non|mis|i[nmlr])(.{4,})|.*", r"\1", entry[0]) for entry in first]
    return np.equal.outer(np.array(rests, str), np.array([entry[0] for entry in second], str))


def matchings(pairs: Sequence[tuple[Claim, Claim]], knowledge: Knowledge) -> Iterator[Matching]:
    """One for each pair. Words are looked up for many pairs at once."""
    from spacy.training.batchers import minibatch_by_words

    def length(pair: tuple[Claim, Claim]) -> int:
        return len(pair[0].words) + len(pair[1].words)

    for batch in minibatch_by_words(pairs, _WORDS_AT_ONCE, get_length=length):
        new = [(_new_words(a, b), _new_words(b, a)) for a, b in batch]
        entries = [list(dict.fromkeys(word.entry for sides in new for word in sides[side])) for side in (0, 1)]
        relations = _relations(entries[0], entries[1], knowledge)
        rows, columns = ({entry: at for at, entry in enumerate(side)} for side in entries)
        for (a, b), (new_in_a, new_in_b) in zip(batch, new, strict=True):
            cells = np.ix_([rows[word.entry] for word in new_in_a], [columns[word.entry] for word in new_in_b])
            are_words = np.outer(_are_words(new_in_a), _are_words(new_in_b))
            tables = {name: table[cells] * are_words for name, table in relations.items()}
            matches = _same_words(a, b) + _other_words(new_in_a, new_in_b, tables)
            best = _best_partners(new_in_a, tables, axis=1), _best_partners(new_in_b, tables, axis=0)
            yield Matching(sorted(matches, key=lambda match: match.first.place), best)


def _are_words(words: list[Word]) -> list[bool]:
    """Numbers are close as vectors, but one never stands for another."""
    return [word.kind != "number" for word in words]


def _new_words(claim: Claim, other: Claim) -> list[Word]:
    bases = {word.base for word in other.words}
    return [word for word in claim.words if word.base not in bases]


def _best_partners(words: list[Word], tables: dict[str, np.ndarray], axis: int) -> dict[Word, tuple[float, float]]:
    sameness, cosines = (tables[name].max(axis=axis, initial=0).tolist() for name in ("sameness", "cosine"))
    return dict(zip(words, zip(sameness, cosines, strict=True), strict=True))


def _same_words(a: Claim, b: Claim) -> list[Match]:
    """Of several copies of a word, the one in the same company wins, and then the one in the nearer place."""
    copies: dict[str, tuple[list[Word], list[Word]]] = {}
    for side, claim in enumerate((a, b)):
        for word in claim.words:
            copies.setdefault(word.base, ([], []))[side].append(word)
    matches = []
    for in_a, in_b in copies.values():
        if len(in_a) == len(in_b) == 1:
            matches.append(Match(in_a[0], in_b[0], {}))
        elif in_a and in_b:
            places = [np.array([word.place for word in words]) for words in (in_a, in_b)]
            fit = -np.abs(np.subtract.outer(places[0] / len(a.tokens), places[1] / len(b.tokens)))
            for step in (-1, 1):
                company = [
                    [token_at(claim, at + step) for at in own] for claim, own in zip((a, b), places, strict=True)
                ]
                fit += np.equal.outer(*map(np.array, company))
            rows, columns = linear_sum_assignment(fit, maximize=True)
            matches += [Match(in_a[i], in_b[j], {}) for i, j in zip(rows, columns, strict=True)]
    return matches


def token_at(claim: Claim, place: int) -> str:
    """The token there, or "" beyond either end."""
    return claim.tokens[place] if 0 <= place < len(claim.tokens) else ""


def _other_words(in_a: list[Word], in_b: list[Word], tables: dict[str, np.ndarray]) -> list[Match]:
    """Synonyms and opposites go first, and then words that are alike or have the same role."""
    if not in_a or not in_b:
        return []
    same_role = np.equal.outer(*(np.array([word.role for word in words]) for words in (in_a, in_b)))
    fit = np.maximum(tables["sameness"], 0.8 * tables["opposition"])
    fit += 0.4 * tables["cosine"] + 0.3 * tables["listed rival"] + 0.2 * same_role
    return [
        Match(in_a[i], in_b[j], {name: float(table[i, j]) for name, table in tables.items()})
        for i, j in zip(*linear_sum_assignment(fit, maximize=True), strict=True)
        if fit[i, j] > _LEAST_MATCH
    ]

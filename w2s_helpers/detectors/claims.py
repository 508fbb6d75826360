"""What a sentence claims, as far as its parse shows, and how its words pair off with those of another sentence.

A word's partner is the same word, or a synonym, an opposite, or whatever stands in its place.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..corpora.shard import Sentence
from ..corpora.tokens import is_word
from .lexicon import LISTS, MEANINGS, WORDS, Dictionary, Entry, Knowledge, Meaning, numbers, word_relations

KINDS = ("NNP", "NN", "VB", "JJ")  # names, nouns, verbs and adjectives, as their tags begin
_ORDINALS, _CLAUSE_LINKS = WORDS["ordinals"], WORDS["clause_links"]
_LONGEST_PHRASE = 6
_WORDS_AT_ONCE = 1500
_LEAST_MATCH = 0.15


class Word(NamedTuple):
    """A word with content. A number is one word, however many tokens spell it."""

    place: int
    text: str
    base: str
    entry: Entry
    kind: str  # one of KINDS, or "number", "pronoun" or ""
    tag: str
    role: str
    head: int  # the place of the word that it has this role to
    tense: str  # "past", "perfect", "present", "future" or ""
    side: int  # 1 in a cause, a condition or an earlier event; -1 in what follows from it; else 0


class LittleWord(NamedTuple):
    """A word or phrase of the families in words.toml."""

    text: str
    meaning: Meaning
    neighbours: tuple[str, str]  # the base forms of the words with content before and after it


class Claim:
    """A parsed sentence, sorted into `words`, `little_words` and `negations`."""

    def __init__(self, sentence: Sentence, dictionary: Dictionary) -> None:
        self._tags, self._heads, self._labels = sentence.tags, sentence.heads, sentence.labels
        self.tokens = [token.lower() for token in sentence.tokens]
        self._children: list[list[int]] = [[] for _ in self.tokens]
        for at, head in enumerate(sentence.heads):
            if head != at:
                self._children[head].append(at)

        phrases = self._little_phrases()
        figures = self._numbers()
        idioms = self._idioms(dictionary)
        sides = self._sides()
        in_phrases = {at for start, phrase in phrases.items() for at in range(start, start + phrase.count("_") + 1)}
        self.words = []
        for at, token in enumerate(self.tokens):
            kind = next((kind for kind in KINDS if sentence.tags[at].startswith(kind)), "")
            base = dictionary.base(token)
            if at in figures:
                kind, base = "number", figures[at]
            elif at in phrases and MEANINGS[phrases[at]][0].family == "person":
                kind, base = "pronoun", MEANINGS[phrases[at]][0].group
            elif at in in_phrases or not self._has_content(at):
                continue
            if base:
                entry = (token, *sorted(idioms[at]))
                grammar = sentence.tags[at], *self._role(at), self._tense(at), sides[at]
                self.words.append(Word(at, token, base, entry, kind, *grammar))

        self.little_words = self._little_words(phrases)
        self.negations = [
            at for at, token in enumerate(self.tokens) if token in LISTS["negations"] and sentence.tags[at] != "UH"
        ]
        self.negated = {sentence.heads[at] for at in self.negations}
        self.bases = {dictionary.base(token) for token in self.tokens}

    def token_at(self, place: int) -> str:
        """The token there, or "" beyond either end."""
        return self.tokens[place] if 0 <= place < len(self.tokens) else ""

    def verb_phrase(self, word: Word) -> str:
        """A verb with its auxiliaries, such as "will buy"."""
        return " ".join(self.tokens[at] for at in [*self._auxiliaries(word.place), word.place])

    def _has_content(self, at: int) -> bool:
        token, label, tag = self.tokens[at], self._labels[at], self._tags[at]
        if not is_word(token) or token in LISTS["negations"]:
            return False
        if tag.startswith(("NN", "JJ")):
            return True
        if self.tokens[at : at + 2] == ["going", "to"] and self._is_future(at + 2):
            return False
        return token not in LISTS["fillers"] and label not in LISTS["function_labels"]

    def _little_phrases(self) -> dict[int, str]:
        """By the place where each begins. The longest wins, and "May" or "a can" is no little word."""
        phrases = {}
        at = 0
        while at < len(self.tokens):
            for length in range(_LONGEST_PHRASE, 0, -1):
                phrase = "_".join(self.tokens[at : at + length])
                if phrase in MEANINGS and self._can_be_little(at, phrase):
                    phrases[at] = phrase
                    at += phrase.count("_")
                    break
            at += 1
        return phrases

    def _can_be_little(self, at: int, phrase: str) -> bool:
        tag = self._tags[at]
        if phrase in ("-", "/"):
            return tag != "HYPH" and any(token[:1].isdigit() for token in self.tokens[at + 1 : at + 2])
        if phrase in LISTS["ambiguous"]:
            return not tag.startswith(("NN", "VB", "JJ"))
        if phrase in ("to", "there", "as", "so"):
            return tag not in ("TO", "EX") and (phrase != "as" or self._labels[at] == "mark")
        return phrase != "by" or self._labels[at] != "agent"

    def _little_words(self, phrases: dict[int, str]) -> list[LittleWord]:
        found = []
        passed = 0  # how many words with content come before
        for at, phrase in phrases.items():
            while passed < len(self.words) and self.words[passed].place < at:
                passed += 1
            before = self.words[passed - 1].base if passed else "^"
            after = next((word.base for word in self.words[passed : passed + 2] if word.place > at), "$")
            found += [LittleWord(phrase.replace("_", " "), meaning, (before, after)) for meaning in MEANINGS[phrase]]
        return found

    def _numbers(self) -> dict[int, str]:
        """Each number in digits, at the place of its first token. Its other tokens have ""."""
        found = {}
        for at, token in enumerate(self.tokens):
            if token[0].isdigit() or (token in _ORDINALS and (token, self._tags[at]) != ("second", "NN")):
                found[at] = _ORDINALS.get(token, re.sub(r"(st|nd|rd|th|:00)$", "", token))
        for start, end, value, _ in numbers(self.tokens):
            if self.tokens[start:end] != ["one"] or self._tags[start] == "CD":  # not as in "the red one"
                found |= dict.fromkeys(range(start, end), "")
                found[start] = f"{round(value, 9):.15g}"
        return found

    def _idioms(self, dictionary: Dictionary) -> list[set[str]]:
        """For each token, the dictionary's phrases that it is a part of, such as "give_up" or "piece_of_cake"."""
        found: list[set[str]] = [set() for _ in self.tokens]
        kept = [at for at, token in enumerate(self.tokens) if token not in LISTS["left_out_of_idioms"]]
        for number, at in enumerate(kept):
            endings = [kept[number + 1 : number + length] for length in range(2, _LONGEST_PHRASE + 1)]
            endings += [[child] for child in self._children[at] if self._labels[child] == "prt"]
            for beginning in {self.tokens[at], dictionary.base(self.tokens[at])}:
                for ending in filter(None, endings):
                    phrase = "_".join([beginning, *(self.tokens[place] for place in ending)])
                    if phrase in dictionary:
                        for place in (at, *ending):
                            found[place].add(phrase)
        return found

    def _role(self, at: int) -> tuple[str, int]:
        """The same for either voice, and for all the members of a list."""
        heads, labels = self._heads, self._labels
        while labels[at] in ("conj", "appos") and heads[at] != at:
            at = heads[at]
        head = heads[at]
        if labels[at] == "pobj":
            return "doer" if labels[head] == "agent" else self.tokens[head], heads[head]
        if labels[at] in ("nsubj", "attr") and self._equates(head):
            return "equal", head
        return WORDS["roles"].get(labels[at], labels[at]), head

    def _equates(self, verb: int) -> bool:
        """Whether it says that two things are one, as in "Ann is the boss" but not in "Ann is a boss"."""
        return any(
            self._labels[at] == "attr"
            and self._tags[at] in ("NN", "NNP")
            and not any(self.tokens[child] in ("a", "an") for child in self._children[at])
            for at in self._children[verb]
        )

    def _auxiliaries(self, at: int) -> list[int]:
        return [child for child in self._children[at] if self._labels[child] in ("aux", "auxpass")]

    def _is_future(self, at: int) -> bool:
        """Whether the word is a verb after "going to" or "about to"."""
        is_infinitive = at < len(self.tokens) and self._tags[at] == "VB"
        return is_infinitive and self.tokens[max(at - 2, 0) : at] in (["going", "to"], ["about", "to"], ["gon", "na"])

    def _tense(self, at: int) -> str:
        tags = self._tags
        if not tags[at].startswith("VB"):
            return ""
        first = [*self._auxiliaries(at), at][0]
        if self.tokens[first] in ("will", "shall") or self._is_future(at):
            return "future"
        if first != at and self.tokens[first] in ("has", "have"):
            return "perfect"
        return {"VBD": "past", "VBZ": "present", "VBP": "present"}.get(tags[first], "")

    def _sides(self) -> list[int]:
        """Each token's side of the first link between clauses. A link that comes first governs up to the comma."""
        for at, token in enumerate(self.tokens):
            label = self._labels[at]
            is_link = token in _CLAUSE_LINKS and (token != "as" or label == "mark")
            if is_link and at > 1:
                return [-_CLAUSE_LINKS[token]] * at + [_CLAUSE_LINKS[token]] * (len(self.tokens) - at)
            if is_link and "," in self.tokens[at + 2 :]:
                comma = self.tokens.index(",", at + 2)
                return [_CLAUSE_LINKS[token]] * comma + [-_CLAUSE_LINKS[token]] * (len(self.tokens) - comma)
        return [0] * len(self.tokens)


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


def matchings(pairs: Sequence[tuple[Claim, Claim]], knowledge: Knowledge) -> Iterator[Matching]:
    """One for each pair. Words are looked up for many pairs at once."""
    from spacy.training.batchers import minibatch_by_words

    def length(pair: tuple[Claim, Claim]) -> int:
        return len(pair[0].words) + len(pair[1].words)

    for batch in minibatch_by_words(pairs, _WORDS_AT_ONCE, get_length=length):
        new = [(_new_words(a, b), _new_words(b, a)) for a, b in batch]
        entries = [list(dict.fromkeys(word.entry for sides in new for word in sides[side])) for side in (0, 1)]
        relations = word_relations(entries[0], entries[1], knowledge)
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
                company = [[claim.token_at(at + step) for at in own] for claim, own in zip((a, b), places, strict=True)]
                fit += np.equal.outer(*map(np.array, company))
            rows, columns = linear_sum_assignment(fit, maximize=True)
            matches += [Match(in_a[i], in_b[j], {}) for i, j in zip(rows, columns, strict=True)]
    return matches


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

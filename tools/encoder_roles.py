"""The roles that the encoder is taught: read from parses by rules, and written into patterns that real phrases fill.

Both give each token some letters. encoder_data/roles.toml says what they mean.
"""

import functools
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np
from encoder_texts import expanded, settings
from spacy.tokens import Doc, Token

from w2s_helpers.machine.downloads import wordnet

Marked = tuple[list[str], list[str]]  # tokens, and the letters of each

PAIRS = "DU", "SG", "ML", "EA"  # in the order of the encoder's roles; the first of a pair is 1, and the second -1
RULES = settings("roles")
LITTLE, LESSER = set(RULES["little"].split()), set(RULES["lesser"].split())
VERBS = {kind: set(verbs.split()) for kind, verbs in RULES["verbs"].items()}
PREPOSITIONS, CONJUNCTIONS = (
    {word: role for role, words in RULES[kind].items() for word in words} for kind in ("prepositions", "conjunctions")
)
OPPOSITE = str.maketrans("DUSGMLEAml", "UDGSLMAElm")
_SHARE_A_ROLE = {"amod", "compound", "conj", "appos", "nummod"}  # with the noun on which they depend
_NOUNS = "NN", "PRP", "CD"
_FROM = set(RULES["prepositions"]["S"])


@functools.cache
def numbers(letters: str) -> np.ndarray:
    """One for each pair of roles."""
    worth = [letters.count(letter) + letters.count(letter.lower()) / 2 for pair in PAIRS for letter in pair]
    return np.subtract(worth[::2], worth[1::2]).clip(-1, 1).astype(np.float32)


def unmarked(text: str) -> Marked:
    """From text such as "the [D dog] bit [U my aunt]"."""
    tokens, letters, open_marks = [], [], []
    for piece in text.replace("]", " ] ").split():
        if piece[0] == "[":
            open_marks.append(piece[1:])
        elif piece == "]":
            open_marks.pop()
        else:
            tokens.append(piece)
            letters.append("" if piece in LITTLE else "".join(open_marks))
    return tokens, letters


@functools.cache
def _kinds(verb: str) -> set[str]:
    forms = set(wordnet()._morphy(verb, "v"))
    return {kind for kind, verbs in VERBS.items() if forms & verbs}


def _child(token: Token, *relations: str) -> Token | None:
    return next((child for child in token.children if child.dep_ in relations), None)


def _phrases(head: Token) -> Iterator[tuple[str, Token]]:
    """The prepositions that depend on a word, each with its object. "Out of" and "on top of" are one preposition."""
    for child in head.children:
        is_part = child.i > 0 and f"{child.nbor(-1).lower_} {child.lower_}" in PREPOSITIONS and head.i == child.i - 1
        if child.dep_ in ("prep", "dative", "agent", "advmod") and not is_part:
            noun = _child(child, "pobj")
            inner = _child(child if noun is None else noun, "prep")
            words = f"{child.doc[inner.i - 1].lower_} {inner.lower_}" if inner is not None else ""
            if words in PREPOSITIONS and (deeper := _child(inner, "pobj")) is not None:
                yield words, deeper
            elif noun is not None:
                yield "agent" if child.dep_ == "agent" else child.lower_.replace("because", "because of"), noun


def _of_predicate(head: Token) -> Iterator[tuple[Token | None, str]]:
    """The same in either voice: "laughed at Mary" and "Mary was laughed at" agree."""
    phrases = dict(_phrases(head))
    is_verb = head.tag_.startswith("VB")
    kinds = _kinds(head.lower_) if is_verb else set()
    doer, undergoer = phrases.pop("agent", _child(head, "nsubj")), _child(head, "dobj", "nsubjpass")
    if head.dep_ == "acl" and head.tag_ == "VBG":  # a man riding a horse
        doer = head.head
    if (adjective := _child(head, "acomp")) is not None:
        phrases |= _phrases(adjective)
    if (receiver := _child(head, "dative")) is not None and receiver.tag_ not in ("IN", "TO"):
        phrases["to"] = receiver
    phrases.pop("than", None)

    has_path = bool(phrases.keys() & _FROM) and bool(phrases.keys() & {"to", "into"})
    if not has_path and "to" in phrases and "giving" in kinds:
        yield from [(doer, "S"), (undergoer, "u"), (phrases.pop("to"), "G")]
    elif not has_path and "from" in phrases and "getting" in kinds:
        yield from [(doer, "G"), (undergoer, "u"), (phrases.pop("from"), "S")]
    elif "for" in phrases and "trading" in kinds:
        yield from [(doer, "d"), (undergoer, "uS"), (phrases.pop("for"), "G")]
    elif "holding" in kinds:
        yield from [(doer, "L"), (undergoer, "M")]
    elif phrases.keys() & PREPOSITIONS or _child(head, "acomp", "attr") is not None:
        yield from [(doer, "d"), (undergoer, "u")]
    else:
        yield from [(doer, "D"), (undergoer, "U")]

    theme = head if head.tag_.startswith(_NOUNS) else doer if undergoer is None else undergoer
    for preposition, noun in phrases.items():
        if role := PREPOSITIONS.get(preposition):
            yield noun, role
            if not has_path and (role not in "SG" or (role == "G" and theme is undergoer)):
                yield theme, role.translate(OPPOSITE)
        elif is_verb and undergoer is None and preposition in ("at", "about", "with", "for", "of", "upon"):
            yield noun, "U"
        else:
            yield noun, "l"


def _of_comparison(than: Token) -> Iterator[tuple[Token | None, str]]:
    other = _child(than, "pobj")
    if other is None or other.tag_ == "CD" or than.doc[than.i - 1].lower_ in ("rather", "other"):
        return
    subjects = (_child(above, "nsubj") for above in than.ancestors)
    role = "L" if any(word.lower_ in LESSER for word in than.doc[max(than.i - 4, 0) : than.i]) else "M"
    yield next((subject for subject in subjects if subject is not None), None), role + "u"  # no longer a doer
    yield other, role.translate(OPPOSITE)


def letters_of(doc: Doc) -> list[str]:
    """Each token's roles."""
    of_nouns, of_clauses = [""] * len(doc), [""] * len(doc)
    for token in doc:
        found = (
            _of_comparison(token)
            if token.lower_ == "than"
            else _of_predicate(token)
            if token.n_lefts + token.n_rights
            else ()
        )
        for noun, letters in found:
            if noun is not None:
                of_nouns[noun.i] += letters
        if token.dep_ == "poss" and token.tag_.startswith("NN"):
            of_nouns[token.i] += "l"
        elif token.dep_ == "ccomp" and token.i > token.head.i:
            speaker, subject = _child(token.head, "nsubj"), _child(token, "nsubj")
            if speaker is not None and subject is not None:
                of_nouns[speaker.i] += "S"
                of_nouns[subject.i] += "Gu"
        elif token.dep_ == "advcl" and (role := CONJUNCTIONS.get(token.left_edge.lower_)):
            for word in token.head.subtree:
                of_clauses[word.i] = role if word == token or token.is_ancestor(word) else role.translate(OPPOSITE)
            of_clauses[token.left_edge.i] = ""

    def shared(token: Token) -> str:
        while token.dep_ in _SHARE_A_ROLE and token.head.tag_.startswith(_NOUNS):
            token = token.head
        return of_nouns[token.i]

    return ["" if token.lower_ in LITTLE else shared(token) + of_clauses[token.i] for token in doc]


class Phrases(defaultdict[str, list[str]]):
    """What real sentences supply to the patterns, by its name there."""

    def __init__(self) -> None:
        super().__init__(list)

    def collect(self, doc: Doc, letters: list[str]) -> None:
        def add(name: str, first: Token, last: Token, is_marked: bool = False) -> None:
            span = doc[first.i : last.i + 1]
            if all(token.is_alpha for token in span):
                marks = [letters[token.i] if is_marked else "" for token in span]
                self[name].append(
                    " ".join(f"[{mark} {t.lower_}]" if mark else t.lower_ for t, mark in zip(span, marks, strict=True))
                )

        for token in doc:
            tag, relation, first, last = token.tag_, token.dep_, token.left_edge, token.right_edge
            if (
                tag.startswith("NN")
                and relation in ("nsubj", "dobj", "pobj")
                and token.i - first.i < 3
                and first.tag_[0] != "W"
            ):
                add("phrase", first, token)
                add("noun", token, token)
            elif tag == "JJ" and relation == "acomp":
                add("adjective", token, token)
            elif tag == "JJR" and token.lower_.endswith("er") and token.lower_ not in LESSER:
                add("greater", token, token)
            elif (
                relation == "prep"
                and token.lower_ in ("in", "on", "at", "during", "with", "for")
                and 0 < last.i - token.i < 4
            ):
                if token.head.tag_.startswith("VB"):
                    self["adjunct"] += [f"{token.lower_} [l {doc[token.i + 1 : last.i + 1].text.lower()}]"] * all(
                        word.is_alpha for word in doc[token.i : last.i + 1]
                    )
            elif tag.startswith("VB") and token.lower_ not in LITTLE and not relation.startswith("aux"):
                kinds = _kinds(token.lower_)
                has_object = _child(token, "dobj", "nsubjpass") is not None
                plain = set() if kinds & {"holding", "giving"} else {"acting" if has_object else "doing"}
                for kind in kinds | plain:
                    add(f"{kind}_{tag}", token, token)
        if (
            3 < len(doc) < 9
            and doc[-1].text == "."
            and "D" in letters[0] + letters[1]
            and not {"E", "S"} & set("".join(letters))
        ):
            add("clause", doc[0], doc[-2], is_marked=True)


def _tenses(kind: str) -> list[str]:
    helped = [
        "will <{}_VB>",
        "(has|had|have) <{}_VBN>",
        "(is|was|are) <{}_VBG>",
        "(did not|can|must|does not|) <{}_VB>",
    ]
    return [form.format(kind) for form in ["<{}_VBD>"] * 4 + ["<{}_VBZ>"] * 2 + helped]


def from_patterns(phrases: Phrases, chance: random.Random) -> Iterator[Marked]:
    """Sentences without end. They make little sense, so that only their form can tell the roles."""
    lists = {name: _flattened(found) for name, found in sorted(phrases.items())} | RULES["patterns"]
    nouns = ["<phrase>"] * 6 + ["the <noun>"] * 5 + ["<noun>"] * 3 + ["(a|my|our|his|her|your) <noun>"] * 2
    lists |= {"subject": [*nouns, "(i|we|you|he|she|they|it)"], "object": [*nouns, "(me|us|you|him|her|them|it)"]}
    lists["lesser"] = sorted(LESSER - {"less", "fewer"})
    kinds = [*VERBS, "acting", "doing"]
    statement = lists | RULES["statement"] | {kind: _tenses(kind) for kind in kinds}
    question = lists | RULES["question"] | {kind: [f"<{kind}_VB>"] for kind in kinds}
    while True:
        yield unmarked(expanded("<sentence>", question if chance.random() < 0.2 else statement, chance))


def _flattened(found: Iterable[str]) -> list[str]:
    """Each phrase as often as the square root of its count, so that rare words come up too."""
    distinct, counts = np.unique(list(found), return_counts=True)
    return np.repeat(distinct, np.sqrt(counts).astype(int)).tolist()


def exchanged(doc: Doc, letters: list[str], chance: random.Random) -> Iterator[Marked]:
    """The sentence with two nouns of opposite roles exchanged, if it has such. The roles stay where they were."""
    nouns = [token.i for token in doc if token.tag_.startswith("NN") and letters[token.i]]
    pairs = [pair for pair in combinations(nouns, 2) if numbers(letters[pair[0]]) @ numbers(letters[pair[1]]) < 0]
    if pairs:
        tokens = [token.lower_ for token in doc]
        one, other = chance.choice(pairs)
        tokens[one], tokens[other] = tokens[other], tokens[one]
        yield tokens, letters

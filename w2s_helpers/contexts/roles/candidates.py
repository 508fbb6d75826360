"""Which words might be arguments of a verb, and what the classifier is told about each."""

import zlib
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from ...corpora.shard import Parse
from ..dependency import marked_as

FEATURE_SLOTS = 1 << 18

_NEVER_ARGUMENTS = {"punct", "cc", "conj", "det", "auxpass", "mark", "prt", "case", "preconj", "dep"}
_SUBJECTS = {"nsubj", "nsubjpass", "csubj", "csubjpass"}
_MODIFIES_NOUN = {"relcl", "acl", "amod"}
_BORROWS_SUBJECT = {"conj", "xcomp", "advcl", "ccomp", "acomp", "pcomp", "prep", "oprd"}
_RELATIVE_PRONOUNS = {"who", "whom", "which", "that"}


class Forest:
    """The trees of many sentences, as lists that are quick to walk."""

    def __init__(self, words: np.ndarray, parse: Parse) -> None:
        self.parse, self.words = parse, words.tolist()  # in lower case
        self.heads: list[int] = parse.heads.tolist()
        self.labels: list[str] = np.array(parse.names, object)[parse.labels].tolist()
        self.children: list[list[int]] = [[] for _ in self.heads]
        for word, head in enumerate(self.heads):
            if word != head:
                self.children[head].append(word)

    def verbs(self) -> list[int]:
        """Main verbs. PropBank gives "be" no roles."""
        parse = self.parse
        is_verb = marked_as(parse, parse.tags, {"VB", "VBD", "VBG", "VBN", "VBP", "VBZ"})
        forms_of_be = {"be", "am", "is", "are", "was", "were", "been", "being", "'s", "'re", "'m"}
        main = np.flatnonzero(is_verb & ~marked_as(parse, parse.labels, {"aux", "auxpass"})).tolist()
        return [verb for verb in main if self.words[verb] not in forms_of_be]

    def referent(self, word: int) -> int:
        """The noun that a relative pronoun stands for, or else the word itself."""
        clause = self.heads[word]
        is_relative = self.words[word] in _RELATIVE_PRONOUNS and self.labels[clause] == "relcl"
        return self.heads[clause] if is_relative else word

    def candidates(self, verb: int) -> Iterator[tuple[int, str, int]]:
        """(word, the path to it, the word that it hangs from).

        A verb with no subject of its own borrows from above: "She tried *to leave*", "She came and *left*",
        "the letter *sent* today".
        """
        labels = self.labels
        node = verb
        path = ""
        for _ in range(4):
            for child in self.children[node]:
                label = labels[child]
                if (
                    label not in _NEVER_ARGUMENTS
                    if node == verb
                    else label in _SUBJECTS or label == "dobj" or label == "aux"
                ):
                    referent = self.referent(child)
                    mark = "*" if referent != child else ""
                    yield referent, f"{path}{label}{mark}", node
            label = labels[node]
            head = self.heads[node]
            if label in _MODIFIES_NOUN or (node == verb and label == "parataxis"):
                yield head, f"{path}{label}^", head
                return
            if label not in _BORROWS_SUBJECT or any(labels[child] in _SUBJECTS for child in self.children[node]):
                return
            node, path = head, f"{path}{label}^"


def hashed(names: Sequence[str]) -> np.ndarray:
    """The same in every process, which Python's own hash is not."""
    codes = {name: zlib.crc32(name.encode()) for name in set(names)}
    return np.fromiter(map(codes.__getitem__, names), np.uint64, len(names))


def describe(forest: Forest, verbs: list[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For every candidate of every verb: the verb, the candidate, and the slots of its features."""
    rows = []
    paths = []
    for verb in verbs:
        seen = {verb}
        for word, path, above in forest.candidates(verb):
            if word not in seen:
                seen.add(word)
                rows.append((verb, word, above))
                paths.append(path)
    predicates, arguments, heads = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 3).T
    return predicates, arguments, _features(forest, predicates, arguments, heads, hashed(paths))


def _features(forest: Forest, verb: np.ndarray, word: np.ndarray, above: np.ndarray, path: np.ndarray) -> np.ndarray:
    parse = forest.parse
    everyone = np.arange(len(forest.words))
    form = hashed(forest.words)
    stem = hashed([name[:4] for name in forest.words])
    tag = hashed(parse.names)[parse.tags]
    label = hashed(parse.names)[parse.labels]

    def child(*labels: str) -> np.ndarray:
        """Each word's child with one of these labels, or the word itself."""
        found = everyone.copy()
        children = np.flatnonzero(marked_as(parse, parse.labels, labels))
        found[parse.heads[children]] = children
        return found

    def has(*labels: str) -> np.ndarray:
        return child(*labels) != everyone

    # A participle with no "have" is passive, with or without "be": "the award won by her".
    passive = (has("auxpass") | (marked_as(parse, parse.tags, {"VBN"}) & ~has("aux")))[verb]
    has_object = has("dobj", "ccomp")
    frame = has("nsubj", "nsubjpass")[verb] + 2 * has_object[verb] + 4 * has("xcomp", "oprd", "acomp")[verb]
    inner = child("pobj", "pcomp")[word]
    opener = child("mark", "aux")[word]
    side = word < verb
    distance = np.log2(np.abs(word - verb)).astype(int)
    templates = [
        (path,),
        (path, passive),
        (path, passive, frame),
        (path, passive, side, tag[verb]),
        (path, passive, stem[verb]),
        (path, passive, stem[verb], has_object[verb]),
        (path, passive, tag[word]),
        (path, side, distance),
        (path, passive, has_object[above], has("auxpass")[above]),
        (path, stem[above]),
        (path, has("agent")[verb], has("dative")[verb], passive),
        (label[word], form[word]),
        (label[word], form[word], stem[verb]),
        (label[word], form[word], side, distance),
        (form[word], passive, frame),
        (form[word], tag[inner]),
        (form[word], stem[inner]),
        (stem[inner],),
        (stem[word], side),
        (path, form[opener] * (opener != word), tag[word]),
        (stem[verb], side, passive),
    ]
    slots = np.empty((len(verb), len(templates)), np.int32)
    for number, parts in enumerate(templates):
        code = np.full(len(verb), number + 1, np.uint64)
        for part in parts:
            code = (code * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(7)) + part.astype(np.uint64)
        slots[:, number] = code % FEATURE_SLOTS
    return slots

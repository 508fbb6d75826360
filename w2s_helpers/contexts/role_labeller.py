"""A linear classifier over candidate arguments, trained on first use and kept in the cache.

NLTK's sample of PropBank, re-parsed by spaCy so that the labeller trains on the kind of tree it will meet.

Which words might be arguments of a verb, and what the classifier is told about each.
"""

import functools
import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.svm import LinearSVC

from ..corpora import pipelines
from ..corpora.load import load_corpus
from ..corpora.parsing import parse_of
from ..corpora.pipelines import ENGLISH
from ..corpora.shard import Parse
from ..corpora.tokens import tokens_of
from ..machine import cache
from ..machine.downloads import nltk_corpus
from .dependency import marked_as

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


Paths = list[tuple[int, ...]]  # from a tree's root to each of its leaves

_SPELLED_OUT = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}"}


def annotated() -> tuple[Forest, pd.DataFrame]:
    """The parsed sentences, and rows of (file, verb, word, role). The role "V" marks the verb itself."""
    treebank = nltk_corpus("treebank")
    trees = {}
    sentences = []
    start = 0
    for file in treebank.fileids():
        for number, tree in enumerate(treebank.parsed_sents(file)):
            # One leaf may be no token (a trace) or several (spaCy splits at hyphens).
            leaves = [
                () if tag == "-NONE-" else tokens_of(_SPELLED_OUT.get(word, word), ENGLISH) for word, tag in tree.pos()
            ]
            bounds = start + np.cumsum([0, *map(len, leaves)])
            trees[file, number] = tree.treepositions("leaves"), bounds
            sentences.append([token for leaf in leaves for token in leaf])
            start = bounds[-1]
    forest = _parsed(sentences)
    rows = []
    for line in nltk_corpus("propbank").raw("prop.txt").splitlines():
        path, number, leaf, _, _, _, *arguments = line.split()
        if (found := trees.get((file := path.rpartition("/")[2], int(number)))) is None:
            continue  # the sample of the Treebank is smaller than that of PropBank
        paths, bounds = found
        verb = bounds[int(leaf) + 1] - 1
        rows.append((file, verb, verb, "V"))
        rows += [(file, verb, word, role) for word, role in _arguments(arguments, paths, bounds, forest, verb)]
    return forest, pd.DataFrame(rows, columns=["file", "verb", "word", "role"]).drop_duplicates(["verb", "word"])


def _parsed(sentences: list[list[str]]) -> Forest:
    words, heads, labels, tags = (list[np.ndarray]() for _ in range(4))
    for shard in load_corpus(sentences).parse().shards:
        parse = parse_of(shard)
        heads.append(parse.heads + sum(map(len, words)))
        words.append(shard.types(lowercase=True)[shard.tokens()])
        labels.append(np.array(parse.names)[parse.labels])
        tags.append(np.array(parse.names)[parse.tags])
    names, numbers = np.unique([np.concatenate(labels), np.concatenate(tags)], return_inverse=True)
    return Forest(np.concatenate(words), Parse(np.concatenate(heads), numbers[0], numbers[1], names.tolist()))


def _arguments(
    arguments: list[str], paths: Paths, bounds: np.ndarray, forest: Forest, verb: int
) -> Iterator[tuple[int, str]]:
    for argument in arguments:
        pointer, _, label = argument.partition("-")
        if not (role := re.match(r"ARG(\d|M-[A-Z]+)", label)):
            continue
        # "0:2*17:0" is a phrase and its traces, and "3:1,5:1" a phrase in two pieces.
        phrases = [
            [word for piece in link.split(",") for word in _span(piece, paths, bounds) if word != verb]
            for link in pointer.split("*")
        ]
        spoken = [words for words in phrases if words]
        if spoken:
            phrase = max(spoken, key=lambda words: forest.referent(words[0]) == words[0])
            yield forest.referent(_head(phrase, forest)), f"A{role[1]}"


def _span(pointer: str, paths: Paths, bounds: np.ndarray) -> range:
    """ "5:1" is the node one step above leaf 5's tag."""
    leaf, height = map(int, pointer.split(":"))
    node = paths[leaf][: -height - 1]
    inside = [at for at, place in enumerate(paths) if place[: len(node)] == node]
    return range(bounds[inside[0]], bounds[inside[-1] + 1])


def _head(phrase: list[int], forest: Forest) -> int:
    """The word that most of the phrase hangs from. Where the parser split the phrase, the largest part wins."""
    inside = set(phrase)

    def top(word: int) -> int:
        while forest.heads[word] in inside and forest.heads[word] != word:
            word = forest.heads[word]
        return word

    tops = [top(word) for word in phrase if forest.labels[word] != "punct"] or phrase
    return max(tops, key=tops.count)


ROLES = ["none", "A0", "A1", "A2", "A3", "A4"]
ROLES += [f"AM-{kind}" for kind in ("ADV", "CAU", "DIR", "DIS", "EXT", "LOC", "MNR", "MOD", "NEG", "PNC", "TMP")]
_LAST_UNIQUE = ROLES.index("A4")  # a verb has each numbered role once at most


class Labeller(NamedTuple):
    """A linear model that gives each candidate argument of a verb a role, or none."""

    weights: np.ndarray  # feature slots by roles

    def label(self, forest: Forest, verbs: list[int]) -> pd.DataFrame:
        """Rows of (verb, word, role), with the word the head of the argument."""
        verb, word, slots = describe(forest, verbs)
        scores = _one_hot(slots) @ self.weights
        found = pd.DataFrame({"verb": verb, "word": word, "role": scores.argmax(axis=1), "score": scores.max(axis=1)})
        found = found[found["role"] > 0].sort_values("score", ascending=False, kind="stable")
        found = found[~found.duplicated(["verb", "role"]) | (found["role"] > _LAST_UNIQUE)].sort_index()
        return found[["verb", "word"]].assign(role=np.array(ROLES)[found["role"]])


def _one_hot(slots: np.ndarray) -> sparse.csr_array:
    bounds = np.arange(0, slots.size + 1, slots.shape[1], dtype=np.int32)
    return sparse.csr_array((np.ones(slots.size, np.float32), slots.ravel(), bounds), (len(slots), FEATURE_SLOTS))


def fit(forest: Forest, gold: pd.DataFrame) -> Labeller:
    """Learn from parsed sentences, and rows of (verb, word, role) that people marked in them."""
    verb, word, slots = describe(forest, gold["verb"].unique().tolist())
    roles = pd.DataFrame({"verb": verb, "word": word}).merge(gold, "left")["role"]
    targets = pd.Index(ROLES).get_indexer(roles).clip(0)
    machine = LinearSVC(C=0.1, multi_class="crammer_singer", fit_intercept=False, tol=0.01, random_state=0)
    machine.fit(_one_hot(slots), targets)
    weights = np.zeros((FEATURE_SLOTS, len(ROLES)), np.float32)
    weights[:, machine.classes_] = machine.coef_.T
    return Labeller(weights)


def labeller_key() -> str:
    """It changes with the parser, whose trees the labeller learns from."""
    return cache.key("labeller", pipelines.version(pipelines.ENGLISH))


def labeller_folder() -> Path:
    """The labeller's entry in the cache. It is trained first if it is not there."""

    def build(folder: Path) -> None:
        np.save(folder / "weights.npy", fit(*annotated()).weights)

    return cache.entry("roles", labeller_key(), "the role labeller", build)


@functools.cache
def trained() -> Labeller:
    """The labeller that has learned from NLTK's sample of PropBank."""
    return Labeller(np.load(labeller_folder() / "weights.npy"))

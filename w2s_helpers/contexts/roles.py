"""Semantic-role contexts, by the rules of the thesis's section 4.1.3.3, and the role labeller that they need.

The labeller is a linear classifier over the words that might be a verb's arguments. It is trained on first use, on
NLTK's sample of PropBank, which spaCy parses anew so that the labeller learns from the kind of tree that it will meet.
"""

import functools
import re
import warnings
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from ..corpora import pipelines
from ..corpora.corpus import Corpus
from ..corpora.load import load_corpus
from ..corpora.parsing import parse_key, parse_of
from ..corpora.shard import Parse, Shard
from ..corpora.tokens import tokens_of
from ..machine import cache, jobs
from ..machine.downloads import nltk_corpus
from ..machine.errors import MissingDataError, choose
from .context import Context, Links, both_ways
from .dependency import marked_as

ROLES = ["none", "A0", "A1", "A2", "A3", "A4"]
ROLES += [f"AM-{kind}" for kind in ("ADV", "CAU", "DIR", "DIS", "EXT", "LOC", "MNR", "MOD", "NEG", "PNC", "TMP")]
_LAST_UNIQUE = ROLES.index("A4")  # a verb has each numbered role once at most
_WORDS_PER_ARGUMENT = 2
_FEATURE_SLOTS = 1 << 18

_NEVER_ARGUMENTS = {"punct", "cc", "conj", "det", "auxpass", "mark", "prt", "case", "preconj", "dep"}
_SUBJECTS = {"nsubj", "nsubjpass", "csubj", "csubjpass"}
_BORROWED = _SUBJECTS | {"dobj", "aux"}
_MODIFIES_NOUN = {"relcl", "acl", "amod"}
_BORROWS_SUBJECT = {"conj", "xcomp", "advcl", "ccomp", "acomp", "pcomp", "prep", "oprd"}
_RELATIVE_PRONOUNS = {"who", "whom", "which", "that"}
_SPELLED_OUT = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}"}


@dataclass(frozen=True)
class Roles(Context):
    """A verb with the first two words of each of its arguments that are not stop words, by role: `award/A1`.

    It needs English text, parsed by spaCy.
    """

    def prepare(self, corpus: Corpus) -> str:
        refusal = f"Roles are read from spaCy's English trees, and {corpus.name} has another kind: use Dependency()."
        if pipelines.language(corpus.pipeline) != "en":  # known before the slow parse
            raise MissingDataError(refusal)
        missing = [shard for shard in corpus.parse().shards if not cache.find("roles", _key(shard))]
        if any("ROOT" not in parse_of(shard).names for shard in missing):
            raise MissingDataError(refusal)
        if missing:
            _labeller_folder()  # trained here, before the workers all ask for it
            jobs.run(_labelled, missing, "Labelling roles")
        return cache.key([_key(shard) for shard in corpus.shards])

    def links(self, shard: Shard) -> Links:
        rows = np.load(_labelled(shard) / "roles.npy")
        verbs, words, roles = rows[rows[:, 0] < shard.length].T
        return both_ways(shard, verbs, words, roles, ROLES)


def _key(shard: Shard) -> str:
    return cache.key("roles", parse_key(shard), _labeller_key())


def _labelled(shard: Shard) -> Path:
    def build(folder: Path) -> None:
        np.save(folder / "roles.npy", label_shard(shard.whole()))

    return cache.entry("roles", _key(shard), cache.label_of(shard.folder), build)


def label_shard(shard: Shard) -> np.ndarray:
    """Rows of (verb, word of an argument, role)."""
    types = shard.types(lowercase=True)
    stop_words = {*nltk_corpus("stopwords").words("english"), "'s", "n't"}
    forest = Forest(types[shard.tokens()], parse_of(shard))
    is_content = (np.array([name not in stop_words for name in types])[shard.tokens()] & shard.is_word()).tolist()
    found = find_roles(_weights(), forest, forest.verbs())
    rows = []
    for verb, head, role in zip(found["verb"].tolist(), found["word"].tolist(), found["role"].tolist(), strict=True):
        words = sorted(word for word in forest.phrase(head, verb) if is_content[word])
        rows += [(verb, word, ROLES.index(role)) for word in words[:_WORDS_PER_ARGUMENT]]
    return np.array(rows, np.int32).reshape(-1, 3)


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

    def phrase(self, head: int, verb: int) -> Iterator[int]:
        """The words under `head`, less the verb's own clause: in "the dog that barked" the barker is "the dog"."""
        pending = [head]
        while pending:
            yield (word := pending.pop())
            pending += [child for child in self.children[word] if child != verb]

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
                if label not in _NEVER_ARGUMENTS if node == verb else label in _BORROWED:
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


def _hashed(names: Sequence[str]) -> np.ndarray:
    """The same in every process, which Python's own hash is not."""
    codes = {name: zlib.crc32(name.encode()) for name in set(names)}
    return np.fromiter(map(codes.__getitem__, names), np.uint64, len(names))


def _candidates(forest: Forest, verbs: list[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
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
    return predicates, arguments, _features(forest, predicates, arguments, heads, _hashed(paths))


def _features(forest: Forest, verb: np.ndarray, word: np.ndarray, above: np.ndarray, path: np.ndarray) -> np.ndarray:
    parse = forest.parse
    everyone = np.arange(len(forest.words))
    form = _hashed(forest.words)
    stem = _hashed([name[:4] for name in forest.words])
    tag = _hashed(parse.names)[parse.tags]
    label = _hashed(parse.names)[parse.labels]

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
        slots[:, number] = code % _FEATURE_SLOTS
    return slots


def find_roles(weights: np.ndarray, forest: Forest, verbs: list[int]) -> pd.DataFrame:
    """Rows of (verb, word, role), with the word the head of the argument."""
    verb, word, slots = _candidates(forest, verbs)
    scores = _one_hot(slots) @ weights
    found = pd.DataFrame({"verb": verb, "word": word, "role": scores.argmax(axis=1), "score": scores.max(axis=1)})
    found = found[found["role"] > 0].sort_values("score", ascending=False, kind="stable")
    found = found[~found.duplicated(["verb", "role"]) | (found["role"] > _LAST_UNIQUE)].sort_index()
    return found[["verb", "word"]].assign(role=np.array(ROLES)[found["role"]])


def fit(forest: Forest, gold: pd.DataFrame) -> np.ndarray:
    """Weights, of feature slots by roles, from the rows of (verb, word, role) that people marked in the sentences."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    verb, word, slots = _candidates(forest, gold["verb"].unique().tolist())
    roles = pd.DataFrame({"verb": verb, "word": word}).merge(gold, "left")["role"]
    targets = pd.Index(ROLES).get_indexer(roles).clip(0)
    classifier = LinearSVC(C=0.1, multi_class="crammer_singer", fit_intercept=False, tol=0.01, random_state=0)
    # For this solver, scikit-learn 1.6 reads the number of iterations from memory that was never set.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        classifier.fit(_one_hot(slots), targets)
    weights = np.zeros((_FEATURE_SLOTS, len(ROLES)), np.float32)
    weights[:, classifier.classes_] = classifier.coef_.T
    return weights


def _one_hot(slots: np.ndarray) -> sparse.csr_array:
    bounds = np.arange(0, slots.size + 1, slots.shape[1], dtype=np.int32)
    return sparse.csr_array((np.ones(slots.size, np.float32), slots.ravel(), bounds), (len(slots), _FEATURE_SLOTS))


def _labeller_key() -> str:
    """It changes with the parser, whose trees the labeller learns from."""
    return cache.key("labeller", pipelines.version(pipelines.ENGLISH))


def _labeller_folder() -> Path:
    def build(folder: Path) -> None:
        np.save(folder / "weights.npy", fit(*propbank()))

    return cache.entry("roles", _labeller_key(), "the role labeller", build)


@functools.cache
def _weights() -> np.ndarray:
    return np.load(_labeller_folder() / "weights.npy")


def propbank() -> tuple[Forest, pd.DataFrame]:
    """The parsed sentences, and rows of (file, verb, word, role). The role "V" marks the verb itself."""
    treebank = nltk_corpus("treebank")
    trees = {}
    sentences = []
    start = 0
    for file in treebank.fileids():
        for number, tree in enumerate(treebank.parsed_sents(file)):
            # One leaf may be no token (a trace) or several (spaCy splits at hyphens).
            words = ["" if tag == "-NONE-" else _SPELLED_OUT.get(word, word) for word, tag in tree.pos()]
            leaves = [tokens_of(word, pipelines.ENGLISH) for word in words]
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
    arguments: list[str], paths: list[tuple[int, ...]], bounds: np.ndarray, forest: Forest, verb: int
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


def _span(pointer: str, paths: list[tuple[int, ...]], bounds: np.ndarray) -> range:
    """The tokens under a node. `5:1` is one step above leaf 5's tag, and `paths` lead from the root to each leaf."""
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


def role_accuracy(split: str = "test") -> pd.DataFrame:
    """Precision, recall and F1 of argument heads, given the verbs, beside the rule that a subject is A0.

    Every fifth file is for testing and the next for development: `split` is "test" or "dev". The labeller trains on
    the other three.
    """
    fold = choose("split", split, {"test": 0, "dev": 1})
    roles = cache.table(cache.key("held out", _labeller_key(), fold), "the role labeller", lambda: _held_out(fold))
    groups = {"A0": "A0", "A1": "A1", "A0 and A1": "A[01]", "A2": "A2", "modifiers": "AM-.*"}
    rows = []
    for system in ("classifier", "subject is A0, object is A1"):
        for group, pattern in groups.items():
            chosen = roles[roles["role"].str.fullmatch(pattern)]
            said, true = (chosen[chosen["by"] == source] for source in (system, "PropBank"))
            right = len(said.merge(true, on=["verb", "word", "role"]))
            if len(said):
                scores = right / len(said), right / len(true), 2 * right / (len(said) + len(true))
                rows.append((system, group, *scores, len(true)))
    return pd.DataFrame(rows, columns=["labeller", "roles", "precision", "recall", "f1", "arguments"])


def _held_out(fold: int) -> pd.DataFrame:
    """The roles in one fifth of the files, and `by` whom each was given."""
    forest, gold = propbank()
    folds = pd.factorize(gold.pop("file"), sort=True)[0] % 5
    verbs = gold[folds == fold]["verb"].unique().tolist()
    rule = {"nsubj": "A0", "dobj": "A1"}
    by_rule = [(verb, word, rule.get(forest.labels[word])) for verb in verbs for word in forest.children[verb]]
    roles = {
        "PropBank": gold[folds == fold],
        "classifier": find_roles(fit(forest, gold[folds >= 2]), forest, verbs),
        "subject is A0, object is A1": pd.DataFrame(by_rule, columns=gold.columns).dropna(),
    }
    return pd.concat(roles, names=["by"]).reset_index("by")

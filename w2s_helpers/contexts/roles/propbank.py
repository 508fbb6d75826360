"""NLTK's sample of PropBank, re-parsed by spaCy so that the labeller trains on the kind of tree it will meet."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...corpora.load import load_corpus
from ...corpora.parsing import parse_of
from ...corpora.pipelines import ENGLISH
from ...corpora.shard import Parse
from ...corpora.tokens import tokens_of
from ...downloads import nltk_corpus
from .candidates import Forest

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
    for shard in load_corpus(sentences).parse()._shards:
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

"""A sentence vector that knows who did what to whom, and which words stand together.

Every word gets a code of +1s and -1s. The element-wise product of two codes is unlike either, and unlike the
product of any other two, so a sum of products still tells which pairs went into it. Shuffling one code first,
in a way fixed for each relation, makes the pair ordered. The sentence's vector joins three parts:

    meaning      the SIF vector
    roles        verbs bound to their doers and undergoers, in either voice
    neighbours   words bound to the next word and to the one after
"""

import functools
import zlib
from collections.abc import Iterator
from itertools import islice

import numpy as np
from gensim.models import KeyedVectors

from ..corpora.load import parse_texts
from ..corpora.source import Sentence
from ..downloads import nltk_path
from ..jit import compiled
from ..memory import require_memory
from ..vectors.lookup import embed, is_known, rarity, unit
from .arithmetic import sif
from .setup import Setup
from .texts import Texts

# Chosen on PAWS dev, STS dev, MSRP train and generated sentences; one setting for every task.
CODE_SIZE = 1024
ROLE_SHARE, NEIGHBOUR_SHARE = 0.12, 0.15  # of the squared length, and so of a cosine
SPELLING = 1.0  # how far a code follows the spelling and not the vector, which keeps similar names apart
RARITY_POWER = 0.5

_DOER, _UNDERGOER, _NEXT, _NEXT_BUT_ONE = range(4)


def structured(written: Texts, setup: Setup) -> np.ndarray:
    vectors, pipeline = setup.vectors, setup.pipeline
    require_memory((3 * len(written) + len(written.types)) * 2 * CODE_SIZE, "This composition", "compose fewer texts")
    sentences = list(parse_texts(written.tokens, pipeline))
    tokens = (token for sentence in sentences for token in _regular(sentence))
    texts = Texts([list(islice(tokens, len(text))) for text in written.tokens], pipeline)
    meaning = sif(texts, setup)
    codes, weights = _codes(vectors, texts.types), rarity(vectors, texts.types) ** RARITY_POWER
    codes *= weights[:, None]
    shuffles = np.array([np.random.default_rng(relation).permutation(CODE_SIZE) for relation in range(4)])

    def bound(links: np.ndarray) -> np.ndarray:
        result = np.zeros((len(texts), CODE_SIZE), np.float32)
        for relation in np.unique(links[:, 2]):
            first, second, _ = links[links[:, 2] == relation].T
            shuffled = np.ascontiguousarray(codes[:, shuffles[relation]])
            _add_products(result, texts.owners()[first], codes, texts.ids[first], shuffled, texts.ids[second])
        return unit(result)

    parts = [
        np.sqrt(1 - ROLE_SHARE - NEIGHBOUR_SHARE) * unit(meaning),
        np.sqrt(ROLE_SHARE) * bound(_role_links(texts, sentences)),
        np.sqrt(NEIGHBOUR_SHARE) * bound(_neighbour_links(texts)),
    ]
    return np.hstack(parts, dtype=np.float32) * is_known(meaning)[:, None]


@functools.cache
def _irregular_verbs() -> dict[str, str]:
    with nltk_path("corpora/wordnet").join("verb.exc").open(encoding="utf-8") as lines:
        return {form: base for form, base, *_ in map(str.split, lines)}


def _regular(sentence: Sentence) -> list[str]:
    """A passive turns "saw" into "seen". Both become "see", so that the voice leaves no trace in the verb."""
    return [
        _irregular_verbs().get(token.lower(), token) if tag in ("VBD", "VBN") else token
        for token, tag in zip(sentence.tokens, sentence.tags, strict=True)
    ]


def _codes(vectors: KeyedVectors, words: list[str]) -> np.ndarray:
    """The signs of random projections: words with a high cosine agree in most places."""
    codes = unit(embed(vectors, words)) @ np.random.default_rng(0).standard_normal((vectors.vector_size, CODE_SIZE))
    for code, word in zip(codes, words, strict=True):
        code += SPELLING * np.random.default_rng(zlib.crc32(word.lower().encode())).standard_normal(CODE_SIZE)
    return np.sign(codes).astype(np.float32)


@compiled
def _add_products(
    result: np.ndarray, rows: np.ndarray, a: np.ndarray, a_rows: np.ndarray, b: np.ndarray, b_rows: np.ndarray
) -> None:
    for link in range(len(rows)):
        total, first, second = result[rows[link]], a[a_rows[link]], b[b_rows[link]]
        for k in range(len(total)):
            total[k] += first[k] * second[k]


def _neighbour_links(texts: Texts) -> np.ndarray:
    """Rows of (word, later word, relation). Words are positions in `texts.ids`."""
    owners, links = texts.owners(), []
    for gap, relation in ((1, _NEXT), (2, _NEXT_BUT_ONE)):
        first = np.flatnonzero(owners[gap:] == owners[:-gap])
        links.append(np.column_stack([first, first + gap, np.full_like(first, relation)]))
    return np.concatenate(links)


def _role_links(texts: Texts, sentences: list[Sentence]) -> np.ndarray:
    """Rows of (verb, participant, relation)."""
    links, start = [], 0
    for sentence in sentences:
        links += [(start + verb, start + word, role) for verb, word, role in _participants(sentence)]
        start += len(sentence.tokens)
    rows = np.array(links, int).reshape(-1, 3)
    rows = rows[texts.kept[rows[:, :2]].all(axis=1)]
    rows[:, :2] = (np.cumsum(texts.kept) - 1)[rows[:, :2]]
    return rows


def _participants(sentence: Sentence) -> Iterator[tuple[int, int, int]]:
    """A passive gives the links of its active: "laughed at Mary" and "Mary was laughed at" agree."""
    heads, labels = sentence.heads, sentence.labels
    for word, (head, label) in enumerate(zip(heads, labels, strict=True)):
        if label == "nsubj":
            yield head, word, _DOER
        elif label in ("dobj", "obj", "nsubjpass", "nsubj:pass", "attr"):
            yield head, word, _UNDERGOER
        elif label == "pobj":
            is_agent = sentence.tokens[head].lower() == "by"
            yield heads[head], word, _DOER if is_agent else _UNDERGOER

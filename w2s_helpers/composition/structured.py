"""A sentence vector that knows who did what to whom, and which words stand together.

Every word gets a long random code. The element-wise product of two codes is unlike either, and unlike the
product of any other two, so a sum of products still tells which pairs went into it. Shuffling one code first,
in a way fixed for each relation, makes the pair ordered. The sentence's vector joins three parts:

    meaning      the SIF vector
    roles        doers and undergoers, in either voice, each bound to its role and more weakly to its verb
    neighbours   words bound to the next word and to the one after
"""

import functools
import zlib
from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..corpora import pipelines
from ..corpora.language import foreign_rows
from ..corpora.load import parse_texts
from ..corpora.shard import Sentence
from ..machine.downloads import nltk_path
from ..machine.errors import MissingDataError, warn
from ..machine.jobs import compiled, require_memory
from ..vectors.lookup import is_known, unit
from .sums import fit_sif, sif
from .texts import Learned, Setup, Texts, common_words

DOER, UNDERGOER = range(2)

# The labels of spaCy's English, of Universal Dependencies, and of its German (TIGER).
_ROLES = {
    "nsubj": DOER,
    "obl:agent": DOER,
    "nsubjpass": UNDERGOER,
    "nsubj:pass": UNDERGOER,
    "dobj": UNDERGOER,
    "obj": UNDERGOER,
    "attr": UNDERGOER,
    # The object of a preposition, where it hangs from the verb.
    "obl": UNDERGOER,
    "obl:arg": UNDERGOER,
    "obl:mod": UNDERGOER,
    # German: the accusative, the dative, and what the subject is said to be.
    "oa": UNDERGOER,
    "da": UNDERGOER,
    "pd": UNDERGOER,
}
_GERMAN_PASSIVE = set("werde wirst wird werden werdet wurde wurdest wurden wurdet würde würden worden".split())

# Chosen on PAWS dev, STS dev and generated sentences; one setting for every task.
CODE_SIZE = 1024
ROLE_SHARE, NEIGHBOUR_SHARE = 0.26, 0.15  # of the squared length, and so of a cosine
VERB_SHARE = 0.25  # of a role; the rest is the same for every verb, so who does it counts whatever it is called
SPELLING = 1.0  # how far a code follows the spelling and not the vector, which keeps similar names apart
ROLE_SPELLING = 0.3  # the same for a role's common nouns, which a synonym should be able to replace
RARITY_POWER = 0.5

_NEXT, _NEXT_BUT_ONE = 2, 3  # relations, numbered after the two roles
_TEXTS_AT_ONCE = 2000


def require_roles(pipeline: str) -> None:
    """Refuse a pipeline whose parser would find no subjects or objects that we know by name."""
    if pipeline == pipelines.ENGLISH:
        return
    labels = set(pipelines.parser(pipeline).pipe_labels.get("parser", ()))
    if not labels:
        raise MissingDataError(
            f"The spaCy pipeline {pipeline!r} has no dependency parser, so it finds no roles: set pipeline to a trained"
            " one for its language, or use another composition."
        )
    if not labels & {"nsubj", "sb"} or not labels & {"dobj", "obj", "oa"}:
        raise MissingDataError(
            f"The spaCy pipeline {pipeline!r} labels subjects and objects in a way that is not known here, so it finds"
            " no roles: use one with the labels of Universal Dependencies, or another composition."
        )


def participants(sentence: Sentence) -> Iterator[tuple[int, int, int]]:
    """Places of (verb, participant), and the role. A passive gives those of its active.

    So "laughed at Mary" and "Mary was laughed at" agree.
    """
    heads, labels = sentence.heads, sentence.labels
    for word, (head, label) in enumerate(zip(heads, labels, strict=True)):
        if label == "sb":
            verb, is_passive = _german_main_verb(sentence, head)
            yield verb, word, UNDERGOER if is_passive else DOER
        elif label in _ROLES:
            yield _german_main_verb(sentence, head)[0], word, _ROLES[label]
        elif label == "pobj":
            is_agent = sentence.tokens[head].lower() == "by"
            yield heads[head], word, DOER if is_agent else UNDERGOER
        elif label == "nk" and sentence.tags[head].startswith("APPR") and sentence.tags[word] in ("NN", "NE", "PPER"):
            yield _german_main_verb(sentence, heads[head])[0], word, DOER if labels[head] == "sbp" else UNDERGOER


def _german_main_verb(sentence: Sentence, verb: int) -> tuple[int, bool]:
    """And whether it is passive. In German trees the subject hangs from the auxiliary, above the main verb."""
    is_passive = False
    while sentence.tags[verb].startswith(("VA", "VM")):
        below = [word for word, head in enumerate(sentence.heads) if head == verb and sentence.labels[word] == "oc"]
        if not below or below[0] == verb:
            break
        is_passive = sentence.tokens[verb].lower() in _GERMAN_PASSIVE and sentence.tags[below[0]] == "VVPP"
        verb = below[0]
    return verb, is_passive


def fit(texts: Texts, setup: Setup) -> Learned:
    """Only SIF's direction is learned."""
    require_roles(setup.pipeline)
    return fit_sif(texts, setup)


def structured(written: Texts, setup: Setup) -> np.ndarray:
    """Meaning, roles and neighbours side by side."""
    width = setup.vectors.vector_size + 2 * CODE_SIZE
    require_memory(len(written) * width, "This composition", "compose fewer texts")
    _warn_of_wrong_parser(written, setup)
    result = np.empty((len(written), width), np.float32)
    parsed = parse_texts(written.tokens, setup.pipeline)
    shares = np.sqrt([1 - ROLE_SHARE - NEIGHBOUR_SHARE, ROLE_SHARE, NEIGHBOUR_SHARE], dtype=np.float32)
    for start in range(0, len(written), _TEXTS_AT_ONCE):
        block = written.tokens[start : start + _TEXTS_AT_ONCE]
        found = parts(block, parsed, setup)
        result[start : start + len(block)] = np.hstack(
            [share * part for share, part in zip(shares, found, strict=True)]
        )
    return result


def _warn_of_wrong_parser(texts: Texts, setup: Setup) -> None:
    """Vectors from a file do not say what their language is, so they get the English parser."""
    common = common_words(setup.vectors)
    if pipelines.language(setup.pipeline) != "en" or not common or common >= {"the", "with", "which"}:
        return
    if rows := foreign_rows(texts.tokens):
        warn(
            f"The English parser finds no true roles in {len(rows):,} of these texts: set pipeline to their language's."
        )


def parts(block: list[list[str]], parsed: Iterator[Sentence], setup: Setup) -> list[np.ndarray]:
    """Meaning, roles and neighbours, as unit vectors. It takes from `parsed` the sentences that make up the block."""
    sentences = []
    missing = sum(map(len, block))
    while missing:
        sentences.append(next(parsed))
        missing -= len(sentences[-1].tokens)
    tokens = (token for sentence in sentences for token in _regular(sentence))
    texts = setup.split([list(islice(tokens, len(text))) for text in block])
    meaning = unit(sif(texts, setup))

    words = setup.look_up(texts)
    weights = words.rarity(setup.vectors).astype(np.float32)[:, None] ** RARITY_POWER
    by_vector, by_spelling = _projections(words.matrix(), texts.types)
    is_name = np.array([word[:1].isupper() for word in texts.types], bool) | ~is_known(by_vector)
    spelling_share = np.where(is_name, SPELLING, ROLE_SPELLING).astype(np.float32)[:, None]
    sharp = np.sign(by_vector + SPELLING * by_spelling) * weights
    fillers = unit(by_vector + spelling_share * by_spelling) * weights
    verbs = (1 - VERB_SHARE) ** 0.5 + VERB_SHARE**0.5 * by_vector

    def bound(links: np.ndarray, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        result = np.zeros((len(texts), CODE_SIZE), np.float32)
        for relation in np.unique(links[:, 2]):
            first, second, _ = links[links[:, 2] == relation].T
            shuffled = seconds.take(np.random.default_rng(relation).permutation(CODE_SIZE), axis=1)
            _add_products(result, texts.owners()[first], firsts, texts.ids[first], shuffled, texts.ids[second])
        return unit(result) * is_known(meaning)[:, None]

    return [meaning, bound(_role_links(texts, sentences), verbs, fillers), bound(_neighbour_links(texts), sharp, sharp)]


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


def _projections(matrix: np.ndarray, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Random numbers for each word: some that agree as far as the vectors do, and some that only its spelling sets."""
    directions = np.random.default_rng(0).standard_normal((matrix.shape[1], CODE_SIZE), np.float32)
    noise = np.empty((len(words), CODE_SIZE), np.float32)
    for row, word in zip(noise, words, strict=True):
        np.random.default_rng(zlib.crc32(word.lower().encode())).standard_normal(out=row, dtype=np.float32)
    return unit(matrix) @ directions, noise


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
    owners = texts.owners()
    links = []
    for gap, relation in ((1, _NEXT), (2, _NEXT_BUT_ONE)):
        first = np.flatnonzero(owners[gap:] == owners[:-gap])
        links.append(np.column_stack([first, first + gap, np.full_like(first, relation)]))
    return np.concatenate(links)


def _role_links(texts: Texts, sentences: list[Sentence]) -> np.ndarray:
    """Rows of (verb, participant, relation)."""
    links = []
    start = 0
    for sentence in sentences:
        links += [(start + verb, start + word, role) for verb, word, role in participants(sentence)]
        start += len(sentence.tokens)
    rows = np.array(links, int).reshape(-1, 3)
    rows = rows[texts.is_word[rows[:, :2]].all(axis=1)]
    rows[:, :2] = (np.cumsum(texts.kept) - 1)[rows[:, :2]]  # a later word of a phrase gets the place of its first
    return rows

"""What the built-in encoder's teachers say: two transformers of meaning, and the parser of who did what."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from w2s_helpers.composition.encoder import tokens_of
from w2s_helpers.composition.transformer import MINILM, Transformer
from w2s_helpers.corpora import pipelines
from w2s_helpers.corpora.tokens import likely_spaces
from w2s_helpers.machine import cache
from w2s_helpers.machine.jobs import progress
from w2s_helpers.training.distil import answers

# One knows a paraphrase and the other a topic. Side by side, they beat either on STS dev.
PARAPHRASER = "sentence-transformers/paraphrase-MiniLM-L6-v2"
_AT_ONCE = 10_000  # texts; an interrupted run loses no more

DOER, UNDERGOER = 1, -1
_SHARE_A_ROLE = {"amod", "compound", "conj", "appos", "nummod"}  # with the noun on which they depend


def _kept(label: str, texts: Sequence[str], answer) -> np.ndarray:
    """The `answer` to each batch of texts, joined. Each goes to the cache as soon as it is there."""
    parts = []
    for start in progress(label, range(0, len(texts), _AT_ONCE)):
        batch = list(texts[start : start + _AT_ONCE])
        folder = cache.entry(
            "recordings",
            cache.key(label, batch),
            label,
            lambda folder, batch=batch: np.save(folder / "rows.npy", answer(batch)),
        )
        parts.append(np.load(folder / "rows.npy"))
    return np.concatenate(parts)


def meanings(texts: Sequence[str]) -> np.ndarray:
    """Both transformers' unit vectors, side by side."""
    return np.hstack([answers(Transformer(name), list(texts), name) for name in (PARAPHRASER, MINILM)])


def roles(texts: Sequence[str]) -> list[np.ndarray]:
    """For each text, and each of its tokens: DOER, UNDERGOER or 0."""
    parser = pipelines.parser(pipelines.ENGLISH)

    def answer(batch: list[str]) -> np.ndarray:
        docs = (Doc(parser.vocab, tokens, likely_spaces(tokens)) for tokens in map(tokens_of, batch))
        return np.array([_role(token) for doc in parser.pipe(docs, batch_size=256) for token in doc], np.int8)

    ends = np.cumsum([len(tokens_of(text)) for text in texts])
    return np.split(_kept("The parser's roles", texts, answer), ends[:-1])


def _role(token) -> int:
    """The same in either voice: "laughed at Mary" and "Mary was laughed at" agree."""
    while token.dep_ in _SHARE_A_ROLE and token.head.tag_.startswith(("NN", "PRP")):
        token = token.head
    if token.dep_ == "nsubj":
        return DOER
    if token.dep_ in ("dobj", "nsubjpass", "attr", "dative") and token.tag_ not in ("IN", "TO"):
        return UNDERGOER
    if token.dep_ == "pobj" and token.head.head.tag_.startswith("VB"):
        return DOER if token.head.dep_ == "agent" else UNDERGOER
    return 0

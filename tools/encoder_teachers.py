"""What the built-in encoder's teachers say: two transformers of meaning, and the parser of who did what."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from spacy.tokens import Doc, DocBin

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


def meanings(texts: Sequence[str]) -> np.ndarray:
    """Both transformers' unit vectors, side by side."""
    return np.hstack([answers(Transformer(name), list(texts), name) for name in (PARAPHRASER, MINILM)])


def parses(texts: Sequence[str]) -> Iterator[Doc]:
    """Of the encoder's own tokens."""
    parser = pipelines.parser(pipelines.ENGLISH)

    def parse(batch: list[str], folder: Path) -> None:
        docs = (Doc(parser.vocab, tokens, likely_spaces(tokens)) for tokens in map(tokens_of, batch))
        DocBin(["TAG", "HEAD", "DEP"], docs=parser.pipe(docs, batch_size=256)).to_disk(folder / "docs.spacy")

    for start in progress("Reading the parses", range(0, len(texts), _AT_ONCE)):
        batch = list(texts[start : start + _AT_ONCE])
        key = cache.key("parses", pipelines.version(pipelines.ENGLISH), batch)
        folder = cache.entry("recordings", key, "the parses of lessons", functools.partial(parse, batch))
        yield from DocBin().from_disk(folder / "docs.spacy").get_docs(parser.vocab)

"""Dependency parsing with spaCy, one cached shard at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from .. import cache, parallel
from ..errors import MissingDataError
from . import pipelines
from .shard import Parse, Shard, read_parse, write_parse
from .source import Sentence

_BATCH_TOKENS = 10_000


def parse_shards(shards: Sequence[Shard]) -> None:
    """Parse, side by side, those that have no parse yet."""
    parallel.run(_parse, [shard for shard in shards if not _stored(shard)], "Parsing")


def parse_of(shard: Shard) -> Parse:
    """A shard's own parse, or the cached one, or a new one."""
    return read_parse(_stored(shard) or _parse(shard), shard.length)


def parse_key(shard: Shard) -> str:
    """Changes whenever the parse would."""
    if brings_parse(shard):
        return shard.key
    return cache.key("parse", shard.key, pipelines.version(shard.pipeline), revision=0)


def brings_parse(shard: Shard) -> bool:
    """Whether it came from a treebank."""
    return (shard.folder / "parse.npy").exists()


def _stored(shard: Shard) -> Path | None:
    return shard.folder if brings_parse(shard) else cache.find("parses", parse_key(shard))


def _parse(shard: Shard) -> Path:
    def build(folder: Path) -> None:
        write_parse(folder, list(parse_sentences(words_and_spaces(shard), shard.pipeline)))

    return cache.entry("parses", parse_key(shard), cache.label_of(shard.folder), build)


def words_and_spaces(shard: Shard) -> Iterator[tuple[list[str], list[bool]]]:
    """Of all the shard's sentences, even if a sample ends within it, so that a larger sample can reuse the parse."""
    words = shard.types()[shard.array("tokens")].tolist()
    spaces = shard.array("spaces").tolist()
    return ((words[start:end], spaces[start:end]) for start, end in pairwise(shard.array("bounds").tolist()))


def parse_sentences(sentences: Iterable[tuple[list[str], list[bool]]], pipeline: str) -> Iterator[Sentence]:
    """Parse sentences, each given as its tokens and whether a space follows them."""
    from spacy.tokens import Doc
    from spacy.training.batchers import minibatch_by_words

    nlp = pipelines.parser(pipeline)
    if "parser" not in nlp.pipe_names:
        raise MissingDataError(f"The spaCy pipeline {pipeline!r} has no dependency parser.")
    docs = (
        Doc(nlp.vocab, words, spaces, sent_starts=[at == 0 for at in range(len(words))]) for words, spaces in sentences
    )
    for batch in minibatch_by_words(docs, _BATCH_TOKENS):
        for doc in nlp.pipe(batch, batch_size=len(batch)):
            yield Sentence(
                tokens=[token.text for token in doc],
                heads=[token.head.i for token in doc],
                labels=[token.dep_ for token in doc],
                tags=[token.tag_ or token.pos_ for token in doc],
            )

"""A stored parse as spaCy's own objects, for users' functions.

Dependency parsing with spaCy, one cached shard at a time.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..machine import cache
from ..machine import jobs as parallel
from ..machine.errors import MissingDataError
from . import pipelines
from .shard import Parse, Sentence, Shard, read_parse, write_parse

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
    return cache.key("parse", shard.key, pipelines.version(shard.pipeline))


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


if TYPE_CHECKING:
    from spacy.tokens import Doc

_ANALYSIS: list[int | str] = ["POS", "MORPH", "LEMMA"]


def docs_of(shard: Shard, types: np.ndarray) -> Iterator["Doc"]:
    """A Doc for each sentence, with its words spelled as in `types`."""
    from spacy.parts_of_speech import IDS
    from spacy.tokens import Doc

    nlp = pipelines.annotator(shard.pipeline)
    parse = parse_of(shard)
    spans = [slice(start, end) for start, end in pairwise(shard.bounds().tolist())]
    written = shard.types()[shard.tokens()].tolist()
    spaces = shard.array("spaces").tolist()
    if "morphologizer" in nlp.pipe_names:  # a network, which has to read each sentence
        docs = nlp.pipe(Doc(nlp.vocab, written[span], spaces[span]) for span in spans)
        analysis = np.concatenate([doc.to_array(_ANALYSIS) for doc in docs])
    else:
        analysis = _by_rule(nlp, shard, parse)

    if brings_parse(shard):  # a treebank knows better
        own = np.array([IDS.get(name, 0) for name in parse.names], np.uint64)[parse.tags]
        analysis[:, 0] = np.where(own > 0, own, analysis[:, 0])
    lemmas: Any = shard.own_lemmas()
    if lemmas is None and pipelines.tokenizer_gives_lemmas(shard.pipeline):
        lemmas = [lemma for span in spans for lemma in pipelines.tokenizers_lemmas(written[span], shard.pipeline)]
    if lemmas is not None:
        analysis[:, 2] = [nlp.vocab.strings.add(lemma) for lemma in lemmas]

    names = np.array([nlp.vocab.strings.add(name) for name in parse.names], np.uint64)
    distances = (parse.heads - np.arange(len(written))).astype(np.int64).view(np.uint64)
    table: Any = np.column_stack([analysis, names[parse.tags], names[parse.labels], distances])
    columns: Any = [*_ANALYSIS, "TAG", "DEP", "HEAD"]
    spelled = types[shard.tokens()].tolist()
    for span in spans:
        yield Doc(nlp.vocab, spelled[span], spaces[span]).from_array(columns, table[span])


def _by_rule(nlp: Any, shard: Shard, parse: Parse) -> np.ndarray:
    """The pipeline's rules look at a word, its tag and its relation, so each such triple is asked about once."""
    from spacy.parts_of_speech import IDS
    from spacy.tokens import Doc

    names = np.array(parse.names, object)
    triple_of, triples = pd.MultiIndex.from_arrays([shard.tokens(), parse.tags, parse.labels]).factorize()
    words, tags, labels = (triples.get_level_values(level).to_numpy() for level in range(3))
    universal = [tag if tag in IDS else "" for tag in names[tags]]  # as in treebanks
    distinct: Any = Doc(
        nlp.vocab, shard.types()[words].tolist(), tags=names[tags].tolist(), pos=universal, deps=names[labels].tolist()
    )
    for name in ("attribute_ruler", "lemmatizer"):
        if name in nlp.pipe_names and type(step := nlp.get_pipe(name)).__name__ != "EditTreeLemmatizer":
            step(distinct)
    return distinct.to_array(_ANALYSIS)[triple_of]

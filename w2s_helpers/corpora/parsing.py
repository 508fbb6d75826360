"""What a spaCy pipeline says of a corpus: dependency trees, one cached shard at a time, and lemmas."""

import functools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..machine import cache, jobs
from ..machine.errors import MissingDataError
from . import pipelines
from .shard import Parse, Sentence, Shard, read_parse, write_parse
from .tokens import is_word, likely_spaces, lower_for

if TYPE_CHECKING:
    from spacy.tokens import Doc

    from .corpus import Corpus

_BATCH_TOKENS = 10_000
_ANALYSIS: list[int | str] = ["POS", "MORPH", "LEMMA"]

_REACH = 3  # tokens to either side of a word that the tagger sees
_MOST_WORDS = 250_000  # the commonest; the others are their own lemmas
_MOST_VOTES = 11
_PLACES_PER_DOC = 100
_PLACES_PER_JOB = 20_000


def parse_shards(shards: Sequence[Shard]) -> None:
    """Parse, side by side, those that have no parse yet."""
    jobs.run(_parse, [shard for shard in shards if not _stored(shard)], "Parsing")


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
    whole = shard.whole()
    words, spaces = whole.written(), whole.array("spaces").tolist()
    return ((words[span], spaces[span]) for span in whole.spans())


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


def docs_of(shard: Shard, types: np.ndarray) -> Iterator["Doc"]:
    """A Doc for each sentence, with its words spelled as in `types`."""
    from spacy.parts_of_speech import IDS
    from spacy.tokens import Doc

    nlp = pipelines.annotator(shard.pipeline)
    parse = parse_of(shard)
    spans = shard.spans()
    written = shard.written()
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


def lemmas_of(corpus: "Corpus") -> dict[str, str]:
    """The lemma of each word in lower case, if that is another word: the one that it gets most often.

    A treebank has its own. Tagging any other corpus would take as long as parsing it, so the pipeline sees each word in
    only a few of its places.
    """
    key = cache.key("lemmas", corpus.fingerprint, pipelines.version(corpus.pipeline))
    table = cache.table(key, f"{corpus.name}: lemmas", lambda: _lemma_table(corpus))
    return dict(zip(table["word"], table["lemma"], strict=True))


def _lemma_table(corpus: "Corpus") -> pd.DataFrame:
    lower = lower_for(corpus.pipeline)
    votes = Counter[tuple[str, str]]()
    for shard in corpus.shards:
        if lemmas := shard.own_lemmas():
            votes.update(zip(map(lower, shard.written()), map(lower, lemmas), strict=True))
    if votes.total() < sum(shard.length for shard in corpus.shards):
        in_treebank = {word for word, _ in votes}
        votes.update((word, lower(lemma)) for word, lemma in _by_pipeline(corpus) if word not in in_treebank)
    chosen: dict[str, str] = {}
    for word, lemma in sorted(votes, key=lambda vote: (-votes[vote], vote[0] != vote[1])):  # in a tie, a word stays
        chosen.setdefault(word, lemma)
    changed = [(word, lemma) for word, lemma in chosen.items() if lemma != word and is_word(lemma)]
    return pd.DataFrame(changed, columns=["word", "lemma"])


def _by_pipeline(corpus: "Corpus") -> Iterator[tuple[str, str]]:
    """A word and its lemma, for each of the `_places`."""
    pipeline = corpus.pipeline
    has_lemmatiser = any("lemmatizer" in name for name in pipelines.annotator(pipeline).pipe_names)
    if not has_lemmatiser and not pipelines.tokenizer_gives_lemmas(pipeline):
        raise MissingDataError(f"The spaCy pipeline {pipeline!r} has no lemmatiser.")
    words, places = _places(corpus)
    batches = [places[start : start + _PLACES_PER_JOB] for start in range(0, len(places), _PLACES_PER_JOB)]
    lemmatise = functools.partial(_lemmatise if has_lemmatiser else _by_tokenizer, pipeline=pipeline)
    return zip(words, chain.from_iterable(jobs.run(lemmatise, batches, "Finding lemmas")), strict=True)


def _by_tokenizer(places: np.ndarray, pipeline: str) -> list[str]:
    return [pipelines.tokenizers_lemmas(place.tolist(), pipeline)[_REACH] for place in places]


def _places(corpus: "Corpus") -> tuple[list[str], np.ndarray]:
    """Words, and a row of tokens around each. The commoner a word, the more places it gets, spread over the text."""
    spellings = corpus.spellings(lowercase=True)
    counts = corpus.counts_under(spellings)
    wanted = np.minimum(2 * np.log10(counts.clip(1)).astype(int) + 1, np.minimum(counts, _MOST_VOTES))
    wanted[np.argsort(-counts, kind="stable")[_MOST_WORDS:]] = 0
    wanted[[not any(map(str.isalpha, name)) for name in spellings.names]] = 0
    seen = np.zeros_like(counts)
    words = []
    rows = []
    for shard in corpus.shards:
        tokens, sentences = shard.tokens(), shard.sentence_numbers()
        numbers = spellings.of(shard)[tokens]
        nth = seen[numbers] + pd.Series(numbers).groupby(numbers).cumcount().to_numpy()
        np.add.at(seen, numbers, 1)
        taken = np.flatnonzero(nth * wanted[numbers] % counts[numbers].clip(1) < wanted[numbers])  # evenly spaced
        around = (taken[:, None] + np.arange(-_REACH, _REACH + 1)).clip(-1, len(tokens))
        inside = np.append(sentences, -1)[around] == sentences[taken, None]
        rows.append(np.where(inside, shard.types()[np.append(tokens, 0)[around]], "."))
        words += spellings.names[numbers[taken]].tolist()
    return words, np.concatenate(rows)


def _lemmatise(places: np.ndarray, pipeline: str) -> list[str]:
    from spacy.tokens import Doc

    nlp = pipelines.annotator(pipeline)
    runs = (
        places[start : start + _PLACES_PER_DOC].ravel().tolist() for start in range(0, len(places), _PLACES_PER_DOC)
    )
    given = ["-"] * _REACH + [""] + ["-"] * _REACH  # the lemmatiser passes over a token that has a lemma
    docs = (Doc(nlp.vocab, run, likely_spaces(run), lemmas=given * (len(run) // len(given))) for run in runs)
    return [doc[at].lemma_ for doc in nlp.pipe(docs, batch_size=8) for at in range(_REACH, len(doc), len(given))]

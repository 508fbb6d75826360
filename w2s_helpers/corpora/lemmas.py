"""Each word's base form, from a treebank's own column of them or else from the spaCy pipeline.

Tagging all of a large corpus takes as long as parsing it. So the pipeline sees each word in a few of its places,
and the word takes the lemma that it gets most often there.
"""

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..machine import cache
from ..machine import jobs as parallel
from ..machine.errors import MissingDataError
from . import pipelines
from .tokens import is_word, likely_spaces, lower_for

if TYPE_CHECKING:
    from .corpus import Corpus

_REACH = 3  # tokens to either side of a word that the tagger sees
_MOST_WORDS = 250_000  # the commonest; the others are their own lemmas
_MOST_VOTES = 11
_PLACES_PER_DOC = 100
_PLACES_PER_JOB = 20_000


def lemmas_of(corpus: "Corpus") -> dict[str, str]:
    """By words in lower case, for those whose lemma is another word."""
    has_own = any(shard.lemma_file for shard in corpus.shards)
    key = cache.key("lemmas", corpus.fingerprint, pipelines.version(corpus.pipeline), revision=int(has_own))
    table = cache.table(key, f"{corpus.name}: lemmas", lambda: _vote(corpus))
    return dict(zip(table["word"], table["lemma"], strict=True))


def _vote(corpus: "Corpus") -> pd.DataFrame:
    lower = lower_for(corpus.pipeline)
    tallies = []
    for shard in corpus.shards:
        if (lemmas := shard.own_lemmas()) is not None:
            tallies.append(_tally(shard.types(lowercase=True)[shard.tokens()], map(lower, lemmas)))
    if len(tallies) < len(corpus.shards):
        words, found = _by_pipeline(corpus)
        by_pipeline = _tally(words, map(lower, found))
        known = {word for tally in tallies for word in tally["word"]}
        tallies.append(by_pipeline[~by_pipeline["word"].isin(known)])
    tally = pd.concat(tallies).groupby(["word", "lemma"], sort=False, as_index=False)["count"].sum()
    tally["changes"] = tally["word"] != tally["lemma"]
    chosen = tally.sort_values(["count", "changes"], ascending=[False, True], kind="stable").drop_duplicates("word")
    return chosen.loc[chosen["changes"] & chosen["lemma"].map(is_word).astype(bool), ["word", "lemma"]].astype(str)


def _tally(words: Iterable[str], lemmas: Iterable[str]) -> pd.DataFrame:
    votes = pd.DataFrame({"word": list(words), "lemma": list(lemmas)}, dtype=object)
    return votes.value_counts(sort=False).reset_index()


def _by_pipeline(corpus: "Corpus") -> tuple[list[str], list[str]]:
    pipeline = corpus.pipeline
    has_lemmatiser = any("lemmatizer" in name for name in pipelines.annotator(pipeline).pipe_names)
    if not has_lemmatiser and not pipelines.tokenizer_gives_lemmas(pipeline):
        raise MissingDataError(f"The spaCy pipeline {pipeline!r} has no lemmatiser.")
    words, places = _places(corpus)
    jobs = [places[start : start + _PLACES_PER_JOB] for start in range(0, len(places), _PLACES_PER_JOB)]
    lemmatise = functools.partial(_lemmatise if has_lemmatiser else _by_tokenizer, pipeline=pipeline)
    return words, [lemma for job in parallel.run(lemmatise, jobs, "Finding lemmas") for lemma in job]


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

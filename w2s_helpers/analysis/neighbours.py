"""Nearest neighbours, and what kind of words they are."""

import difflib
import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..contexts.dependency import Dependency
from ..corpora import pipelines
from ..corpora.corpus import Corpus
from ..corpora.load import load_corpus
from ..corpora.parsing import docs_of, parse_of
from ..evaluation.benchmark import members_of
from ..evaluation.compare import gap_table
from ..evaluation.intervals import Estimate, resamples
from ..evaluation.wordnet import RELATIONS, relation
from ..machine import cache
from ..machine.downloads import wordnet
from ..machine.errors import InputError, MissingDataError, brief, choose, warn, whole_number
from ..vectors.kinds import SparseVectors
from ..vectors.lookup import NGRAMS, dense, embed, guesses, is_known, listed_words, row_products, rows_of, unit
from ..vectors.provenance import COUNTED, counts_and_source, knows_wordnet, provenance
from ..vectors.unseen_words import LookalikeVectors

Models = Mapping[str, KeyedVectors]

_CELLS_AT_ONCE = 20_000_000
_MOST_NOTES = 5
_REGULAR_ENDINGS = {r"s$": "", r"(es|ed|ing)$": "", r"ies$": "y", r"(ed|ing)$": "e", r"(.)\1(ed|ing)$": r"\1"}
_PARTS = {  # by the Penn Treebank's tags, and by the universal ones
    "noun": "NN NNS NOUN",
    "name": "NNP NNPS PROPN",
    "verb": "VB VBD VBG VBN VBP VBZ VERB",
    "adjective": "JJ JJR JJS ADJ",
    "adverb": "RB RBR RBS ADV",
}
_SAME_PART, _CHANCE = "same part of speech", "random words"


def neighbours(
    models: Models | KeyedVectors,
    words: Iterable[str],
    topn: int = 5,
    *,
    counts: bool = False,
    reruns: Sequence[KeyedVectors] = (),
    forms: bool = True,
    guess: bool | None = None,
) -> pd.DataFrame:
    """Rows of (word, model, rank, neighbour, cosine). A word with no vector gets a warning in place of rows.

    Args:
        models: Word vectors, or a dict of them by name.
        counts: Add how often each word and each neighbour occurs, if the vectors know.
        reruns: Other runs of the model. They add `steadiness`: the share of them that also have the neighbour.
        forms: With False, the word's own forms are left out, such as "mice" for "mouse".
        guess: By default a model of n-grams spells an unseen word, and any other leaves it out. True also lets `wiki`
            read it as a word that looks alike, and False leaves it out of all. `guessed_from` marks a guess.
    """
    models, words, reruns = named_models(models), listed_words(words), list(reruns)
    if not all(isinstance(model, KeyedVectors) for model in reruns):
        raise InputError(f"reruns is a list of word vectors, as w2s.reruns gives, not {brief(reruns)}.")
    table = neighbour_rows(models, words, topn, forms=forms, guess=guess)
    warn(*unknown_words(models, words, spelled_will_do=guess))
    if guess is None and "guessed_from" in table:
        spelled = table.loc[table["guessed_from"] != "", "word"].unique().tolist()
        warn(
            f"Words that were never seen ({len(spelled):,}) are spelled from their n-grams: {brief(spelled)}."
            " guess=False leaves them out."
        )
    if counts:
        table["word count"] = _counts(models, table, "word")
        table["count"] = _counts(models, table, "neighbour")
    if reruns:
        runs = {str(number): model for number, model in enumerate(reruns)}
        again = neighbour_rows(runs, list(set(words)), topn, forms=forms, guess=guess)
        votes = Counter(zip(again["word"], again["neighbour"], strict=True))
        table["steadiness"] = [
            votes[pair] / len(reruns) for pair in zip(table["word"], table["neighbour"], strict=True)
        ]
    return table


def side_by_side(
    models: Models | KeyedVectors, words: Iterable[str], topn: int = 5, *, forms: bool = True, guess: bool | None = None
) -> pd.DataFrame:
    """`neighbours` as the thesis prints them: a row for each word and a column for each model."""
    models, words = named_models(models), list(dict.fromkeys(listed_words(words)))
    cells = {name: dict.fromkeys(words, "(unknown word)") for name in models}
    for (name, word), found in neighbour_rows(models, words, topn, forms=forms, guess=guess).groupby(["model", "word"]):
        source = found.iloc[0].get("guessed_from")
        mark = "(spelled) " if source == NGRAMS else f"(read as {source}) " if source else ""
        cells[name][word] = mark + ", ".join(found["neighbour"])
    return pd.DataFrame(cells, pd.Index(words, name="word"), dtype=object)


def shared_contexts(counts: SparseVectors, first: str, second: str, topn: int = 4) -> list[str]:
    """The contexts that add most to the cosine of two words, in vectors from `method="count", reduction=None`."""
    if not isinstance(counts, SparseVectors):
        raise InputError("Shared contexts need vectors from method='count' with reduction=None.")
    products = dense(embed(counts, listed_words([first, second]))).prod(axis=0)
    best = np.argsort(-products)[: whole_number("topn", topn)]
    return [counts.contexts[column] for column in best if products[column] > 0]


def named_models(models: Models | KeyedVectors) -> Models:
    """One model or several, as a dict by name."""
    named = models if isinstance(models, Mapping) else {"vectors": models}
    if wrong := [model for model in named.values() if not isinstance(model, KeyedVectors)]:
        raise InputError(f"Give word vectors, as load_vectors does, not {brief(wrong[0])}.")
    return named


def neighbour_rows(
    models: Models, words: list[str], topn: int, *, forms: bool = True, guess: bool | None = None
) -> pd.DataFrame:
    """The table of `neighbours`, with no warnings."""
    topn = whole_number("topn", topn)
    rows = []
    for name, vectors in models.items():
        guessed = guesses(vectors, words)
        keys, pipeline = vectors.index_to_key, provenance(vectors).pipeline
        for at, cosines in _cosines(vectors, words, _may_guess(vectors, guess)):
            word = words[at]
            candidates = highest(cosines, topn if forms else topn + 1000)
            best = (row for row in candidates if forms or not are_forms(word, str(keys[row]), pipeline))
            for rank, row in enumerate(islice(best, topn), 1):
                rows.append((at, word, name, rank, keys[row], cosines[row], guessed.get(word, "")))
    rows.sort(key=lambda row: row[0])
    table = pd.DataFrame(
        [row[1:] for row in rows], columns=["word", "model", "rank", "neighbour", "cosine", "guessed_from"]
    )
    return table if table["guessed_from"].any() else table.drop(columns="guessed_from")


def _cosines(vectors: KeyedVectors, words: list[str], guess: bool) -> Iterator[tuple[int, np.ndarray]]:
    """For each word that has a vector: its place in `words`, and its cosine with every other word."""
    lengths = np.sqrt(row_products(vectors.vectors, vectors.vectors)).astype(np.float32)
    own_rows = rows_of(vectors, words)
    step = max(1, _CELLS_AT_ONCE // len(vectors))
    for start in range(0, len(words), step):
        queries = unit(embed(vectors, words[start : start + step], guess=guess))
        products = dense(queries @ vectors.vectors.T)
        for at in np.flatnonzero(is_known(queries)).tolist():
            cosines = np.divide(products[at], lengths, out=np.full_like(lengths, -np.inf), where=lengths > 0)
            if own_rows[start + at] >= 0:
                cosines[own_rows[start + at]] = -np.inf
            yield start + at, cosines


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest scores, best first, less any that is minus infinity."""
    best = np.sort(np.argpartition(-scores, min(count, len(scores) - 1))[:count])
    best = best[np.argsort(-scores[best], kind="stable")]
    return best[scores[best] > -np.inf]


def _may_guess(vectors: KeyedVectors, guess: bool | None) -> bool:
    """N-grams are a part of the model that was trained. A lookalike is another word, so it has to be asked for."""
    return not isinstance(vectors, LookalikeVectors) if guess is None else guess


def _counts(models: Models, table: pd.DataFrame, column: str) -> pd.Series:
    """How often each word of a column occurs in its row's model. An estimated count is left blank."""
    result = pd.Series(pd.NA, table.index, "Int64")
    for name, words in table.groupby("model")[column]:
        counts, source = counts_and_source(models[name])
        if source == COUNTED:
            rows = rows_of(models[name], words.tolist())
            result.loc[words.index] = np.where(rows >= 0, counts[rows], 0)
    return result


def unknown_words(models: Models, words: list[str], spelled_will_do: bool | None = True) -> list[str]:
    """A sentence for each of the first few words that some model lacks. `spelled_will_do` is `neighbours`' `guess`."""
    lacking: dict[str, list[str]] = {}
    for name, vectors in models.items():
        for at in np.flatnonzero(~is_known(embed(vectors, words, guess=_may_guess(vectors, spelled_will_do)))):
            lacking.setdefault(words[at], []).append(name)
    notes = [
        f"“{word}” is not in the vocabulary of {', '.join(map(str, names))}.{_advice(models[names[0]], word)}"
        for word, names in islice(lacking.items(), _MOST_NOTES)
    ]
    if rest := list(lacking)[_MOST_NOTES:]:
        notes.append(f"Nor are {len(rest):,} more: {brief(rest)}.")
    return notes


def _advice(vectors: KeyedVectors, word: str) -> str:
    if len(parts := word.split()) > 1:
        return f" It is {len(parts)} words: ask about one at a time, or load the corpus with phrases=True."
    if guessed := guesses(vectors, [word]):
        return f" Its vector would only be a guess from {guessed[word]}, so it is left out."
    word = word.lower()[:100]
    near = difflib.get_close_matches(word, vectors.index_to_key[:100_000], 20, 0.75)
    swaps = {word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)}
    near.sort(key=lambda other: other not in swaps)  # two swapped letters are the likeliest typo
    return f" Near spellings: {', '.join(near[:5])}." if near else ""


def are_forms(first: str, second: str, pipeline: str) -> bool:
    """Whether they can have the same base form, as mouse and mice or better and best do. Case is ignored."""
    return not _base_forms(first.lower(), pipeline).isdisjoint(_base_forms(second.lower(), pipeline))


@functools.lru_cache(maxsize=100_000)
def _base_forms(word: str, pipeline: str) -> set[str]:
    """The word itself, and all that it may be an inflection of."""
    if pipelines.language(pipeline) == "en":
        word = re.sub("['’]s?$", "", word)
        # WordNet knows the irregular forms. A word that it lacks, such as "selfies", is taken to be regular.
        known = {base for part in "nva" for base in wordnet()._morphy(word, part)}
        regular = (re.sub(f"(?<=..){ending}", base, word) for ending, base in _REGULAR_ENDINGS.items())
        return {word, *(known or regular)}
    nlp = pipelines.annotator(pipeline)
    if not any("lemmatizer" in name for name in nlp.pipe_names):
        raise MissingDataError(
            f"forms=False needs a lemmatiser, and the spaCy pipeline {pipeline!r} of these vectors has none: name one"
            ' that has in vectors.about["pipeline"].'
        )
    docs = nlp.pipe([word, word.capitalize()])  # a capital is how it knows a German noun
    return {word, *(doc[0].lemma_.lower() for doc in docs if len(doc) == 1 and doc[0].lemma_)}


def neighbour_profile(models: Models, corpus: Corpus, topn: int = 10) -> pd.DataFrame:
    """Each model's shares of neighbours: by WordNet relation, functional, and with the word's part of speech.

    The words are 500 common ones of `corpus`, which is parsed. WordNet's columns are for English only, and a pipeline
    with no parser gives no rows. The last row is for random words.
    """
    try:
        marks = _marks(models, corpus, topn, [*named_models(models), _CHANCE])
    except MissingDataError as no_parser:
        warn(f"Neighbours cannot be judged. {no_parser}")
        return pd.DataFrame(columns=[_SAME_PART], dtype=float)
    return marks.groupby("model", sort=False).mean()


def neighbour_gap(models: Models, corpus: Corpus, first: str, second: str, topn: int = 10) -> pd.DataFrame:
    """By how much the model named `first` exceeds `second` in its shares of `neighbour_profile`, with 95% intervals."""
    marks = _marks(models, corpus, topn, [first, second]).filter(["functional", _SAME_PART]).astype(float)
    signs = np.repeat([1, -1], len(marks) // 2)
    pairs = marks.index.to_frame()
    gaps = {}
    for kind, marked in marks.items():
        gap = 2 * np.mean(signs * marked)
        usual = marked.groupby("word").transform("mean")  # what both models find for a word is no noise in their gap
        influence = (2 * signs * (marked - usual).to_numpy() - gap) / len(marks)
        draws = gap + resamples(np.arange(len(marks))) @ influence
        gaps[kind] = Estimate(draws, influence, members_of(pairs["word"], pairs["neighbour"]))
    return gap_table(gaps)


def neighbour_overlap(models: Models, corpus: Corpus, topn: int = 10) -> pd.DataFrame:
    """The share of the neighbours of `neighbour_profile` that each two models have in common."""
    found = _profiled_pairs(models, _parts_of_speech(load_corpus(corpus)), topn, list(named_models(models)))
    pairs = {name: set(table.index) for name, table in found.items()}
    return pd.DataFrame({a: {b: len(pairs[a] & pairs[b]) / len(pairs[a]) for b in pairs} for a in pairs})


def _marks(models: Models, corpus: Corpus, topn: int, names: list[str]) -> pd.DataFrame:
    """For each of the named models, each word and each neighbour, which relations hold."""
    corpus = load_corpus(corpus)
    found = _profiled_pairs(models, _parts_of_speech(corpus), topn, names)
    if pipelines.language(corpus.pipeline) == "en":
        if informed := [str(name) for name, vectors in named_models(models).items() if knows_wordnet(vectors)]:
            warn(f"{', '.join(informed)} learned from WordNet, so WordNet's relations flatter their neighbours.")
        found = {name: _with_relations(table) for name, table in found.items()}
    return pd.concat([found[name] for name in names], keys=names, names=["model"])


def _with_relations(table: pd.DataFrame) -> pd.DataFrame:
    pairs = table.index.tolist()
    found = cache.table(  # WordNet takes seconds
        cache.key("relations", pairs),
        "relations of neighbours",
        lambda: pd.DataFrame({"relation": [relation(*pair) or "" for pair in pairs]}),
    )["relation"].set_axis(table.index)
    marks = {name: found == name for name in RELATIONS}
    marks["functional"] = found.isin(["synonym", "antonym", "hypernym", "co-hyponym"])
    return pd.DataFrame(marks | dict(table))


def _profiled_pairs(models: Models, parts: pd.Series, topn: int, names: list[str]) -> dict[str, pd.DataFrame]:
    """Neighbours of the same content words, out of the same candidates, and whether each shares its word's part."""
    models, topn = named_models(models), whole_number("topn", topn)
    pool = parts[np.all([rows_of(vectors, parts.index.tolist()) >= 0 for vectors in models.values()], axis=0)]
    pool = pool[pool.index.str.isalpha()].iloc[:20_000]
    # Common enough for a reliable vector, but not the hundred commonest, which are mostly grammar.
    content = 100 + np.flatnonzero(pool.iloc[100:5000].isin(["noun", "verb", "adjective"]))
    if not len(content) or topn >= len(pool):
        raise InputError("These models share too few words to compare their neighbours.")
    random = np.random.default_rng(0)
    probes = np.sort(random.choice(content, min(500, len(content)), replace=False))
    found = {}
    for name in names:
        vectors = choose("model", name, {_CHANCE: None, **models})
        matrix = unit(
            random.standard_normal((len(pool), 8)) if vectors is None else embed(vectors, pool.index.tolist())
        )
        cosines = dense(matrix[probes] @ matrix.T)
        cosines[np.arange(len(probes)), probes] = -np.inf
        words = pool.iloc[probes.repeat(topn)]
        near = pool.iloc[np.sort(np.argpartition(-cosines, topn, axis=1)[:, :topn]).ravel()]
        pairs = pd.MultiIndex.from_arrays([words.index, near.index], names=["word", "neighbour"])
        found[name] = pd.DataFrame({_SAME_PART: words.to_numpy() == near.to_numpy()}, pairs)
    return found


def _parts_of_speech(corpus: Corpus) -> pd.Series:
    """The commonest part of speech of each lower-cased word of a sample, from the commonest word down."""
    is_english = pipelines.language(corpus.pipeline) == "en"
    sample = corpus.sample(5_000_000 if is_english else 500_000)  # others are read once more, for the universal tags
    part_of = {tag: part for part, tags in _PARTS.items() for tag in tags.split()}

    def count() -> pd.DataFrame:
        found = []
        for shard in sample.shards:
            if is_english:
                parse = parse_of(shard)
                tags = np.array(parse.names, object)[parse.tags]
            else:
                tags = np.array([token.pos_ for doc in docs_of(shard, shard.types()) for token in doc])
            parts = pd.Series(tags).map(part_of).fillna("other")
            found.append(
                pd.DataFrame({"word": shard.types(lowercase=True)[shard.tokens()], "part": parts}).value_counts()
            )
        totals = pd.concat(found).groupby(["word", "part"]).sum().sort_values(ascending=False, kind="stable")
        return totals.reset_index().drop_duplicates("word")

    key = cache.key("parts of speech", sample.fingerprint, Dependency().prepare(sample))
    return cache.table(key, f"{sample.name}: parts of speech", count).set_index("word")["part"]

"""The exercises of chapters 1 to 5."""

from math import log
from typing import Any

import numpy as np
import pandas as pd

from ...contexts.window import Window
from ...corpora.load import load_corpus
from ...evaluation.catalogue import load_benchmark
from ...machine.errors import InputError, blaming, brief
from ...training.model import Model
from ...vectors.loading import load_vectors
from ...vectors.lookup import embed, unit
from ..exercises import Built, Exercise, Number, Scored, Word
from .contest import Function, OfPairs, both, called

_MOST_MERGED = 0.05  # of SimLex's words, that may become the same as another of them


def _pooling(pool: Function, _: Any) -> Scored:
    counts = load_corpus("brown").counts()
    task = load_benchmark("simlex999")

    def coverage(function: Function) -> float:
        totals = counts.groupby([called(function, str, word) for word in counts.index]).sum()
        pooled = pd.Series({word: called(function, str, word) for word in task.words()})
        if (merged := pooled.duplicated().mean()) > _MOST_MERGED:
            raise InputError(f"It pools too much: {merged:.0%} of SimLex's words become the same as another of them.")
        return (task.items[["first", "second"]].map(lambda word: totals.get(pooled[word], 0)) >= 30).all(axis=1).mean()

    return Scored(coverage(pool), coverage(str.lower))


def _trained(trainer: Any, own: Model, rival: Model) -> Scored:
    models = trainer.train(load_corpus("brown"), {"yours": own, "rival": rival}, vector_size=50, min_count=10)
    return both(models["yours"], models["rival"], "wordnet-synonyms")


def _weighting(weighting: Function, trainer: Any) -> Scored:
    return _trained(trainer, *(Model(Window(2), "count", weighting=way, reduction=None) for way in (weighting, "raw")))


def _context(context: Function, trainer: Any) -> Scored:
    return _trained(trainer, *(Model(kind, "count", reduction=None) for kind in (context, Window(10))))


def _one_vector(guess: Any, word: str, size: int) -> np.ndarray:
    wanted = f"It should return one vector of {size} numbers, but for {word!r} it gave"
    try:
        vector = np.array(guess, np.float32)
    except (TypeError, ValueError):
        raise InputError(f"{wanted} {brief(guess)}.") from None
    if guess is None:
        raise InputError(f"{wanted} None. If it has no idea, return np.zeros({size}).")
    if vector.ndim == 0 and np.isnan(vector):
        raise InputError(f"{wanted} nan, the mean of an empty list. If it has no idea, return np.zeros({size}).")
    if not vector.size:
        raise InputError(f"{wanted} an empty list. If it has no idea, return np.zeros({size}).")
    if vector.shape != (size,):
        raise InputError(f"{wanted} {brief(guess)}. A mean of vectors needs axis=0.")
    return vector


def _speller(spell: Function, _: Any) -> Scored:
    """Words with a prefix or a suffix are hidden from the vectors, and the function must stand in for them."""
    vectors = load_vectors("wiki-bow5")
    known = {word: vectors[word].copy() for word in vectors.index_to_key[:10_000]}
    mean = unit(np.mean(list(known.values()), axis=0, keepdims=True))
    hidden = [word for word in vectors.index_to_key[10_000:20_000] if word.isalpha() and len(word) > 7][:300]
    guesses = []
    for word in hidden:
        with blaming("function", spell, word):
            guess = spell(word, known)
        guesses.append(_one_vector(guess, word, vectors.vector_size))
    truth = unit(embed(vectors, hidden))
    cosines = (unit(np.nan_to_num(guesses)) * truth).sum(axis=1)
    return Scored(cosines.mean(), max((truth @ mean.T).mean(), 0.1))


def _similarity(similarity: Function, _: Any) -> Scored:
    window = load_vectors("wiki-bow5")
    syntax = load_vectors("wiki-deps")
    task = load_benchmark("wordsim353")
    pairs = task.items.assign(first=task.items["first"].str.lower(), second=task.items["second"].str.lower())
    known = pairs[["first", "second"]].map(lambda word: word in window and word in syntax).all(axis=1)
    return both(OfPairs(similarity), syntax, type(task)(task.name, pairs[known].reset_index(drop=True)))


EXERCISES: dict[str, Exercise] = {
    "count the words": Number(
        8,
        "contractions and hyphens are split, and punctuation is not a word.",
        {
            6: "That counts what stands between spaces. The tokeniser also splits can't and re-enter.",
            7: "One split is missing: both can't and re-enter become two words.",
            10: "That counts the hyphen and the last full stop, which are tokens but not words.",
        },
        decimals=0,
    ),
    "zipf": Number(
        6000,
        "if the count at rank r is C / r, which is the last rank to reach 100?",
        {1000: "More text raises every count, so more words pass 100.", 600: "That is the new count at rank 1,000."},
        decimals=0,
    ),
    "pool": Built(
        _pooling,
        "Share of SimLex's pairs covered",
        "lower case alone",
        "lower the case, and then take off an ending such as -s, -ed or -ing with removesuffix.",
    ),
    "cosine": Number(
        7 / 99**0.5,
        "multiply the two rows cell by cell and add up, then divide by both lengths.",
        {7: "That is the dot product. Divide it by both lengths.", 7 / 99: "Take the square roots of 11 and 9."},
    ),
    "pmi": Number(
        log(10),
        "how many such pairs would chance give, and how many times as many are there?",
        {
            10: "That is the ratio. PMI is its logarithm.",
            1: "That is the logarithm to base 10. Use np.log.",
            log(10, 2): "That is the logarithm to base 2. Use np.log.",
            log(0.01): "That divides counts. Turn each into a share of the 1,000 pairs first.",
        },
    ),
    "weighting": Built(
        _weighting,
        "Share of synonym questions right",
        "raw counts",
        "anything that shrinks the largest counts helps. Try a root or a logarithm.",
        "The table is sparse, so NumPy's functions must be given its stored cells, which are in .data. For PPMI, take"
        " ratio = shares / by_chance, set ratio.data = np.log(np.maximum(ratio.data, 1)), and return ratio.",
    ),
    "first loss": Number(
        6 * log(2),
        "every score is 0, and σ(0) is one half. How many terms does the loss have?",
        {
            log(2): "That is one term. The five negatives add theirs.",
            5 * log(2): "That is the negatives alone. The true pair adds a term too.",
            -6 * log(2): "A loss is minus the logarithm, so it is positive.",
            6: "That uses logarithms to base 2. Use np.log.",
            3: "That adds up the probabilities. The loss adds up minus their logarithms.",
        },
    ),
    "n-grams": Number(
        14,
        "list each word's with w2s.Subword().ngrams(word), and intersect the two sets.",
        {10: "The mark < at the start counts as a letter.", 18: "Those that end in > belong to nation alone."},
        decimals=0,
    ),
    "spell": Built(
        _speller,
        "Mean cosine with the true vectors",
        "the mark to pass",
        "find the known words that begin with the same five or six letters, and return the mean of their vectors with"
        " axis=0, or zeros if there are none.",
    ),
    "dependency": Word(
        "spoon/prep_with",
        "the preposition becomes part of the relation, as it did for the telescope.",
        {
            "spoon/pobj": "That is the parser's own link, from with. Ours takes the preposition into the relation.",
            "with/prep": "The preposition is not a context itself: it becomes part of the relation.",
            "ate/prep_with-1": "That is the same link, seen from spoon. Give it from ate.",
            "prep_with": "That is the relation. Put the other word and a slash before it.",
        },
    ),
    "window pairs": Number(
        18,
        "count each word's contexts: the words at the ends have fewer.",
        {24: "The first two words and the last two have fewer than four.", 9: "Each pair counts from both ends."},
        decimals=0,
    ),
    "context": Built(
        _context,
        "Share of synonym questions right",
        "a window of ten",
        "use the three words to each side. Keep the word whole, but cut each context to its first five letters, so that"
        " its forms count together.",
    ),
    "rho": Number(
        0.8,
        "does multiplying change which cosine is largest?",
        {8: "ρ never leaves -1 to 1: it sees only the ranks.", 0.08: "ρ sees only the ranks, not the scale."},
    ),
    "more pairs": Number(
        3200,
        "to halve an interval takes four times the pairs.",
        {800: "That would halve it, to ±0.04.", 400: "The width falls with the square root, so it takes far more."},
        decimals=0,
    ),
    "similarity": Built(
        _similarity,
        "Spearman's ρ on WordSim353",
        "wiki-deps alone",
        'add the two models\' cosines, each from large["wiki-bow5"].similarity(first, second) or the like.',
    ),
}

"""The book's exercises. They are checked here, so that a student's copy of a chapter gives no answer away."""

from collections.abc import Callable
from math import log
from typing import Any

import numpy as np
import pandas as pd

from ..benchmarks.catalogue import load_benchmark
from ..compose.composer import Composer
from ..compose.pair_model import PairModel
from ..contexts.window import Window
from ..corpora.load import load_corpus
from ..errors import InputError
from ..methods.jobs import Model
from ..scoring.comparing import compare
from ..user_code import blaming, brief
from ..vectors.loading import load_vectors
from ..vectors.lookup import embed, unit
from .exercises import Built, Number, Word

Function = Callable[..., Any]
_MOST_MERGED = 0.05  # of SimLex's words, that may become the same as another of them


def _called(function: Function, kind: type, *arguments: Any) -> Any:
    with blaming("function", function, arguments):
        result = function(*arguments)
    if not isinstance(result, str if kind is str else int | float | np.number | np.bool_):
        raise InputError(f"It should return {'a string' if kind is str else 'a number'}, but gave {brief(result)}.")
    return result


class _OfPairs(PairModel):
    def __init__(self, function: Function) -> None:
        self.function = function

    def similarity(self, first: Any, second: Any) -> np.ndarray:
        return np.array([_called(self.function, float, *pair) for pair in zip(first, second, strict=True)], float)

    def _fingerprint(self) -> None:
        return None


def _both(own: Any, rival: Any, benchmark: Any, metric: int = 0) -> tuple[float, float]:
    scores = compare({"own": own, "rival": rival}, benchmark, baselines=False)["shared_score"]
    if scores.isna().any():
        raise InputError("It leaves too few items with an answer to be scored.")
    return scores[2 * metric], scores[2 * metric + 1]


def _pooling(pool: Function, _: Any) -> tuple[float, float]:
    counts, task = load_corpus("brown").counts(), load_benchmark("simlex999")

    def coverage(function: Function) -> float:
        totals = counts.groupby([_called(function, str, word) for word in counts.index]).sum()
        pooled = pd.Series({word: _called(function, str, word) for word in task.words()})
        if (merged := pooled.duplicated().mean()) > _MOST_MERGED:
            raise InputError(f"It pools too much: {merged:.0%} of SimLex's words become the same as another of them.")
        return (task.items[["first", "second"]].map(lambda word: totals.get(pooled[word], 0)) >= 30).all(axis=1).mean()

    return coverage(pool), coverage(str.lower)


def _trained(chapter: Any, own: Model, rival: Model) -> tuple[float, float]:
    models = chapter.train(load_corpus("brown"), {"yours": own, "rival": rival}, vector_size=50, min_count=10)
    return _both(models["yours"], models["rival"], "wordnet-synonyms")


def _weighting(weighting: Function, chapter: Any) -> tuple[float, float]:
    return _trained(chapter, *(Model(Window(2), "count", weighting=way, reduction=None) for way in (weighting, "raw")))


def _context(context: Function, chapter: Any) -> tuple[float, float]:
    return _trained(chapter, *(Model(kind, "count", reduction=None) for kind in (context, Window(10))))


def _speller(spell: Function, _: Any) -> tuple[float, float]:
    """Words with a prefix or a suffix are hidden from the vectors, and the function must stand in for them."""
    vectors = load_vectors("wiki-bow5")
    known = {word: vectors[word] for word in vectors.index_to_key[:10_000]}
    hidden = [word for word in vectors.index_to_key[10_000:20_000] if word.isalpha() and len(word) > 7][:300]
    guesses = []
    for word in hidden:
        with blaming("function", spell, word):
            guess = spell(word, known)
        if np.shape(guess) != (vectors.vector_size,):
            raise InputError(f"It should return one vector of {vectors.vector_size} numbers, but gave {brief(guess)}.")
        guesses.append(guess)
    truth = unit(embed(vectors, hidden))
    mean = unit(np.mean(list(known.values()), axis=0, keepdims=True))
    return (unit(np.nan_to_num(guesses)) * truth).sum(axis=1).mean(), max((truth @ mean.T).mean(), 0.1)


def _similarity(similarity: Function, _: Any) -> tuple[float, float]:
    window, syntax, task = load_vectors("wiki-bow5"), load_vectors("wiki-deps"), load_benchmark("wordsim353")
    pairs = task.items.assign(first=task.items["first"].str.lower(), second=task.items["second"].str.lower())
    known = pairs[["first", "second"]].map(lambda word: word in window and word in syntax).all(axis=1)
    return _both(_OfPairs(similarity), syntax, type(task)(task.name, pairs[known].reset_index(drop=True)))


def _composition(composition: Function, _: Any) -> tuple[float, float]:
    wiki = load_vectors("wiki")
    return _both(Composer(wiki, composition), Composer(wiki), "lee", metric=1)


def _detector(detector: Function, _: Any) -> tuple[float, float]:
    return _both(_OfPairs(detector), Composer(load_vectors("wiki")), "everyday-pairs")


EXERCISES: dict[str, Number | Word | Built] = {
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
        "find the known words that begin with the same five or six letters, and return their mean.",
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
        "use the three words to each side, and cut each to its first five letters so that its forms count together.",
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
    "reversed": Number(
        130 / 160,
        "write out both vectors of eight numbers.",
        {1: "That holds for a sum or a product. Side by side, happy meets ending.", 130: "Divide by both lengths."},
    ),
    "weight of the": Number(
        0.001 / 0.061,
        "the weight is a / (a + p), with p as a share of 1.",
        {0.001 / 6.001: "p is a share, so 6% is 0.06.", 0.06 / 0.061: "That is p / (a + p)."},
        decimals=3,
    ),
    "composition": Built(
        _composition,
        "Pearson's r on Lee's news items",
        "the mean",
        "common words have short vectors. Weigh each row by its length, np.linalg.norm(rows, axis=1).",
    ),
    "lazy f1": Number(
        1.8 / 1.9,
        "find its precision and its recall first.",
        {0.9: "That is its precision, and its accuracy. F1 also takes in the recall.", 1: "That is its recall."},
    ),
    "overlap": Number(
        0.75,
        "count the different words in both, and then those in either.",
        {1: "Never is in only one of them, and counts below the line.", 3 / 7: "Count each different word once."},
    ),
    "detector": Built(
        _detector,
        "Accuracy on the test pairs",
        "the mean's cosine",
        "start from the cosine, and return 0 if only one sentence has a negation, or if their numbers differ.",
    ),
}

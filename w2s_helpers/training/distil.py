"""Static vectors that imitate a sentence transformer, and need none afterwards.

The teacher reads words and short texts, and the words' rows are moved until their sums point where its vectors do.
"""

import functools
import heapq
import os
from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse, special
from scipy.sparse.linalg import LinearOperator, cg

from ..composition.texts import Texts, own_directions, phrases_of
from ..composition.transformer import MINILM, Transformer
from ..corpora.corpus import Corpus
from ..corpora.load import CorpusLike, load_corpus
from ..corpora.pipelines import language
from ..corpora.shard import Shard
from ..corpora.tokens import is_lettered, lower_for
from ..machine import cache
from ..machine.errors import InputError, brief, warn, whole_number
from ..machine.jobs import progress
from ..vectors.kinds import keyed
from ..vectors.lookup import derive, rarity, row_products, rows_of, subset, unit
from ..vectors.provenance import TEACHER, phrases_among, record
from ..vectors.unseen_words import LookalikeVectors

MOST_WORDS = 150_000  # the commonest, of given vectors
COMMON_WORDS, RARE_WORDS = 98_304, 32_768  # of a corpus, in whole batches for the teacher
TEXTS_WITH_VECTORS, TEXTS_ALONE = 100_000, 150_000
_MOST_TEXT = 30_000_000  # words; a larger corpus is sampled, since the teacher reads far less of it anyway
_WELL_KNOWN = slice(30_000)  # the teacher knows a rarer word only by its pieces
_FEWEST_TO_CENTRE = 100
# Chosen on MEN dev, SimVerb dev, and STS dev and train.
OWN_SHARE, PENALTY, ROUNDS = 1.0, 1.5, 8
_TEXTS_AT_ONCE = 4096  # an interrupted run loses no more
# In tokens. Short sentences tell most about each word for the teacher's time.
SHORT_LENGTHS = range(4, 21)
_BEST_LENGTH = 9
_EXCERPT_LENGTH = 5
_FLATTENING = 0.75  # a word 10,000 times as common as another is the middle of only ten times as many excerpts
# Chosen on development data in German and English: see docs/methods.md.
EPOCHS = 3
ROW_RATE, WEIGHT_RATE, MAP_RATE = 0.45, 0.05, 0.01
CONTRAST, TEMPERATURE = 0.9, 0.1
_NARROW = 1000  # words
_CAUTION = 0.05  # as if so much had been learned already, so that slight evidence makes a small step
_LARGEST_BATCH, _FEWEST_BATCHES = 1024, 30
COMPANY_SHARE = 0.35  # more is better for words, and worse for sentences
_FEW_USES, _EVERYDAY = 3, 1e-4  # a word that is rarer, or a larger share of the text, has no telling company
FLATTENING, COMPANY_FLATTENING = 0.12, 0.3  # 0.5 would whiten
EVENING, NUMBER_WEIGHT = 0.2, 1.7  # a teacher listens too much to a text's main word, and too little to a number
# The teacher reads a very rare word as the common one that it looks like, and such words would crowd its neighbours.
BLUR, _VERY_RARE = 1.0, 5e-7
_WELL_SEEN = slice(20_000)
_LEAST_VARIANCE = 0.05  # of the mean, so that no direction grows much for being unused


def distil(
    vectors: KeyedVectors | None,
    teacher: str | os.PathLike[str] | Transformer = MINILM,
    corpus: CorpusLike = "nltk-prose",
    *,
    sentences: int | None = None,
) -> KeyedVectors:
    """Word vectors whose sums point where the teacher's vectors of the sentences do.

    They have the words of `vectors`, and start from them. With None, they have up to 131,072 of the corpus's own
    words, and lie in the teacher's space, so all that one multilingual teacher teaches can be compared.
    `teacher` is a name on Hugging Face, a folder, or a transformer from `load_encoder`. It reads each word, and up
    to so many `sentences` of the `corpus`, or excerpts of them: by default 100,000, and with None 150,000. Its answers
    are cached as they come, so an interrupted run goes on.
    """
    if vectors is not None and not isinstance(vectors, KeyedVectors):
        raise InputError(f"distil takes word vectors first, or None for the corpus's own words, not {brief(vectors)}.")
    if vectors is not None and sparse.issparse(vectors.vectors):
        raise InputError("Sparse counts are too wide to distil into: train with a reduction or with max_contexts.")
    if sentences is None:
        sentences = TEXTS_ALONE if vectors is None else TEXTS_WITH_VECTORS
    sentences = whole_number("sentences", sentences)
    if not isinstance(teacher, Transformer):
        teacher = Transformer(teacher)
    corpus = load_corpus(corpus)
    if teacher.language == "en" and (language(corpus.pipeline) != "en" or corpus.has_wrong_parser):
        warn(
            f"The teacher {teacher.name} knows only English, and {corpus.name} is in another language: choose a"
            " multilingual one, such as sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2."
        )
    if corpus.has_wrong_parser:
        warn(f"{corpus.name} does not seem to be English, but is split as English: give load_corpus its pipeline.")
    if vectors is None:
        return _from_corpus(teacher, corpus.sample(_MOST_TEXT), sentences)
    return _from_vectors(subset(vectors, slice(MOST_WORDS)), teacher, corpus, sentences)


def _from_vectors(vectors: KeyedVectors, teacher: Transformer, corpus: Corpus, sentences: int) -> KeyedVectors:
    """A word starts between the teacher's vector and its own."""
    texts = [text for text, _ in islice(sentences_of(corpus, SHORT_LENGTHS), sentences)]
    if not texts:
        raise InputError(f"{corpus.name} has no sentences of {SHORT_LENGTHS[0]} to {SHORT_LENGTHS[-1]} tokens.")
    of_words = answers(teacher, vectors.index_to_key, "words")
    of_words = unit(of_words - of_words[_WELL_KNOWN].mean(axis=0))
    of_texts = _centred(answers(teacher, texts, "sentences"))
    own = unit(vectors.vectors)
    left, _, right = np.linalg.svd(own[_WELL_KNOWN].T @ of_words[_WELL_KNOWN], full_matrices=False)
    start = unit(of_words + OWN_SHARE * own @ (left @ right))  # a rotation, which keeps all of our cosines
    rows = imitation(vectors, start, Texts(texts, corpus.pipeline), of_texts)
    return derive(vectors, rows, kind=LookalikeVectors, track=TEACHER, weighted=True, **_facts(teacher))


def _from_corpus(
    teacher: Transformer, corpus: Corpus, sentences: int, is_withheld: Callable[[str], bool] = lambda text: False
) -> KeyedVectors:
    """The teacher's space is never turned to suit the corpus, so all its students share it."""
    words = words_to_teach(corpus, COMMON_WORDS, RARE_WORDS)
    whole = telling_sentences(corpus, sentences // 2)
    parts = excerpts(corpus, words["count"].head(COMMON_WORDS), sentences - len(whole))
    asked = {
        what: [text.replace("_", " ") for text in texts if not is_withheld(text)]
        for what, texts in {"sentences": whole, "excerpts": parts}.items()
    }
    start = _centred(answers(teacher, words["written"].tolist(), "words"))
    by_kind = [answers(teacher, texts, what) for what, texts in asked.items() if texts]
    # Each kind of text has a mean that tells only that it is short or broken off. With few words, it tells the topic.
    targets = np.vstack(list(map(_centred, by_kind)) if len(words) > _FEWEST_TO_CENTRE else by_kind)

    result = keyed(words.index.tolist(), start, words["count"].to_numpy().copy(), LookalikeVectors)
    record(result, corpus=corpus.name, words=corpus.words, pipeline=str(corpus.pipeline), lowercase=True)
    record(result, phrases=phrases_among(result.index_to_key), track=TEACHER, weighted=True, **_facts(teacher))
    texts = Texts(asked["sentences"] + asked["excerpts"], corpus.pipeline, phrases_of(result))
    smoothing = max(1e-3, 10 / len(words))  # SIF's, but in a small vocabulary every word has a large share
    weights = smoothing / (smoothing + words["count"].to_numpy() / words["count"].sum())
    rows = taught_rows(_bags(result, texts), targets, start, weights.astype(np.float32))
    result.vectors = with_company(rows, words["count"], targets, corpus)
    return result


def _written(shard: Shard) -> np.ndarray:
    """Each token with the space after it, if it had one."""
    spaces = np.where(shard.array("spaces")[: shard.length], " ", "").astype(object)
    return shard.types()[shard.tokens()] + spaces


def sentences_of(corpus: Corpus, lengths: range) -> Iterator[tuple[str, int]]:
    """Each distinct sentence as it was written, with its number of tokens. They come from all over the corpus."""
    seen = set()
    for shard in sorted(corpus.shards, key=lambda shard: shard.key):
        tokens = _written(shard)
        for start, end in pairwise(shard.bounds().tolist()):
            if end - start in lengths and (text := "".join(tokens[start:end]).strip()) not in seen:
                seen.add(text)
                yield text, end - start


def telling_sentences(corpus: Corpus, most: int) -> list[str]:
    """Short ones first, and last those with many digits or marks, which are often headings and references."""

    def cost(sentence: tuple[str, int]) -> int:
        text, length = sentence
        marks = sum(character.isdigit() or character in "=()[]:|/*" for character in text)
        return abs(length - _BEST_LENGTH) + 2 * marks

    return [text for text, _ in heapq.nsmallest(most, sentences_of(corpus, SHORT_LENGTHS), cost)]


def excerpts(corpus: Corpus, counts: pd.Series, most: int) -> list[str]:
    """A few tokens around some uses of the words in `counts`. Whole sentences alone would miss most rare words."""
    random = np.random.default_rng(0)
    odds = counts.astype(float) ** -_FLATTENING
    waits = []  # each use waits for a random time, which is short for a rare word, and the first to come are taken
    for shard in corpus.shards:
        rates = odds.reindex(shard.types(lowercase=True), fill_value=1e-20).to_numpy()[shard.tokens()]
        waits.append((random.exponential(size=len(rates)) / rates).astype(np.float32))
    every_wait = np.concatenate(waits)
    last = min(most, len(every_wait)) - 1
    longest_wait = np.partition(every_wait, last)[last]

    found = []
    for shard, wait in zip(corpus.shards, waits, strict=True):
        tokens, bounds = _written(shard), shard.bounds()
        places = np.flatnonzero(wait <= longest_wait)
        for place, sentence in zip(places, shard.sentence_numbers()[places], strict=True):
            first, end = bounds[sentence : sentence + 2]
            start = max(first, min(place - _EXCERPT_LENGTH // 2, end - _EXCERPT_LENGTH))
            found.append((wait[place], "".join(tokens[start : min(start + _EXCERPT_LENGTH, end)]).strip()))
    return list(dict.fromkeys(text for _, text in sorted(found)))[:most]


def words_to_teach(corpus: Corpus, common: int, rare: int) -> pd.DataFrame:
    """Words in lower case, commonest first, each with its `count` and the way in which it is usually `written`.

    After the `common` ones come `rare` ones that are short, since a long word can be read from its parts.
    """
    counts = corpus.counts()
    table = pd.DataFrame({"written": counts.index, "count": counts.to_numpy()})
    by_word = table.groupby(list(map(lower_for(corpus.pipeline), counts.index)), sort=False)
    words = by_word.agg({"written": "first", "count": "sum"}).sort_values("count", ascending=False, kind="stable")
    others = words.iloc[common:]
    others = others.loc[list(map(is_lettered, others.index))]
    merits = others["count"] / others.index.str.len() ** 2
    return pd.concat([words.head(common), others[others.index.isin(merits.nlargest(rare).index)]])


def answers(teacher: Transformer, texts: list[str], what: str) -> np.ndarray:
    """A unit vector for each text. They are kept in parts, so an interrupted run goes on where it stopped."""

    def ask(part: list[str], folder: Path) -> None:
        rows = teacher.in_eight_bits.transform([text.replace("_", " ") for text in part])  # it knows no hot_dog
        np.save(folder / "rows.npy", unit(np.asarray(rows)).astype(np.float16))

    parts = []
    for start in progress(f"The teacher reads {what}", range(0, len(texts), _TEXTS_AT_ONCE)):
        part = list(map(str, texts[start : start + _TEXTS_AT_ONCE]))
        key = cache.key("teacher", teacher.origin["revision"], part)
        entry = cache.entry("recordings", key, "a teacher's answers", functools.partial(ask, part))
        parts.append(cache.read_array(entry / "rows.npy"))
    return np.concatenate(parts, dtype=np.float32)


def breadth(words: int) -> float:
    """From 0 to 1. What all texts of a small vocabulary share is their topic, and it must not be taken from them."""
    return words / (words + _NARROW)


def taught_rows(bags: sparse.csr_array, targets: np.ndarray, start: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Bring each text's sum near its own target and away from the others', by AdaGrad. `bags` counts its words.

    Three things are learned: each word's row, from `start`; its weight in a sum, from `weights`; and one linear map of
    all rows, through which even a word that is in no text gains from the others.
    """
    rows = start.copy()
    contrast = CONTRAST * breadth(len(rows))
    log_weights = np.log(weights)
    shared_map = np.eye(rows.shape[1], dtype=np.float32)
    # The sums of squared gradients so far.
    of_rows = np.full(len(rows), _CAUTION, np.float32)
    of_weights = np.full(len(rows), _CAUTION / 10, np.float32)
    of_map = _CAUTION

    for batch in progress("Learning from the teacher", _batches(len(targets))):
        texts = bags[batch]
        words, columns = np.unique(texts.indices, return_inverse=True)
        amounts = texts.data * np.exp(log_weights[texts.indices])
        weighted = sparse.csr_array((amounts, columns, texts.indptr), (len(batch), len(words)))
        sums = weighted @ rows[words]

        mapped = sums @ shared_map
        pull = _cosine_gradient(mapped, targets[batch] - contrast * _mistaken_for(mapped, targets[batch]))
        on_map = sums.T @ pull
        on_rows = weighted.T.tocsr() @ (pull @ shared_map.T)
        on_weights = np.einsum("ij,ij->i", on_rows, rows[words])

        of_map += float(np.mean(on_map**2))
        shared_map += MAP_RATE / of_map**0.5 * on_map
        of_rows[words] += np.einsum("ij,ij->i", on_rows, on_rows)
        rows[words] += ROW_RATE / np.sqrt(of_rows[words])[:, None] * on_rows
        of_weights[words] += on_weights**2
        log_weights[words] += WEIGHT_RATE / np.sqrt(of_weights[words]) * on_weights
    return np.exp(log_weights)[:, None] * (rows @ shared_map)


def _batches(texts: int) -> list[np.ndarray]:
    random = np.random.default_rng(0)
    count = min(texts, max(_FEWEST_BATCHES, texts // _LARGEST_BATCH))
    return [batch for _ in range(EPOCHS) for batch in np.array_split(random.permutation(texts), count)]


def _mistaken_for(sums: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each sum, the mean of the targets by a softmax of its cosines with them."""
    return special.softmax(unit(sums) @ targets.T / TEMPERATURE, axis=1) @ targets


def _cosine_gradient(sums: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """How each sum should move for its direction to have a larger product with its target."""
    lengths = np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-6)
    directions = sums / lengths
    return (targets - directions * np.sum(directions * targets, axis=1, keepdims=True)) / lengths


def with_company(rows: np.ndarray, counts: pd.Series, targets: np.ndarray, corpus: Corpus) -> np.ndarray:
    """Add the company that each word keeps. `counts` has the words, and `targets` the teacher's vectors of texts."""
    strength = breadth(len(rows))
    lengths = np.linalg.norm(rows, axis=1, keepdims=True) ** (1 - strength * EVENING)
    lengths[counts.index.str.contains(r"\d")] *= NUMBER_WEIGHT
    rows = unit(rows)
    around = company(lengths * rows, counts.index, corpus)
    around = unit(around - around[_WELL_SEEN].mean(axis=0))
    around = unit(around @ flattening(around[_WELL_SEEN], COMPANY_FLATTENING))
    uses = counts.to_numpy(np.float32)
    frequencies = uses / uses.sum()
    rows += (COMPANY_SHARE * uses / (uses + _FEW_USES) * _EVERYDAY / (_EVERYDAY + frequencies))[:, None] * around
    rows = unit(rows @ flattening(targets, strength * FLATTENING))
    blurs = BLUR * _VERY_RARE / (_VERY_RARE + frequencies)
    return lengths * unit(rows + blurs[:, None] * unit(own_directions(counts.index.tolist(), rows.shape[1])))


def company(rows: np.ndarray, words: pd.Index, corpus: Corpus) -> np.ndarray:
    """For each word, the mean of the sentences that have it, each as a sum of length 1, less the word's own part."""
    totals = np.zeros_like(rows)
    sentences = np.zeros(len(rows), np.float32)
    for shard in progress("Reading each word's company", corpus.shards):
        text = words.get_indexer(shard.types(lowercase=True))[shard.tokens()]
        present, columns = np.unique(text[text >= 0], return_inverse=True)
        places = shard.sentence_numbers()[text >= 0], columns
        has = sparse.csr_array((np.ones(len(columns), bool), places), (len(shard.bounds()) - 1, len(present)))
        sums = has @ rows[present]
        scales = 1 / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-3)
        occurs_in = has.T.tocsr()
        totals[present] += occurs_in @ (scales * sums) - (occurs_in @ scales) * rows[present]
        sentences[present] += occurs_in.sum(axis=1)
    return totals / sentences.clip(1)[:, None]


def flattening(rows: np.ndarray, power: float) -> np.ndarray:
    """A map that shrinks the directions in which `rows` vary most. It is symmetric, so it turns nothing."""
    variances, axes = np.linalg.eigh(rows.T @ rows)
    scales = (variances / max(variances.mean(), 1e-12)).clip(_LEAST_VARIANCE) ** -power
    return (axes * scales) @ axes.T


def _bags(vectors: LookalikeVectors, texts: Texts) -> sparse.csr_array:
    """How often each text has each word. An unseen word is shared among its stand-ins, as it will be in use."""
    shares = vectors.stand_ins(texts.types).shares(len(vectors))
    types = sparse.csr_array((np.ones(len(texts.ids)), (texts.owners(), texts.ids)), (len(texts), len(texts.types)))
    return (types @ shares).astype(np.float32)


def _centred(rows: np.ndarray) -> np.ndarray:
    """Less what they all share. The mean of a few rows is no such thing."""
    return unit(rows - rows.mean(axis=0)) if len(rows) > _FEWEST_TO_CENTRE else unit(rows)


def _facts(teacher: Transformer) -> dict:
    origin = teacher.origin
    file, revision = f"{origin['source']}/{origin['file']}", origin["revision"]
    return {"teacher": Path(teacher.name).name, "teacher_file": file, "teacher_revision": revision}


def imitation(vectors: KeyedVectors, start: np.ndarray, texts: Texts, of_texts: np.ndarray) -> np.ndarray:
    """A row for each word of `vectors`, which has moved from `start` as little as the teacher's `of_texts` need."""
    weights = rarity(vectors, vectors.index_to_key).astype(np.float32)  # so that even a plain sum passes over "the"

    rows = rows_of(vectors, texts.types)[texts.ids]
    known = rows >= 0
    bags = sparse.csr_array((weights[rows[known]], (texts.owners()[known], rows[known])), (len(texts), len(vectors)))
    sums = bags @ start
    # Only the direction is to change, so each sentence's target is as long as its sum is along it.
    lengths = np.sqrt(row_products(sums, sums)).astype(np.float32).clip(1e-6)
    bags = sparse.diags_array(1 / lengths) @ bags
    return weights[:, None] * (start + _ridge(bags, of_texts - sums / lengths[:, None], PENALTY))


def _ridge(table: sparse.csr_array, targets: np.ndarray, penalty: float) -> np.ndarray:
    """The x that minimises |table x - targets|² + penalty |x|², by conjugate gradients on all columns at once."""
    turned = sparse.csr_array(table.T)
    shape = table.shape[1], targets.shape[1]
    scales = 1 / (np.asarray(table.multiply(table).sum(axis=0), np.float32)[:, None] + penalty)

    def operator(function: Callable[[np.ndarray], np.ndarray]) -> LinearOperator:
        return LinearOperator((np.prod(shape),) * 2, lambda x: function(x.reshape(shape)), dtype=np.float32)

    equations = operator(lambda x: turned @ (table @ x) + penalty * x)
    solution, _ = cg(equations, (turned @ targets).ravel(), maxiter=ROUNDS, M=operator(lambda x: scales * x))
    return solution.reshape(shape)

"""Move word vectors towards what a dictionary says of them. It takes no training, only a few sparse products."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse

from ..composition.sums import fit_sif, sif
from ..composition.texts import Setup, Texts
from ..evaluation.catalogue import BenchmarkLike, load_benchmarks
from ..machine import cache
from ..machine.downloads import nltk_path, wordnet
from ..machine.errors import InputError, brief, warn
from ..reading.notes import Notes
from ..vectors.lookup import derive, fingerprint, row_products, rows_of, unit
from ..vectors.provenance import DICTIONARY, TEACHER, provenance
from .dictionaries import Table, entries, word_pairs

# How far a unit vector moves. Chosen on MEN dev, SimVerb dev and STS dev.
PULLS = {"definitions": 0.6, "synonyms": 0.3, "hypernyms": 0.2}
PUSH = 0.7  # of its projection on its antonyms
_PARTS = {"noun": "1", "verb": "2", "adj": "35", "adv": "4"}  # with the digits that mark them in a sense key


class Lexicon(NamedTuple):
    """Each table has rows of `word`, `other` and `weight`. In the definitions, the other is a text."""

    definitions: pd.DataFrame
    synonyms: pd.DataFrame
    hypernyms: pd.DataFrame
    antonyms: pd.DataFrame


def retrofit(
    vectors: KeyedVectors,
    *,
    definitions: Table | None = None,
    synonyms: Table | None = None,
    antonyms: Table | None = None,
    withhold: BenchmarkLike | Iterable[BenchmarkLike] = (),
    pipeline: str | None = None,
) -> KeyedVectors:
    """New vectors that agree with WordNet, or else with your own tables of a word and what goes with it.

    A table is a dict, a list of pairs, a DataFrame or a file. If none is given, the dictionary is WordNet.

    Args:
        vectors: Dense word vectors. They are left as they are.
        definitions: A table of words and the texts that define them.
        synonyms: A table of words to draw together.
        antonyms: A table of words to push apart.
        withhold: Benchmarks whose pairs the dictionary may not link, so that scores on them show what it adds beyond
            listing the answers.
        pipeline: The spaCy pipeline that splits the definitions. By default it is the one that the vectors record.
    """
    if not isinstance(vectors, KeyedVectors):
        raise InputError(f'retrofit takes word vectors, such as load_vectors("wiki"), not {brief(vectors)}.')
    if sparse.issparse(vectors.vectors):
        raise InputError("Sparse counts are too wide to retrofit: train with a reduction or with max_contexts.")
    known = provenance(vectors)
    pipeline = pipeline or known.pipeline
    by_wordnet = definitions is None and synonyms is None and antonyms is None
    withheld = _pairs_of(withhold, vectors)
    if by_wordnet:
        moves = _wordnet_moves(vectors, withheld, pipeline)
    else:
        lexicon = own_lexicon(definitions, synonyms, antonyms)
        moves = _moves(vectors, lexicon, withheld, pipeline)
    if not moves.any():
        raise InputError("The dictionary and the vectors have no words in common.")
    if not by_wordnet:
        words = pd.concat([table["word"] for table in lexicon]).drop_duplicates()
        if unknown := words[_rows(vectors, words) < 0].tolist():
            warn(
                f"Left out {len(unknown):,} of the dictionary's {len(words):,} words, which have no vector:"
                f" {brief(unknown)}."
            )

    lengths = np.sqrt(row_products(vectors.vectors, vectors.vectors), dtype=np.float32)
    # Each word keeps its length, which is its weight in a sum.
    moved = unit(unit(vectors.vectors) + moves) * lengths[:, None]
    track = TEACHER if known.track == TEACHER else DICTIONARY
    return derive(vectors, moved, track=track, wordnet=by_wordnet or known.wordnet)


def _pairs_of(benchmarks: BenchmarkLike | Iterable[BenchmarkLike], vectors: KeyedVectors) -> np.ndarray:
    """Each pair as one number, in both orders."""
    keys = [np.empty(0, int)]
    for task in load_benchmarks(benchmarks):
        if not {"first", "second"} <= set(task.items):
            raise InputError(f"Only pairs can be withheld, and {task.name} has none.")
        first, second = (rows_of(vectors, task.items[side].tolist()) for side in ("first", "second"))
        known = (first >= 0) & (second >= 0)
        keys += [(first * len(vectors) + second)[known], (second * len(vectors) + first)[known]]
    return np.concatenate(keys)


def _rows(vectors: KeyedVectors, words: pd.Series) -> np.ndarray:
    numbers, different = words.factorize()
    return rows_of(vectors, different.tolist())[numbers]


def _wordnet_moves(vectors: KeyedVectors, withheld: np.ndarray, pipeline: str) -> np.ndarray:
    def build(folder: Path) -> None:
        moves = _moves(vectors, wordnet_lexicon(), withheld, pipeline)
        bases = base_forms(vectors.index_to_key[row] for row in np.flatnonzero(~moves.any(axis=1)))
        forms = rows_of(vectors, list(bases))
        rows = rows_of(vectors, list(bases.values()))
        moves[forms[rows >= 0]] = moves[rows[rows >= 0]]  # "walked" moves as "walk" does
        np.save(folder / "rows.npy", moves)

    key = cache.key("wordnet", fingerprint(vectors), withheld.tolist(), pipeline, PULLS, PUSH)
    return np.load(cache.entry("recordings", key, "how WordNet moves some vectors", build) / "rows.npy")


def _moves(vectors: KeyedVectors, lexicon: Lexicon, withheld: np.ndarray, pipeline: str) -> np.ndarray:
    """How each unit vector changes: not at all, if the dictionary has nothing on its word."""
    units = unit(vectors.vectors)
    size = len(vectors)

    def means(table: pd.DataFrame) -> np.ndarray:
        words, others = (_rows(vectors, table[column]) for column in ("word", "other"))
        kept = (words >= 0) & (others >= 0) & (words != others) & ~np.isin(words * size + others, withheld)
        links = sparse.csr_array(
            (table["weight"].to_numpy(np.float32)[kept], (words[kept], others[kept])), (size, size)
        )
        return unit(links @ units)

    moves = PULLS["definitions"] * _defined(vectors, lexicon.definitions, withheld, pipeline)
    moves += PULLS["synonyms"] * means(lexicon.synonyms)
    moves += PULLS["hypernyms"] * means(lexicon.hypernyms)
    opposites = means(lexicon.antonyms)
    moves -= PUSH * row_products(units + moves, opposites).clip(0).astype(np.float32)[:, None] * opposites
    return moves


def _defined(vectors: KeyedVectors, definitions: pd.DataFrame, withheld: np.ndarray, pipeline: str) -> np.ndarray:
    """The direction of each word's definitions, by SIF."""
    words = _rows(vectors, definitions["word"])
    definitions, words = definitions[words >= 0], words[words >= 0]
    if not len(words):
        return np.zeros_like(vectors.vectors)
    texts = Texts(definitions["other"].tolist(), pipeline)
    mentioned = rows_of(vectors, texts.types)
    if len(withheld):  # "dogs" gives "dog" away too
        bases = base_forms(texts.types)
        based = rows_of(vectors, [bases.get(word, word) for word in texts.types])
        keys = [words[texts.owners()] * len(vectors) + rows[texts.ids] for rows in (mentioned, based)]
        texts.leave_out(np.isin(keys, withheld).any(axis=0))
    texts.leave_out(mentioned[texts.ids] < 0)
    setup = Setup(vectors, pipeline, 0, {}, guess=False)
    # A few definitions share their meaning, and not only a direction that all sentences have.
    learned = fit_sif(texts, setup) if len(texts) >= 100 else {"common": np.zeros(vectors.vector_size, np.float32)}
    senses = sparse.csr_array(
        (definitions["weight"].to_numpy(np.float32), (words, np.arange(len(words)))), (len(vectors), len(words))
    )
    return unit(senses @ unit(sif(texts, setup._replace(learned=learned))))


def own_lexicon(definitions: Table | None, synonyms: Table | None, antonyms: Table | None) -> Lexicon:
    """From a user's tables. One table can serve for all three, if its headings say which column is which."""
    notes = Notes()
    defined = [(word, ", ".join(texts), 1) for word, texts in entries(definitions, "definitions", notes)]
    alike = word_pairs(synonyms, "synonyms", notes)
    opposed = word_pairs(antonyms, "antonyms", notes)
    if alike and alike == opposed:
        raise InputError("The synonyms are also the antonyms: head the table's columns word, synonym and antonym.")
    warn(*notes)
    return Lexicon(_table(defined), _both_ways(alike), _table([]), _both_ways(opposed))


def _both_ways(pairs: list[tuple[str, str]]) -> pd.DataFrame:
    return _table(row for word, other in pairs for row in ((word, other, 1), (other, word, 1)))


def _table(rows: Iterable[tuple[str, str, float]]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=["word", "other", "weight"], dtype=object).astype({"weight": float})


def wordnet_lexicon() -> Lexicon:
    """A sense weighs more the more often it was met in WordNet's tagged text, and the earlier it is listed."""
    synsets = _synsets()
    kinds = dict(zip("12345", "nvara", strict=True))
    definitions = []
    synonyms = []
    hypernyms = []
    antonyms = []
    for key, offset, rank, count in map(str.split, _lines("index.sense")):
        word, _, kind = key.partition("%")
        sense = synsets[kinds[kind[0]], offset]
        weight = (int(count) + 1 / int(rank)) ** 0.5
        definitions.append((word, sense.definition, weight))
        synonyms += [(word, other, weight) for other in sense.words if other != word]
        for symbol, target, part, ends in sense.pointers:
            if symbol in ("@", "@i", "&"):  # for an adjective, its cluster does the work of a hypernym
                others = synsets[part.replace("s", "a"), target].words
                hypernyms += [(word, other, weight / len(others)) for other in others if other != word]
            elif symbol == "!" and sense.words[int(ends[:2], 16) - 1] == word:
                antonyms.append((word, synsets[part, target].words[int(ends[2:], 16) - 1], weight))
    return Lexicon(*map(_table, (definitions, synonyms, hypernyms, antonyms)))


def base_forms(words: Iterable[str]) -> dict[str, str]:
    """By WordNet's rules. Where they allow several, another word comes before the word itself, and a verb first."""
    reader = wordnet()
    found = {}
    for word in words:
        forms = [form for part in "vna" for form in reader._morphy(word.lower(), part)]
        if forms:
            found[word] = next((form for form in forms if form != word.lower() and len(form) > 1), forms[0])
    return found


class _Synset(NamedTuple):
    words: list[str]
    definition: str
    pointers: list[list[str]]  # symbol, offset, part of speech, and which of the two synsets' words it links


def _lines(name: str) -> Iterator[str]:
    with nltk_path("corpora/wordnet").join(name).open(encoding="utf-8") as lines:
        return (line for line in lines.read().splitlines() if not line.startswith(" "))


def _synsets() -> dict[tuple[str, str], _Synset]:
    """By part of speech and offset. NLTK's own reader takes most of a minute over them all."""
    found = {}
    for part in _PARTS:
        for line in _lines(f"data.{part}"):
            fields, gloss = line.split(" | ", 1)
            offset, _, kind, count, *rest = fields.split()
            size = 2 * int(count, 16)
            pointers = [rest[at : at + 4] for at in range(size + 1, size + 1 + 4 * int(rest[size]), 4)]
            words = [word.split("(")[0].lower() for word in rest[:size:2]]
            found[kind.replace("s", "a"), offset] = _Synset(words, gloss.split('"')[0].strip("; "), pointers)
    return found

"""Place the inflected forms of words that were trained as lemmas.

`with_inflections` gives each form its lemma's vector, moved by what sets its nearest company apart: "walked" follows
"he" where "walk" follows "to". That step is much the same for all regular verbs.

The blend goes further, in `move_forms`. "Doctored" has the lemma "doctor" and keeps quite other company, so it should
not have that vector. "Doctors" should, but with a mark of the plural, or it would answer every analogy about "doctor".
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..contexts.pairs import Vocabulary
from ..corpora import pipelines
from ..corpora.corpus import Corpus, Spellings
from ..vectors.kinds import Vectors
from ..vectors.lookup import derive, row_products, rows_of, unit
from ..vectors.provenance import provenance, word_counts

STEP = 0.4  # of the lemma's length
_EVIDENCE = 20  # occurrences at which a form takes half of the step

# A form's agreement with a base form, where base forms have 1 with themselves. These settings were chosen on MEN dev,
# SimVerb dev, STS dev and the analogies in tests/vectors.
DISOWNED, ADOPTED, BORNE_OUT = 0.5, 0.75, 1.0
# Beside its mark, a form steps in a direction of its own, so many marks long. With a longer mark in its place, "walked"
# would be nearer to any past tense than to "walk".
OWN_STEP = 1.2
_WINDOW = 5
_MOST_USES = 600  # of a word; more would not change their mean
_FEW_USES = 3  # at so many, a form's contexts count for half
_SMOOTHING = 1e-4  # of SIF's weights, for the words of a window
_LITTLE_WORDS = 250  # the commonest, which show a neighbour's grammar
_SHARDS_AT_ONCE = 50


def with_inflections(of_lemmas: Vectors, vocabulary: Vocabulary, written: Spellings) -> Vectors:
    """From vectors of lemmas to vectors of all the forms in which they were written."""
    counts = vocabulary.corpus.counts_under(written)
    lemma_rows = np.array([of_lemmas.key_to_index.get(name, -1) for name in vocabulary.spellings.names])
    lemma_rows = lemma_rows[vocabulary.spellings.merged]  # of each written form
    forms = np.flatnonzero((lemma_rows >= 0) & (counts > 0))
    words = written.names[forms]
    rows = lemma_rows[forms]
    matrix = of_lemmas.vectors[rows]
    if not sparse.issparse(matrix):  # sparse counts name their columns, so a form can only share its lemma's row
        inflected = np.flatnonzero(words != np.array(of_lemmas.index_to_key, object)[rows])
        related = np.flatnonzero(np.isin(rows, rows[inflected]))
        company = _next_door_lemmas(vocabulary, written, forms[related], lemma_rows, len(of_lemmas)) @ unit(
            of_lemmas.vectors
        )
        company /= counts[forms[related], None]
        usual = np.zeros_like(of_lemmas.vectors)  # of each base form; one that never occurs has none
        is_base = ~np.isin(related, inflected)
        usual[rows[related[is_base]]] = company[is_base]
        steps = unit(company[~is_base] - usual[rows[inflected]])
        seen = counts[forms[inflected]]
        lengths = np.sqrt(row_products(matrix[inflected], matrix[inflected]))
        matrix[inflected] += steps * (STEP * lengths * seen / (seen + _EVIDENCE))[:, None]

    # Lemmas that are never written as such, and the words of a function's own making, keep their rows.
    unwritten = [of_lemmas.key_to_index[word] for word in sorted(of_lemmas.key_to_index.keys() - set(words))]
    words = np.append(words, np.array(of_lemmas.index_to_key, object)[unwritten])
    counts = np.append(counts[forms], np.ones(len(unwritten), int))
    matrix = (sparse.vstack if sparse.issparse(matrix) else np.vstack)([matrix, of_lemmas.vectors[unwritten]])
    order = np.argsort(-counts, kind="stable")
    return derive(of_lemmas, matrix[order], words[order].tolist(), counts[order])


def _next_door_lemmas(
    vocabulary: Vocabulary, written: Spellings, forms: np.ndarray, lemma_rows: np.ndarray, width: int
) -> sparse.csr_array:
    """How often each of some forms stands next to each lemma."""
    place = np.full(len(written.names), -1, np.int32)
    place[forms] = np.arange(len(forms))
    total = sparse.csr_array((len(forms), width), dtype=np.float32)
    shards = vocabulary.corpus.shards
    for start in range(0, len(shards), _SHARDS_AT_ONCE):
        found = []
        for shard in shards[start : start + _SHARDS_AT_ONCE]:
            numbers = written.of(shard)[shard.tokens()]
            sentences = shard.sentence_numbers()
            left = np.flatnonzero(sentences[1:] == sentences[:-1])
            cells = np.array(
                [place[numbers[np.append(left, left + 1)]], lemma_rows[numbers[np.append(left + 1, left)]]]
            )
            found.append(cells[:, (cells >= 0).all(axis=0)])
        rows, columns = np.hstack(found)
        total += sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), total.shape)
    return total


def form_links(vectors: Vectors, lemmas: Mapping[str, str], pipeline: str) -> pd.DataFrame:
    """The lemma with which each form was trained, and any other that the lemmatiser lists for an irregular form."""
    listed = _irregular_forms(pipeline) if lemmas else {}
    rows = []
    for row, word in enumerate(map(str.lower, vectors.index_to_key)):
        trained = lemmas.get(word, word)
        rows += [(row, base, base == trained) for base in sorted({trained, *listed.get(word, ())} - {word})]
    links = pd.DataFrame(rows, columns=["form", "base", "trained"]).astype({"form": int, "trained": bool})
    links["base"] = rows_of(vectors, links["base"].tolist())
    counts = word_counts(vectors)
    return links[(links["base"] >= 0) & ~is_false_base(counts[links["base"]], counts[links["form"]])]


def _irregular_forms(pipeline: str) -> dict[str, set[str]]:
    """The tagger that chooses among these takes "swam" for a base form, and "better" for a form of "well"."""
    forms = defaultdict(set)
    for _, component in pipelines.annotator(pipeline).pipeline:
        if (lookups := getattr(component, "lookups", None)) and "lemma_exc" in lookups:
            for of_one_part_of_speech in lookups.get_table("lemma_exc").values():
                for form, bases in of_one_part_of_speech.items():
                    forms[form].update(bases)
    return forms


def is_false_base(base_count: Any, form_count: Any) -> Any:
    """A rare string that the lemmatiser takes for the base of a common word, as "ture" is for "Turing"."""
    return base_count < np.minimum(50, form_count / 25)


class Company(NamedTuple):
    """A row for each of some words."""

    topics: np.ndarray  # the weighted mean of the vectors near it
    next_door: np.ndarray  # how often each little word, any other word and punctuation stand to its left and right
    uses: np.ndarray  # how many went into these


def move_forms(vectors: Vectors, links: pd.DataFrame, corpus: Corpus, marking: float) -> np.ndarray:
    """New unit rows, with each form held to the contexts that it has itself. The words are in order of frequency.

    `links` has the rows of a `form` and of a `base` that it may have, and whether the two were `trained` as one. The
    last few dimensions, which are the weakest, give way to a mark of a form's grammar, of the length `marking`.
    """
    matrix, counts = unit(vectors.vectors), word_counts(vectors)
    bases = np.arange(len(vectors))
    if links.empty:
        return matrix
    studied = np.unique(links[["form", "base"]])
    place = np.full(len(vectors), -1)  # among the studied words
    place[studied] = np.arange(len(studied))
    trained = links[links["trained"]]
    bases[trained["form"]] = trained["base"]
    weights = (_SMOOTHING / (_SMOOTHING + counts / counts.sum())).astype(np.float32)
    company = _company_of_forms(corpus, vectors, place, matrix[bases] * weights[:, None])

    of_bases = place[np.unique(links["base"])]
    own = _as_vectors(company, of_bases, matrix[studied[of_bases]])
    usual = _usual_agreement(row_products(own[of_bases], matrix[studied[of_bases]]), company.uses, of_bases)
    of_forms = place[links["form"]]
    links = links.assign(agreement=row_products(own[of_forms], matrix[links["base"]]) / usual[of_forms])
    links = links[links["trained"] | links["form"].isin(trained["form"]) | (links["agreement"] > ADOPTED)]
    links = links.sort_values("agreement", kind="stable").drop_duplicates("form", keep="last")

    forms = links["form"].to_numpy()
    bases[forms] = links["base"]
    start = matrix[np.where(links["trained"], forms, bases[forms])]
    uses = company.uses[place[forms]]
    doubt = np.interp(links["agreement"], [DISOWNED, BORNE_OUT], [1, 0]) * uses / (uses + _FEW_USES)
    matrix[forms] = start + doubt[:, None] * (own[place[forms]] - start)

    size = matrix.shape[1] // 32
    if size > 1 and len(forms):
        spellings = np.array(vectors.index_to_key, object)[[forms, bases[forms]]]
        matrix[:, -size:] = 0
        matrix = unit(matrix)
        matrix[forms, -size:] = marking * _marks(company, place[forms], place[bases[forms]], spellings, size)
        steps = np.random.default_rng(1).standard_normal((len(forms), matrix.shape[1] - size), np.float32)
        matrix[forms, :-size] += OWN_STEP * marking * unit(steps)
    return unit(matrix)


def _company_of_forms(corpus: Corpus, vectors: Vectors, place: np.ndarray, rows: np.ndarray) -> Company:
    """Of the words that have a `place`. `rows` has what each word of `vectors` adds to a topic."""
    spellings = corpus.spellings(provenance(vectors).lowercase)
    row_of_spelling = np.array([vectors.key_to_index.get(name, -1) for name in spellings.names])
    chance = np.append(np.where(place >= 0, _MOST_USES / word_counts(vectors).clip(1), 0), 0)  # the last is row -1's
    random = np.random.default_rng(0)

    topics = np.zeros((place.max() + 1, rows.shape[1]), np.float32)
    next_door = np.zeros((len(topics), 2, _LITTLE_WORDS + 2), np.float32)
    for start in range(0, len(corpus.shards), _SHARDS_AT_ONCE):
        pairs = []
        for shard in corpus.shards[start : start + _SHARDS_AT_ONCE]:
            text = np.pad(row_of_spelling[spellings.of(shard)][shard.tokens()], _WINDOW, constant_values=-1)
            sentence = np.pad(shard.sentence_numbers(), _WINDOW, constant_values=-1)
            other = np.where(np.pad(shard.is_word(), _WINDOW), _LITTLE_WORDS, _LITTLE_WORDS + 1)
            kind = np.where((text >= 0) & (text < _LITTLE_WORDS), text, other)
            at = np.flatnonzero(random.random(len(text)) < chance[text])
            for side, step in enumerate((-1, 1)):
                np.add.at(next_door, (place[text[at]], np.full(len(at), side), kind[at + step]), np.float32(1))
            for step in (*range(-_WINDOW, 0), *range(1, _WINDOW + 1)):
                near = at[(text[at + step] >= 0) & (sentence[at + step] == sentence[at])]
                pairs.append([place[text[near]], text[near + step]])
        word, context = np.hstack(pairs)
        topics += sparse.csr_array((np.ones(len(word), np.float32), (word, context)), (len(topics), len(rows))) @ rows
    return Company(unit(topics), next_door.reshape(len(topics), -1), next_door[:, 0].sum(axis=1))


def _ridge(inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: float) -> np.ndarray:
    weighted = inputs.T * weights
    return np.linalg.solve(weighted @ inputs + penalty * np.eye(inputs.shape[1]), weighted @ targets).astype(np.float32)


def _as_vectors(company: Company, of_bases: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Each word's topic, through the map that turns the base forms' topics into their vectors (Khodak et al. 2018)."""
    topics = unit(company.topics - company.topics[of_bases].mean(axis=0))
    return unit(topics @ _ridge(topics[of_bases], vectors, company.uses[of_bases] / _MOST_USES, 1))


def _usual_agreement(agreement: np.ndarray, uses: np.ndarray, of_bases: np.ndarray) -> np.ndarray:
    """For each word, what a base form with as many uses has, since few uses agree less with anything."""
    terms = np.vander(np.log1p(uses), 3)
    return (terms @ np.linalg.lstsq(terms[of_bases], agreement)[0]).clip(0.1)


def _marks(company: Company, forms: np.ndarray, bases: np.ndarray, spellings: np.ndarray, size: int) -> np.ndarray:
    """Half of a mark is the form's ending, and half is how its next-door words differ from its base form's.

    An irregular form gets the ending that those words suggest, so "swam" is marked as "walked" is.
    """
    profiles = np.sqrt(company.next_door / company.uses.clip(1)[:, None])
    steps = profiles[forms] - profiles[bases]
    trust = np.minimum(company.uses[forms], company.uses[bases]) / _MOST_USES
    variances, axes = np.linalg.eigh((steps.T * trust) @ steps)
    strongest = np.argsort(-variances)[: size // 2]
    grammar = unit(steps @ (axes[:, strongest] * variances[strongest].clip(1e-6) ** -0.25))

    endings = np.zeros((len(forms), size - size // 2), np.float32)
    last_letters = pd.Series([form[-1] if form.startswith(base[:-1]) else None for form, base in spellings.T])
    for column, letter in zip(endings.T, last_letters.value_counts().index, strict=False):
        column[:] = last_letters == letter
    is_regular = endings.any(axis=1)
    weights = trust * (endings @ (trust @ endings + 1e-6) ** -0.5)  # so that a rare ending is heard too
    inputs = np.column_stack([steps, np.ones(len(steps), np.float32)])
    guessed = inputs @ _ridge(inputs, endings, weights / max(weights.mean(), 1e-6), 10)
    endings[~is_regular] = unit(guessed[~is_regular].clip(0) ** 2)
    return unit(np.hstack([endings, grammar]))

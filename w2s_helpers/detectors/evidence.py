"""All that `Paraphrase` measures of some pairs, as the rows that its trees read."""

import warnings
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..corpora.parsing import parse_sentences
from ..corpora.pipelines import ENGLISH
from ..corpora.source import Sentence
from ..corpora.tokens import is_word, likely_spaces
from ..encoders.built_in import BuiltInEncoder
from ..errors import InputWarning
from ..vectors.lookup import cosines, rarity
from .amounts import in_the_same_units
from .claims import Claim, spelled_out
from .edits import Edit, edits
from .features import MEASURES
from .matching import Knowledge, matchings

Parser = Callable[[list[list[str]]], Iterable[Sentence]]


def _parse_in_memory(texts: list[list[str]]) -> Iterable[Sentence]:
    """Not through the cache, which would keep a copy of the user's text."""
    return parse_sentences(((tokens, likely_spaces(tokens)) for tokens in texts), ENGLISH)


def evidence(
    pairs: Sequence[tuple[str, str]], knowledge: Knowledge, parse: Parser = _parse_in_memory
) -> tuple[np.ndarray, list[dict[str, Edit]]]:
    """A row of measures for each pair, and its edits. A row has the edits' measures in order, then those of the whole.

    Every text must have a word.
    """
    tokens = [(spelled_out(first), spelled_out(second)) for first, second in pairs]
    tokens = [(first, in_the_same_units(first, second)) for first, second in tokens]
    texts = list(dict.fromkeys(tuple(text) for pair in tokens for text in pair))
    parsed = parse(list(map(list, texts)))
    claim_of = {text: Claim(sentence, knowledge.dictionary) for text, sentence in zip(texts, parsed, strict=True)}
    claims = [(claim_of[tuple(first)], claim_of[tuple(second)]) for first, second in tokens]
    words = list({word.text for claim in claim_of.values() for word in claim.words})
    weights = dict(zip(words, rarity(knowledge.wiki, words).tolist(), strict=True))

    found = [
        edits(a, b, matching, weights) for (a, b), matching in zip(claims, matchings(claims, knowledge), strict=True)
    ]
    of_edits = np.array([[value for edit in each.values() for value in edit.measures] for each in found], float)
    first, second = ([" ".join(text) for text in side] for side in zip(*tokens, strict=True))
    columns = [of_edits, MEASURES["overlap"](knowledge.wiki, first, second)]
    if knowledge.encoder is not None:
        columns.append(_by_encoder(knowledge.encoder, first, second, claims))
    return np.hstack(columns).astype(np.float32), found


def _by_encoder(
    encoder: BuiltInEncoder, first: list[str], second: list[str], claims: list[tuple[Claim, Claim]]
) -> np.ndarray:
    """The cosines of the meanings, of the orders, and of what is left when the shared words are struck out.

    The last tells a rewording from another claim, where a shared topic makes the first high for both.
    """
    rest_of_first = [_rest(a, b) for a, b in claims]
    rest_of_second = [_rest(b, a) for a, b in claims]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)  # scraps can look foreign; the texts have been checked
        rows = encoder._matrix([*first, *second, *rest_of_first, *rest_of_second])
    a, b, rest_of_a, rest_of_b = np.split(rows[:, : encoder.meaning_size], 4)
    order_of_a, order_of_b, _, _ = np.split(rows[:, encoder.meaning_size :], 4)
    # How much of what only one sentence says is there, in other words, in the whole of the other.
    echoes = np.sort(np.nan_to_num([cosines(rest_of_a, b), cosines(rest_of_b, a)], nan=1), axis=0)
    columns = [cosines(a, b), cosines(order_of_a, order_of_b), cosines(rest_of_a, rest_of_b), *echoes]
    return np.nan_to_num(np.column_stack(columns), nan=1)


def _rest(claim: Claim, other: Claim) -> str:
    shared = set(other.tokens)
    return " ".join(token for token in claim.tokens if token not in shared and is_word(token))

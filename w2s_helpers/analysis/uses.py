"""A vector for each use of a word, from the words around it."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..errors import InputError, warn, whole_number
from ..vectors.loading import load_vectors
from ..vectors.lookup import dense, is_known, rows_of, unit
from ..vectors.provenance import provenance
from ..vectors.surroundings import WINDOW, contributions
from .concordance import Concordance, forms_of
from .text_rows import as_table, complete_rows

_WIDEST_WINDOW = 100
_LONGEST_SENTENCE = 200  # tokens to either side of a use


def uses(
    table: pd.DataFrame | Iterable[str],
    word: str | Iterable[str],
    *,
    vectors: KeyedVectors | None = None,
    window: int = WINDOW,
    pipeline: str | None = None,
) -> pd.DataFrame:
    """A row for each use of a word, in the order of the text, with the columns `row`, `sentence` and `vector`.

    `row` is the table's own index. `vector` sums the words around the use, with less weight for common and for
    distant ones. The word's average use is then taken away and the length set to 1, so the vectors can be clustered as
    they are, but those of two calls cannot be compared. A use with no known word beside it has a vector of zeros. For
    a stem or several forms, the column `form` says which was found.

    Args:
        table: A table with a column `text`, as `load_table` gives, or just the texts.
        word: A word or a phrase, in any case; a stem with a star, such as "tax*"; or a list of those.
        vectors: The word vectors to sum. By default `wiki`.
        window: How many words to either side count. It stops at the ends of the sentence.
        pipeline: The spaCy pipeline that splits the texts. By default that of the vectors.

    Example:
        >>> found = w2s.uses(["The river banks were muddy.", "No.", "The bank raised its rates."], "bank*")
        >>> found["row"].tolist(), found["form"].tolist(), np.stack(found["vector"]).shape
        ([0, 2], ['banks', 'bank'], (2, 300))
    """
    forms = forms_of(word)
    window = checked_window(window)
    rows = complete_rows(as_table(table))
    vectors = checked_vectors(vectors)
    concordance = Concordance(rows["text"].tolist(), pipeline or provenance(vectors).pipeline)
    require_known_words(concordance, vectors)

    matches = concordance.find(forms)
    company = concordance.company(matches, window)
    near = np.flatnonzero(company.sum(axis=0))
    found = unit(dense(company[:, near] @ contributions(vectors, concordance.vocabulary[near].tolist())))
    has_company = is_known(found)
    if has_company.any():
        found[has_company] = unit(found[has_company] - found[has_company].mean(axis=0))
    if not len(found):
        warn(f"The texts never use {' or '.join(forms)}.")
    elif not has_company.all():
        warn(f"{(~has_company).sum():,} of {len(found):,} uses have no known word beside them, so their vector is 0.")

    result = pd.DataFrame({"row": rows.index.to_flat_index()[concordance.text_at[matches.places]]})
    if has_several_forms(forms):
        result["form"] = concordance.spellings(matches)
    result["sentence"] = [concordance.sentence(place, _LONGEST_SENTENCE) for place in matches.places]
    result["vector"] = pd.Series(list(found), dtype=object)
    return result


def has_several_forms(forms: list[str]) -> bool:
    return len(forms) > 1 or "*" in forms[0]


def checked_window(window: int) -> int:
    if whole_number("window", window) > _WIDEST_WINDOW:
        raise InputError(f"A window is a whole number from 1 to {_WIDEST_WINDOW}, not {window!r}.")
    return int(window)


def checked_vectors(vectors: KeyedVectors | None) -> KeyedVectors:
    if vectors is None:
        return load_vectors("wiki")
    if not isinstance(vectors, KeyedVectors):
        raise InputError(f"vectors takes word vectors, as load_vectors gives, not a {type(vectors).__name__}.")
    return vectors


def require_known_words(concordance: Concordance, vectors: KeyedVectors) -> None:
    known = concordance.counts[rows_of(vectors, concordance.vocabulary.tolist()) >= 0].sum()
    if known == 0 or known < concordance.counts.sum() / 2:
        raise InputError("The vectors know under half of these texts' words: give vectors for their language.")

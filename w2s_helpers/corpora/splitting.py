"""spaCy's very tokens and sentences, several times sooner.

Its rules work on one run of characters between spaces at a time, and most runs have been seen before. So each
distinct run is tokenised once, and a text is put together from those by array indexing.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.compute as arrow

from . import pipelines

_MOST_RUNS = 1_000_000  # remembered at a time, which keeps memory flat
_STRETCH = re.compile(r"(?<![A-Za-z])[A-Za-z][a-z]{2,}(?![A-Za-z])|[0-9]{2,}")
# Plain words and numbers with plain marks around them, where the English rules make each of those a token.
_LETTER = "[A-Za-zÀ-ÖØ-öø-ſ]"
_WORDS = rf"({_LETTER}+[-/–—])*{_LETTER}*([a-zß-öø-ÿ]|[A-Z][A-Z])('s|')?"
_NUMBER = "[0-9]+([.,][0-9]+)*"
_PLAIN_RUN = rf"""^[("]*('?{_WORDS}|[$]?{_NUMBER}%?)([)"]*[,.?!]?[)"]*|[;:])$"""
_PLAIN_TOKEN = rf"{_LETTER}+|{_NUMBER}|\b's\b|."
_BY_SPELLING = re.compile(r"[0-9][^\W0-9]|\.[^\W0-9]|\..*\..*\.")


class Split(NamedTuple):
    types: list[str]  # in the order in which they first occur
    ids: np.ndarray  # of each token's type
    spaces: np.ndarray  # whether one follows each token
    bounds: np.ndarray  # text `i` is `ids[bounds[i] : bounds[i + 1]]`


def split(texts: Sequence[str], pipeline: str) -> Split:
    """`texts` are normalised, and none is empty."""
    runs = _runs(pipeline)
    if runs is not None and len(texts):
        return runs.split(texts)
    docs = [
        [token for token in doc if not token.is_space] for doc in map(pipelines.tokenizer(pipeline).tokenizer, texts)
    ]
    ids, types = pd.factorize(np.array([token.text for doc in docs for token in doc], object))
    spaces = np.array([bool(token.whitespace_) for doc in docs for token in doc], bool)
    return Split(types.tolist(), ids, spaces, np.cumsum([0, *map(len, docs)]))


def sentence_starts(found: Split) -> np.ndarray:
    """As spaCy's sentencizer: after a full stop or its like, the next token that is no punctuation."""
    from spacy.lang.lex_attrs import is_punct
    from spacy.pipeline import Sentencizer

    enders = set(Sentencizer.default_punct_chars)
    is_ender = np.array([name in enders for name in found.types], bool)[found.ids]
    is_plain = np.array([name.isalnum() or not is_punct(name) for name in found.types], bool)[found.ids] & ~is_ender
    starts = np.zeros(len(found.ids), bool)
    starts[found.bounds[:-1][np.diff(found.bounds) > 0]] = True
    marks = np.flatnonzero(is_plain | starts)
    starts[marks] |= np.diff((np.cumsum(is_ender) - is_ender)[marks], prepend=0) > 0
    return np.flatnonzero(starts)


@functools.cache
def _runs(pipeline: str) -> "_Runs | None":
    from spacy.tokenizer import Tokenizer

    tokenizer: Any = pipelines.tokenizer(pipeline).tokenizer
    by_runs = type(tokenizer) is Tokenizer and not any(" " in case.strip() for case in tokenizer.rules)
    return _Runs(tokenizer, by_shape=pipeline == pipelines.ENGLISH) if by_runs else None


class _Runs(dict[str, str]):
    """The tokens of each run, with spaces between them.

    With `by_shape`, `(Oslo),` is cut where `(Qqqq),` is. The English rules allow that, since outside their special
    cases they ask which letters or digits they have only in units, such as `5km`, and in web addresses.
    """

    def __init__(self, original: Any, by_shape: bool) -> None:
        self._original = original
        self._cases = original.rules
        self._by_shape = by_shape
        self._in_cases = {part for case in self._cases for part in re.findall(rf"{_LETTER}+|[0-9]+", case)}
        self._renew()
        # spaCy joins special cases such as ":)" again after cutting them up, and may match their pieces across a
        # space. Such a match can keep a true one beside it from being joined.
        plain = self._bare({})
        self._meetings = defaultdict(set)
        pieces = {case: [token.text for token in plain(case)] for case in self._cases}
        for left, right in chain.from_iterable(map(pairwise, pieces.values())):
            self._meetings[left[-1] + right[0]].add((left, right))
        # A token by which to know that such a case was joined.
        self._joined = {max(original(case), key=len).text for case in pieces if len(pieces[case]) > 1}

    def _bare(self, cases: dict[str, Any]) -> Any:
        """Without the vocabulary's attributes, which take longer to work out than the tokens do."""
        from spacy.vocab import Vocab

        rules = ("prefix_search", "suffix_search", "infix_finditer", "token_match", "url_match", "faster_heuristics")
        return type(self._original)(Vocab(), cases, **{name: getattr(self._original, name) for name in rules})

    def _renew(self) -> None:
        self.clear()
        self._tokenizer = self._bare(self._cases)

    def __missing__(self, run: str) -> str:
        tokens = self[run] = self._by_rules(run)
        return tokens

    def _by_rules(self, run: str) -> str:
        if self._by_shape and not _BY_SPELLING.search(run):
            shape = _STRETCH.sub(self._blurred, run)
            if shape != run:
                ends = accumulate(map(len, self[shape].split(" ")), initial=0)
                return " ".join([run[start:end] for start, end in pairwise(ends)])
        return " ".join([token.text for token in self._tokenizer(run)])

    def _blurred(self, found: re.Match[str]) -> str:
        stretch = found[0]
        if stretch in self._in_cases:
            return stretch
        return "5" * len(stretch) if stretch.isdigit() else ("Q" if stretch[0] < "a" else "q").ljust(len(stretch), "q")

    def split(self, texts: Sequence[str]) -> Split:
        if len(self) > _MOST_RUNS:
            self._renew()
        runs = arrow.split_pattern(pyarrow.array(texts, pyarrow.large_string()), " ")
        run_bounds = runs.offsets.to_numpy()
        numbered = runs.flatten().dictionary_encode()
        distinct = numbered.dictionary
        run_of = numbered.indices.to_numpy()

        is_plain, plainly_cut = self._plain(distinct)
        others = distinct.filter(~is_plain).to_numpy(zero_copy_only=False)
        cut = list(map(self.__getitem__, others))
        # The tokens of all the plain runs will stand first, and then those in `cut`.
        cut_of = np.where(is_plain, np.cumsum(is_plain), len(plainly_cut) + np.cumsum(~is_plain))[run_of] - 1

        is_fragile = np.zeros(len(distinct), bool)
        is_fragile[~is_plain] = list(map(self._is_fragile, others, cut))
        spelled = distinct.to_numpy(zero_copy_only=False)[run_of]
        edges = set(run_bounds.tolist())
        for at in np.flatnonzero(is_fragile[run_of]).tolist():
            if (tokens := self._in_company(spelled, at, edges)) != self[spelled[at]]:
                cut_of[at] = len(plainly_cut) + len(cut)
                cut.append(tokens)

        by_rules = arrow.split_pattern(pyarrow.array([each or None for each in cut], pyarrow.large_string()), " ")
        return _put_together(pyarrow.concat_arrays([plainly_cut, by_rules]), cut_of, run_bounds)

    def _plain(self, runs: pyarrow.Array) -> tuple[np.ndarray, pyarrow.ListArray]:
        """Which of the runs need no rules, and the tokens of those. Most runs of English are such."""
        is_plain = np.zeros(len(runs), bool)
        if not self._by_shape:
            return is_plain, arrow.split_pattern(runs[:0], " ")
        is_bare = arrow.ascii_is_alpha(runs)
        is_marked = arrow.and_not(arrow.match_substring_regex(runs, _PLAIN_RUN), is_bare)
        spaced = arrow.ascii_rtrim(arrow.replace_substring_regex(runs.filter(is_marked), _PLAIN_TOKEN, r"\0 "), " ")
        tokens = arrow.split_pattern(arrow.replace_with_mask(runs, is_marked, spaced), " ")

        is_special = arrow.is_in(runs, pyarrow.array(self._cases.keys()))
        is_plain |= arrow.and_not(is_bare, is_special).to_numpy(zero_copy_only=False)
        may_be_special = np.zeros(len(runs), bool)
        is_in_a_case = arrow.is_in(tokens.flatten(), pyarrow.array(self._in_cases))
        may_be_special[arrow.list_parent_indices(tokens).filter(is_in_a_case).to_numpy()] = True
        is_plain |= is_marked.to_numpy(zero_copy_only=False) & ~may_be_special
        return is_plain, tokens.filter(is_plain)

    def _is_fragile(self, run: str, tokens: str) -> bool:
        """Whether it may hold a case that was cut and joined again. Letters alone never do."""
        return not run.isalpha() and not self._joined.isdisjoint(tokens.split(" "))

    def _in_company(self, runs: np.ndarray, at: int, edges: set[int]) -> str:
        """A run's tokens, given those of its neighbours that a special case could reach into."""
        first, last = at, at + 1
        while first not in edges and at - first < 20 and self._may_match(runs[first - 1], runs[first]):
            first -= 1
        while last not in edges and last - at < 20 and self._may_match(runs[last - 1], runs[last]):
            last += 1
        if last - first == 1:
            return self[runs[at]]
        start = sum(len(run) + 1 for run in runs[first:at])
        doc = self._tokenizer(" ".join(runs[first:last]))
        return " ".join(token.text for token in doc if start <= token.idx < start + len(runs[at]))

    def _may_match(self, left: str, right: str) -> bool:
        return any(
            left.endswith(ending) and right.startswith(start)
            for ending, start in self._meetings.get(left[-1] + right[0], ())
        )


def _put_together(cuts: pyarrow.ListArray, cut_of: np.ndarray, run_bounds: np.ndarray) -> Split:
    """Run `i` of the texts has the tokens `cuts[cut_of[i]]`."""
    numbered = cuts.flatten().dictionary_encode()
    runs = pyarrow.ListArray.from_arrays(cuts.offsets, numbered.indices).take(cut_of)
    ids, order = pd.factorize(runs.flatten().to_numpy())
    starts = runs.offsets.to_numpy().astype(np.int64)
    bounds = starts[run_bounds]
    spaces = np.zeros(len(ids), bool)
    spaces[starts[1:] - 1] = True
    spaces[bounds[1:] - 1] = False
    return Split(numbered.dictionary.take(order).to_numpy(zero_copy_only=False).tolist(), ids, spaces, bounds)

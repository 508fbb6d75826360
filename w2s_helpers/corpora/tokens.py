"""Text to tokens and sentences: spaCy's very own, several times sooner. Corpora and benchmarks share these rules.

spaCy works on one run of characters between spaces at a time, and most runs have been seen before. So each distinct
run is tokenised once, and a text is put together from those by array indexing.
"""

import functools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.compute as arrow

from . import pipelines

LONGEST_SENTENCE = 1000  # tokens; text without full stops is cut here
LONGEST_PASSAGE = 100_000  # characters given to spaCy at once
LONGEST_TOKEN = 1000  # characters; spaCy's time grows with the square of a run without spaces

_RESPELLED = {"‘": "'", "’": "'", "“": '"', "”": '"', "\0": " "}
# Those, and what is dropped: invisible marks, and the half of an emoji that ends a truncated post.
_RETYPED = re.compile("[‘’“”\0\ufeff\u200b\xad\ud800-\udfff]")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_UP_TO_LAST_SENTENCE_END = re.compile(r".*[^\W\d_]{4}[.!?] (?=[^\W\d_])", re.DOTALL)
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{LONGEST_TOKEN + 1},}}")
_PART_OF_A_RUN = re.compile(rf".{{1,{LONGEST_TOKEN - 1}}}[。！？]|.{{1,{LONGEST_TOKEN}}}")
# Scripts that are written without spaces, each with a mean length that its words do not reach.
_UNSPACED = {"[\u3040-\u30ff\u3400-\u9fff]": 2.8, "[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]": 8}
_EMOJI = re.compile("[\u2600-\u27bf\U0001f000-\U0001faff]")

_MOST_RUNS = 1_000_000  # remembered at a time, which keeps memory flat
_STRETCH = re.compile(r"(?<![A-Za-z])[A-Za-z][a-z]{2,}(?![A-Za-z])|[0-9]{2,}")
# Plain words and numbers with plain marks around them, where the English rules make each of those a token.
_LETTER = "[A-Za-zÀ-ÖØ-öø-ſ]"
_WORDS = rf"({_LETTER}+[-/–—])*{_LETTER}*([a-zß-öø-ÿ]|[A-Z][A-Z])('s|')?"
_NUMBER = "[0-9]+([.,][0-9]+)*"
_PLAIN_RUN = rf"""^[("]*('?{_WORDS}|[$]?{_NUMBER}%?)([)"]*[,.?!]?[)"]*|[;:])$"""
_PLAIN_TOKEN = rf"{_LETTER}+|{_NUMBER}|\b's\b|."
_BY_SPELLING = re.compile(r"[0-9][^\W0-9]|\.[^\W0-9]|\..*\..*\.")


def normalise(text: str) -> str:
    """One spelling for what only differs in how it was typed: quotes, accents and white space."""
    if not text.isascii() or "\0" in text:
        text = unicodedata.normalize("NFC", _RETYPED.sub(lambda found: _RESPELLED.get(found[0], ""), text))
    text = text.strip()
    return text if text.isprintable() and "  " not in text else " ".join(text.split())  # only " " is printable space


def lower_turkic(word: str) -> str:
    """Turkish and Azeri have an I with a dot and one without, in both cases."""
    return word.replace("İ", "i").replace("I", "ı").lower()


def lower_for(pipeline: str) -> Callable[[str], str]:
    return lower_turkic if pipelines.language(pipeline) in ("tr", "az") else str.lower


def is_word(token: str) -> bool:
    """Punctuation stays in a corpus for the parser, but is neither counted nor given a vector."""
    return token.isalnum() or _LETTER_OR_DIGIT.search(token) is not None


def is_lettered(token: str) -> bool:
    """As `isalpha`, which is false for most words of Hindi or Thai, whose vowels are marks."""
    return token.isalpha() or (is_word(token) and all(unicodedata.category(each)[0] in "LM" for each in token))


def likely_spaces(tokens: Sequence[str]) -> list[bool]:
    """For tokens that came without their text: whether a space followed each."""
    return [is_word(following) for following in tokens[1:]] + [False]


def pieces(text: str) -> Iterator[str]:
    """Normalised text in lengths that spaCy handles quickly, cut after a sentence or else after a word."""
    text = normalise(text)
    start = 0
    while start < len(text):
        piece = text[start : start + LONGEST_PASSAGE]
        if start + len(piece) < len(text):
            sentences = _UP_TO_LAST_SENTENCE_END.match(piece)
            piece = sentences[0] if sentences else piece[: piece.rfind(" ") + 1] or piece
        start += len(piece)
        half = LONGEST_TOKEN // 2  # a long run covers one of these stretches, which are far quicker to look at
        if any(" " not in piece[at : at + half] for at in range(0, len(piece) - half, half)):
            piece = _LONG_RUN.sub(lambda run: " ".join(_PART_OF_A_RUN.findall(run[0])), piece)
        yield piece.strip()


@functools.lru_cache(maxsize=100_000)  # a benchmark's sentences are asked for once per model
def tokens_of(text: str, pipeline: str) -> tuple[str, ...]:
    """The tokens of a short text, as a corpus would hold them."""
    return tuple(token.text for piece in pieces(text) for token in pipelines.tokenizer(pipeline).tokenizer(piece))


@functools.lru_cache(maxsize=100_000)
def words_of(text: str, pipeline: str = pipelines.ENGLISH) -> tuple[str, ...]:
    """Those of its tokens that are words, in lower case."""
    return tuple(map(lower_for(pipeline), filter(is_word, tokens_of(text, pipeline))))


def untokenised(name: str, tokens: list[str]) -> Iterator[str]:
    """Notes on what a text holds that has not become words."""
    unusual = [token for token in tokens if not token.isascii()]
    for script, longest in _UNSPACED.items():
        letters = [count for token in unusual if (count := len(re.findall(script, token)))]
        if sum(letters) > max(0.05 * sum(map(len, tokens)), longest * len(letters)):
            yield (
                f"{name} is in a script without spaces, so whole phrases were taken for words: set pipeline to"
                " one for its language, such as zh_core_web_sm or blank:th, or give lists of words."
            )
    emoji = Counter(filter(_EMOJI.match, unusual))
    if emoji.total() > len(tokens) / 2000:
        yield (
            f"Emoji such as {emoji.most_common(1)[0][0]} count as punctuation, and get no vectors: to keep them,"
            " replace each with a word."
        )


class Split(NamedTuple):
    """The tokens of many texts."""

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
        self._forget()
        # spaCy joins special cases such as ":)" again after cutting them up, and may match their pieces across a
        # space. Such a match can keep a true one beside it from being joined.
        plain = self._bare({})
        self._joints = defaultdict(set)
        pieces = {case: [token.text for token in plain(case)] for case in self._cases}
        for left, right in chain.from_iterable(map(pairwise, pieces.values())):
            self._joints[left[-1] + right[0]].add((left, right))
        # A token by which to know that such a case was joined.
        self._joined = {max(original(case), key=len).text for case in pieces if len(pieces[case]) > 1}

    def _bare(self, cases: dict[str, Any]) -> Any:
        """Without the vocabulary's attributes, which take longer to work out than the tokens do."""
        from spacy.vocab import Vocab

        rules = ("prefix_search", "suffix_search", "infix_finditer", "token_match", "url_match", "faster_heuristics")
        return type(self._original)(Vocab(), cases, **{name: getattr(self._original, name) for name in rules})

    def _forget(self) -> None:
        self.clear()
        self._tokenizer = self._bare(self._cases)

    def __missing__(self, run: str) -> str:
        tokens = self[run] = self._by_rules(run)
        return tokens

    def _by_rules(self, run: str) -> str:
        if self._by_shape and not _BY_SPELLING.search(run):
            shape = _STRETCH.sub(self._shape_of, run)
            if shape != run:
                ends = accumulate(map(len, self[shape].split(" ")), initial=0)
                return " ".join([run[start:end] for start, end in pairwise(ends)])
        return " ".join([token.text for token in self._tokenizer(run)])

    def _shape_of(self, found: re.Match[str]) -> str:
        stretch = found[0]
        if stretch in self._in_cases:
            return stretch
        return "5" * len(stretch) if stretch.isdigit() else ("Q" if stretch[0] < "a" else "q").ljust(len(stretch), "q")

    def split(self, texts: Sequence[str]) -> Split:
        if len(self) > _MOST_RUNS:
            self._forget()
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

        may_hold_case = np.zeros(len(distinct), bool)
        may_hold_case[~is_plain] = list(map(self._may_hold_case, others, cut))
        spelled = distinct.to_numpy(zero_copy_only=False)[run_of]
        edges = set(run_bounds.tolist())
        for at in np.flatnonzero(may_hold_case[run_of]).tolist():
            if (tokens := self._beside_neighbours(spelled, at, edges)) != self[spelled[at]]:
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

    def _may_hold_case(self, run: str, tokens: str) -> bool:
        """Whether it may hold a case that was cut and joined again. Letters alone never do."""
        return not run.isalpha() and not self._joined.isdisjoint(tokens.split(" "))

    def _beside_neighbours(self, runs: np.ndarray, at: int, edges: set[int]) -> str:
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
            for ending, start in self._joints.get(left[-1] + right[0], ())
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

"""The words of a parsed sentence, and the dictionary that says how two words are related."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ..composition.texts import unpacked
from ..corpora.parsing import parse_sentences
from ..corpora.pipelines import ENGLISH
from ..corpora.shard import Sentence
from ..corpora.tokens import is_word, likely_spaces
from .spelling import LISTS, WORDS, Tokens

TENSES = "past", "perfect", "present", "future"
_PHRASE_LENGTHS = 2, 3, 4
_COMMON_WORDS = 3000


class Word(NamedTuple):
    place: int
    text: str
    base: str
    headwords: set[int]  # the dictionary's rows for it, and for any phrase that it is in, such as "give_up"
    rarity: float
    is_little: bool
    company: tuple[str, str]  # the tokens to either side
    role: str  # the same in either voice
    head: int  # the place of the word that it has this role to
    tense: str  # one of TENSES, or ""
    verb_phrase: str  # with its auxiliaries, as in "will buy"


class Dictionary:
    """From WordNet and a short thesaurus, in the `arrays` that tools/paraphrase_dictionary.py makes."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._rarities = dict(zip(unpacked(arrays["common words"]), arrays["rarities"].tolist(), strict=True))
        self.common_words = frozenset(list(self._rarities)[:_COMMON_WORDS])  # which show the language
        self._little, self._ordinary = (frozenset(unpacked(arrays[f"{kind} words"])) for kind in ("little", "ordinary"))
        self._rows = {word: row for row, word in enumerate(unpacked(arrays["headwords"]))}
        self._forms = {form: bases for form, *bases in map(str.split, unpacked(arrays["forms"]))}
        self._starts = np.append(0, np.cumsum(arrays["link counts"], dtype=int))
        self._linked, self._strengths = arrays["linked"], arrays["strengths"]

    def base(self, word: str) -> str:
        """The commonest word that it can be a form of, which may be itself: "mice" is "mouse", and "pass" is "pass"."""
        return self._forms.get(word, [word])[0]

    def relations(self, first: Sequence[Word], second: Sequence[Word]) -> np.ndarray:
        """Three tables, from 0 to 1: how far each two words are synonyms, opposites, and rivals of one kind."""
        tables = np.zeros((len(first), len(second), 3), np.uint8)
        columns: dict[int, list[int]] = {}
        for column, word in enumerate(second):
            for headword in word.headwords:
                columns.setdefault(headword, []).append(column)
        for row, word in enumerate(first):
            for headword in word.headwords:
                start, end = self._starts[headword : headword + 2]
                linked = self._linked[start:end].tolist()
                for other in columns.keys() & linked:
                    cells = row, columns[other]
                    tables[cells] = np.maximum(tables[cells], self._strengths[start + linked.index(other)])
        return tables.transpose(2, 0, 1) / np.float32(255)

    def read(self, texts: Sequence[Tokens]) -> list[list[Word]]:
        """The words of each. The parser needs capitals, so the dictionary gives them, whatever the user typed."""
        cased = ([token if token in self._ordinary else token.capitalize() for token in text] for text in texts)
        parses = parse_sentences(((tokens, likely_spaces(tokens)) for tokens in cased), ENGLISH)  # and none is cached
        return [self._words(parse._replace(tokens=list(text))) for text, parse in zip(texts, parses, strict=True)]

    def _words(self, sentence: Sentence) -> list[Word]:
        """Without punctuation, articles and the like."""
        tokens, padded = sentence.tokens, ["", *sentence.tokens, ""]
        helpers: list[list[int]] = [[] for _ in tokens]
        for at, (head, label) in enumerate(zip(sentence.heads, sentence.labels, strict=True)):
            if label in ("aux", "auxpass"):
                helpers[head].append(at)
        words = []
        for at, (token, headwords) in enumerate(zip(tokens, self._headwords(sentence), strict=True)):
            base, company = self.base(token), (padded[at], padded[at + 2])
            is_idle = base in LISTS["idle"] and sentence.labels[at] not in ("ROOT", "advcl", "ccomp", "conj")
            is_hyphen = token == "-" and not company[1][:1].isdigit()
            if not is_idle and not is_hyphen and (is_word(token) or token in self._little):
                is_little = base in self._little and not sentence.tags[at].startswith("NN")
                facts = base, headwords, self._rarities.get(token, 1), is_little, company
                verbs = [*helpers[at], at]
                time = _tense(sentence, verbs), " ".join(tokens[place] for place in verbs)
                words.append(Word(at, token, *facts, *_role(sentence, at), *time))
        return words

    def _headwords(self, sentence: Sentence) -> list[set[int]]:
        tokens = sentence.tokens
        kept = [at for at, token in enumerate(tokens) if token not in LISTS["left_out_of_idioms"]]
        runs = [kept[start : start + length] for start, length in product(range(len(kept)), _PHRASE_LENGTHS)]
        runs += [[head, at] for at, head in enumerate(sentence.heads) if sentence.labels[at] == "prt"]
        found: list[set[int]] = [set() for _ in tokens]
        for run in [[at] for at in range(len(tokens))] + runs:
            rest = "".join(f"_{tokens[at]}" for at in run[1:])
            for beginning in [tokens[run[0]], *self._forms.get(tokens[run[0]], ())]:
                for at in run if beginning + rest in self._rows else ():
                    found[at].add(self._rows[beginning + rest])
        return found


def _role(sentence: Sentence, at: int) -> tuple[str, int]:
    """And its head. All the members of a list have the same."""
    heads, labels = sentence.heads, sentence.labels
    while labels[at] in ("conj", "appos") and heads[at] != at:
        at = heads[at]
    head = heads[at]
    if labels[at] == "pobj":
        return "doer" if labels[head] == "agent" else sentence.tokens[head], heads[head]
    return WORDS["roles"].get(labels[at], labels[at]), head


def _tense(sentence: Sentence, verbs: list[int]) -> str:
    """Of a verb, given with its auxiliaries."""
    first = sentence.tokens[verbs[0]]
    if first in ("will", "shall") or sentence.tokens[verbs[-1] : verbs[-1] + 2] in (["going", "to"], ["gon", "na"]):
        return "future"
    if len(verbs) > 1 and first in ("has", "have"):
        return "perfect"
    is_verb = sentence.labels[verbs[-1]] not in ("aux", "auxpass")
    return {"VBD": "past", "VBZ": "present", "VBP": "present"}.get(sentence.tags[verbs[0]], "") * is_verb

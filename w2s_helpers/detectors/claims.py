"""What one sentence claims, as far as its parse shows: who does what, when, how many, and whether it says "not".

How two words are related, by the part of WordNet and the short thesaurus that the detector's weights hold.

English words that vectors hardly tell apart, though a claim turns on them. The lists are model-written.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..composition.texts import unpacked
from ..corpora.pipelines import ENGLISH
from ..corpora.shard import Sentence
from ..corpora.tokens import is_word, tokens_of
from .amounts import numbers

# Words between the same bars say the same. " <> " parts two opposites, and "_" joins a phrase.
_FAMILIES = {
    "place": """above over atop <> below under beneath underneath | in_front_of <> behind at_the_back_of
        | in inside within into <> outside out_of out | to toward towards <> from | up <> down
        | on onto upon on_top_of <> off | at | near beside next_to close_to alongside | between among amongst
        | opposite | through via | across | along | round around | past beyond | back | away | here <> there""",
    "relation": """for in_favour_of in_favor_of <> against | with <> without | about regarding concerning
        | like | except apart_from | instead_of rather_than | including | by""",
    "when": """before prior_to ahead_of earlier ago <> after following later afterwards then | during while whilst
        | until till | since | when whenever once as_soon_as | now right_now currently at_the_moment | soon shortly
        | already <> yet | still | again once_more | used_to formerly""",
    "how often": """always constantly all_the_time every_time <> never | often frequently <> rarely seldom hardly_ever
        | usually normally generally typically | sometimes occasionally""",
    "how many": """all every each everyone everybody everything both <> no none nobody no_one nothing neither
        | some someone somebody something several a_few a_number_of a_little a_bit | most
        | many much a_lot a_lot_of lots lots_of plenty_of loads_of numerous <> few | half
        | only solely | even | either""",
    "how much": """more > greater_than <> less fewer < | at_least ≥ <> at_most up_to ≤ | = equals equal_to <> ≠
        | almost nearly | exactly precisely | roughly approximately | too overly <> enough | least""",
    "mood": """must have_to has_to had_to got_to need_to needs_to | should ought_to ought had_better
        | can could able_to | may might maybe perhaps possibly | probably | certainly definitely surely""",
    "question": "who whom | whose | what which | where | why how_come | how | how_much how_many | how_long | when",
    "link": """and plus as_well_as <> or | because because_of due_to owing_to so therefore thus since as
        | although though even_though but despite in_spite_of however whereas | if provided in_case <> unless""",
    "sign": """$ dollar dollars | £ pound pounds | € euro euros | ¥ yen | % percent per_cent | + plus <> - − minus
        | * × <> / ÷ | a.m. <> p.m.""",
    "person": """i me my mine myself | you your yours yourself | he him his himself | she her hers herself
        | we us our ours ourselves | they them their theirs themselves""",
}
FAMILIES = tuple(_FAMILIES)

NEGATIONS = frozenset("not never no nobody nothing none neither nowhere without hardly barely scarcely unless".split())
# Base forms that hold a "not": who refuses does not agree.
HIDDEN_NEGATIONS = frozenset(
    """fail refuse lack forget miss stop quit deny reject decline doubt avoid prevent ban forbid prohibit lose unable
    impossible unlikely rarely seldom few little empty absent out off free dislike hate ignore cancel zero""".split()
)
# Base forms that keep a sentence from claiming what follows them: who hopes to win has not won.
HEDGES = frozenset(
    """? hope wish want try attempt pretend plan intend promise think believe seem claim expect may might maybe perhaps
    probably possibly supposedly almost nearly should must if""".split()
)
# Base forms whose two parties can change places: if Ann met Bob, Bob met Ann.
MUTUAL = frozenset(
    """marry meet resemble equal border collide date match similar same identical different differ near next beside
    close opposite cousin friend neighbour neighbor colleague partner sibling twin related engaged""".split()
)
FILLERS = frozenset(
    """very really quite pretty rather fairly extremely just actually honestly basically simply please indeed
    totally completely absolutely truly oh ok okay yes hey ever also""".split()
)
# 1 if the clause that the word begins is the cause, the condition or the earlier event, and -1 if the other one is.
CLAUSE_LINKS = dict.fromkeys("because since as due after once if when whenever unless although though".split(), 1)
CLAUSE_LINKS |= dict.fromkeys("so therefore before then until".split(), -1)


class Meaning(NamedTuple):
    """What a little word says. All the words of a group have the same one."""

    family: str
    group: str  # its first word
    opposite: str  # the first word of the opposite group, or ""


def _meanings() -> dict[str, list[Meaning]]:
    found: dict[str, list[Meaning]] = {}
    for family, text in _FAMILIES.items():
        for entry in text.split("|"):
            groups = [group.split() for group in re.split(r"\s<>\s", entry)]
            for group in groups:
                opposite = next((other[0] for other in groups if other is not group), "")
                for word in group:
                    found.setdefault(word, []).append(Meaning(family, group[0], opposite))
    return found


MEANINGS = _meanings()


Entry = tuple[str, ...]  # what to look a word up as: itself, and perhaps a phrase such as "give_up"

# Each table links one of these to another: headwords, WordNet's senses and fields of nouns, the thesaurus's groups.
TABLES: tuple[str, ...] = "senses", "fields", "derived", "defined", "broader", "similar", "opposed"
TABLES += "groups", "rival groups", "opposed groups"
FROM_WORDNET: tuple[str, ...] = "synonym", "sibling", "same field", "broader", "similar", "opposite", "nearly opposite"
FROM_WORDNET += "derived", "defined"


class Dictionary:
    """`arrays` are those that tools/paraphrase_dictionary.py makes."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._rows = {word: row for row, word in enumerate(unpacked(arrays["headwords"]))}
        self._forms = {form: bases for form, *bases in map(str.split, unpacked(arrays["forms"]))}
        self.tables = {}
        for name in TABLES:
            starts = np.append(0, np.cumsum(arrays[f"{name} lengths"], dtype=np.int64))
            cells = arrays[f"{name} weights"] / np.float32(255), arrays[f"{name} columns"], starts
            self.tables[name] = sparse.csr_array(cells, tuple(arrays[f"{name} shape"]))

    def __contains__(self, word: str) -> bool:
        return word in self._rows or word in self._forms

    def base(self, word: str) -> str:
        """The commonest word that it can be a form of, which may be itself: "mice" is "mouse", and "pass" is "pass"."""
        return self._forms.get(word, [word])[0]

    def relations(self, first: Sequence[Entry], second: Sequence[Entry]) -> dict[str, np.ndarray]:
        """For each relation, how strongly it holds between each entry of `first` and each of `second`, from 0 to 1.

        A relation between rare senses is a weak one.
        """
        tables = self.tables
        words = [self._headwords(entries) for entries in (first, second)]
        senses = [side @ tables["senses"] for side in words]
        broader = [side @ tables["broader"] for side in senses]
        similar = [side @ tables["similar"] for side in senses]
        groups = [side @ tables["groups"] for side in words]
        fields = [side @ tables["fields"] for side in words]
        products = {
            "synonym": senses[0] @ senses[1].T,
            "sibling": broader[0] @ broader[1].T,
            "same field": fields[0] @ fields[1].T,
            "broader": broader[0] @ senses[1].T + senses[0] @ broader[1].T,
            "similar": similar[0] @ (senses[1] + similar[1] / 2).T,
            "opposite": senses[0] @ tables["opposed"] @ senses[1].T,
            "nearly opposite": (senses[0] + similar[0]) @ tables["opposed"] @ (senses[1] + similar[1]).T,
            "derived": words[0] @ tables["derived"] @ words[1].T,
            "defined": words[0] @ tables["defined"] @ words[1].T + words[0] @ (words[1] @ tables["defined"]).T,
            "listed synonym": groups[0] @ groups[1].T,
            "listed rival": groups[0] @ tables["rival groups"] @ groups[1].T,
            "listed opposite": groups[0] @ tables["opposed groups"] @ groups[1].T,
        }
        return {name: product.toarray().clip(max=1) for name, product in products.items()}

    def _headwords(self, entries: Sequence[Entry]) -> sparse.csr_array:
        """A row for each entry, with a 1 for every headword that it can be a form of."""
        columns: list[int] = []
        starts = [0]
        for entry in entries:
            bases = {base for word in entry for base in self._forms.get(word, [word])}
            columns += sorted(self._rows[base] for base in bases if base in self._rows)
            starts.append(len(columns))
        cells = np.ones(len(columns), np.float32), np.array(columns, int), starts
        return sparse.csr_array(cells, (len(entries), len(self._rows)))


KINDS = ("NNP", "NN", "VB", "JJ")  # names, nouns, verbs and adjectives, as their tags begin

_IN_FULL = {"n't": "not", "nt": "not", "'ll": "will", "'m": "am", "'re": "are", "'ve": "have", "&": "and"}
_RESPELLINGS = {
    r"([<>=≤≥≠+×÷*])": r" \1 ",
    r"(?<=\d) ?([ap])m\b": r" \1.m.",
    r"^[Ii]ll(?= \w)": "I will",
    r"\btwice\b": "two times",
}
_BEFORE_NOT = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_AFTER_PRONOUN = {"m": "am", "re": "are", "ve": "have", "ll": "will", "s": "is", "'s": "is"}
_PRONOUNS = frozenset("i you he she it we they that there what where who how".split())
_HELPERS = frozenset("aux auxpass det case cc mark prep agent neg expl punct prt intj dative".split())
_ROLES = {"nsubj": "doer", "nsubjpass": "undergoer", "dobj": "undergoer", "attr": "undergoer", "dative": "to"}
_LONGEST_PHRASE = 6
_LEFT_OUT_OF_PHRASES = frozenset("- my your his her its our their".split())
_IN_ORDER = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ORDINALS = {word: str(number) for number, word in enumerate(_IN_ORDER.split(), 1)}


class Word(NamedTuple):
    """A word with content. A number is one word, however many tokens spell it."""

    place: int
    text: str
    base: str
    entry: Entry
    kind: str  # one of KINDS, or "number", "pronoun" or ""
    tag: str
    role: str
    head: int  # the place of the word that it has this role to
    tense: str  # "past", "perfect", "present", "future" or ""
    side: int  # 1 in a cause, a condition or an earlier event; -1 in what follows from it; else 0


class LittleWord(NamedTuple):
    """A word or phrase that little_words.py lists."""

    text: str
    meaning: Meaning
    neighbours: tuple[str, str]  # the base forms of the words with content before and after it


def spelled_out(text: str) -> list[str]:
    """Its tokens, with contractions in full whether or not they have their apostrophe."""
    for pattern, replacement in _RESPELLINGS.items():
        text = re.sub(pattern, replacement, text)
    tokens = list(tokens_of(text, ENGLISH))
    lower = ["", *(token.lower() for token in tokens), ""]
    for at, token in enumerate(tokens):
        before, word, after = lower[at : at + 3]
        if after in ("n't", "nt"):
            tokens[at] = _BEFORE_NOT.get(word, token)
        elif before in _PRONOUNS and word in _AFTER_PRONOUN:
            tokens[at] = _AFTER_PRONOUN[word]
        else:
            tokens[at] = _IN_FULL.get(word, token)
    return tokens


class Claim:
    """A parsed sentence, sorted into `words`, `little_words` and `negations`."""

    def __init__(self, sentence: Sentence, dictionary: Dictionary) -> None:
        self._sentence = sentence
        self.tokens = [token.lower() for token in sentence.tokens]
        self._children: list[list[int]] = [[] for _ in self.tokens]
        for at, head in enumerate(sentence.heads):
            if head != at:
                self._children[head].append(at)

        phrases = self._little_phrases()
        figures = self._numbers()
        idioms = self._idioms(dictionary)
        sides = self._sides()
        in_phrases = {at for start, phrase in phrases.items() for at in range(start, start + phrase.count("_") + 1)}
        self.words = []
        for at, token in enumerate(self.tokens):
            kind = next((kind for kind in KINDS if sentence.tags[at].startswith(kind)), "")
            base = dictionary.base(token)
            if at in figures:
                kind, base = "number", figures[at]
            elif at in phrases and MEANINGS[phrases[at]][0].family == "person":
                kind, base = "pronoun", MEANINGS[phrases[at]][0].group
            elif at in in_phrases or not self._has_content(at):
                continue
            if base:
                entry = (token, *sorted(idioms[at]))
                grammar = sentence.tags[at], *self._role(at), self._tense(at), sides[at]
                self.words.append(Word(at, token, base, entry, kind, *grammar))

        self.little_words = self._little_words(phrases)
        self.negations = [
            at for at, token in enumerate(self.tokens) if token in NEGATIONS and sentence.tags[at] != "UH"
        ]
        self.negated = {sentence.heads[at] for at in self.negations}
        self.bases = {dictionary.base(token) for token in self.tokens}

    def verb_phrase(self, word: Word) -> str:
        """A verb with its auxiliaries, such as "will buy"."""
        return " ".join(self.tokens[at] for at in [*self._auxiliaries(word.place), word.place])

    def _has_content(self, at: int) -> bool:
        token, label, tag = self.tokens[at], self._sentence.labels[at], self._sentence.tags[at]
        if not is_word(token) or token in NEGATIONS:
            return False
        if tag.startswith(("NN", "JJ")):
            return True
        if self.tokens[at : at + 2] == ["going", "to"] and self._is_future(at + 2):
            return False
        return token not in FILLERS and label not in _HELPERS

    def _little_phrases(self) -> dict[int, str]:
        """By the place where each begins. The longest wins, and "May" or "a can" is no little word."""
        phrases = {}
        at = 0
        while at < len(self.tokens):
            for length in range(_LONGEST_PHRASE, 0, -1):
                phrase = "_".join(self.tokens[at : at + length])
                if phrase in MEANINGS and self._can_be_little(at, phrase):
                    phrases[at] = phrase
                    at += phrase.count("_")
                    break
            at += 1
        return phrases

    def _can_be_little(self, at: int, phrase: str) -> bool:
        tag = self._sentence.tags[at]
        if phrase in ("-", "/"):
            return tag != "HYPH" and any(token[:1].isdigit() for token in self.tokens[at + 1 : at + 2])
        if phrase in ("like", "back", "can", "may", "mine", "past", "round", "following", "provided", "us"):
            return not tag.startswith(("NN", "VB", "JJ"))
        if phrase in ("to", "there", "as", "so"):
            return tag not in ("TO", "EX") and (phrase != "as" or self._sentence.labels[at] == "mark")
        return phrase != "by" or self._sentence.labels[at] != "agent"

    def _little_words(self, phrases: dict[int, str]) -> list[LittleWord]:
        found = []
        passed = 0  # how many words with content come before
        for at, phrase in phrases.items():
            while passed < len(self.words) and self.words[passed].place < at:
                passed += 1
            before = self.words[passed - 1].base if passed else "^"
            after = next((word.base for word in self.words[passed : passed + 2] if word.place > at), "$")
            found += [LittleWord(phrase.replace("_", " "), meaning, (before, after)) for meaning in MEANINGS[phrase]]
        return found

    def _numbers(self) -> dict[int, str]:
        """Each number in digits, at the place of its first token. Its other tokens have ""."""
        found = {}
        for at, token in enumerate(self.tokens):
            if token[0].isdigit() or (token in _ORDINALS and (token, self._sentence.tags[at]) != ("second", "NN")):
                found[at] = _ORDINALS.get(token, re.sub(r"(st|nd|rd|th|:00)$", "", token))
        for start, end, value, _ in numbers(self.tokens):
            if self.tokens[start:end] != ["one"] or self._sentence.tags[start] == "CD":  # not as in "the red one"
                found |= dict.fromkeys(range(start, end), "")
                found[start] = f"{round(value, 9):.15g}"
        return found

    def _idioms(self, dictionary: Dictionary) -> list[set[str]]:
        """For each token, the dictionary's phrases that it is a part of, such as "give_up" or "piece_of_cake"."""
        found: list[set[str]] = [set() for _ in self.tokens]
        kept = [at for at, token in enumerate(self.tokens) if token not in _LEFT_OUT_OF_PHRASES]
        for number, at in enumerate(kept):
            endings = [kept[number + 1 : number + length] for length in range(2, _LONGEST_PHRASE + 1)]
            endings += [[child] for child in self._children[at] if self._sentence.labels[child] == "prt"]
            for beginning in {self.tokens[at], dictionary.base(self.tokens[at])}:
                for ending in filter(None, endings):
                    phrase = "_".join([beginning, *(self.tokens[place] for place in ending)])
                    if phrase in dictionary:
                        for place in (at, *ending):
                            found[place].add(phrase)
        return found

    def _role(self, at: int) -> tuple[str, int]:
        """The same for either voice, and for all the members of a list."""
        heads, labels = self._sentence.heads, self._sentence.labels
        while labels[at] in ("conj", "appos") and heads[at] != at:
            at = heads[at]
        head = heads[at]
        if labels[at] == "pobj":
            return "doer" if labels[head] == "agent" else self.tokens[head], heads[head]
        if labels[at] in ("nsubj", "attr") and self._equates(head):
            return "equal", head
        return _ROLES.get(labels[at], labels[at]), head

    def _equates(self, verb: int) -> bool:
        """Whether it says that two things are one, as in "Ann is the boss" but not in "Ann is a boss"."""
        return any(
            self._sentence.labels[at] == "attr"
            and self._sentence.tags[at] in ("NN", "NNP")
            and not any(self.tokens[child] in ("a", "an") for child in self._children[at])
            for at in self._children[verb]
        )

    def _auxiliaries(self, at: int) -> list[int]:
        return [child for child in self._children[at] if self._sentence.labels[child] in ("aux", "auxpass")]

    def _is_future(self, at: int) -> bool:
        """Whether the word is a verb after "going to" or "about to"."""
        is_infinitive = at < len(self.tokens) and self._sentence.tags[at] == "VB"
        return is_infinitive and self.tokens[max(at - 2, 0) : at] in (["going", "to"], ["about", "to"], ["gon", "na"])

    def _tense(self, at: int) -> str:
        tags = self._sentence.tags
        if not tags[at].startswith("VB"):
            return ""
        first = [*self._auxiliaries(at), at][0]
        if self.tokens[first] in ("will", "shall") or self._is_future(at):
            return "future"
        if first != at and self.tokens[first] in ("has", "have"):
            return "perfect"
        return {"VBD": "past", "VBZ": "present", "VBP": "present"}.get(tags[first], "")

    def _sides(self) -> list[int]:
        """Each token's side of the first link between clauses. A link that comes first governs up to the comma."""
        for at, token in enumerate(self.tokens):
            label = self._sentence.labels[at]
            is_link = token in CLAUSE_LINKS and (token != "as" or label == "mark")
            if is_link and at > 1:
                return [-CLAUSE_LINKS[token]] * at + [CLAUSE_LINKS[token]] * (len(self.tokens) - at)
            if is_link and "," in self.tokens[at + 2 :]:
                comma = self.tokens.index(",", at + 2)
                return [CLAUSE_LINKS[token]] * comma + [-CLAUSE_LINKS[token]] * (len(self.tokens) - comma)
        return [0] * len(self.tokens)

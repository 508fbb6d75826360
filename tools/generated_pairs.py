"""Pairs for training the paraphrase detector, made by editing sentences. The edit gives the label.

Each edit takes a parsed sentence and gives the edited text, or None if it does not apply.
"""

import random
import re
from collections import defaultdict
from itertools import combinations

from paraphrase_dictionary import sense_counts, thesaurus

from w2s_helpers.training.retrofit import _synsets

NAMES = "Alice Omar Chen Maria Tom Priya Jack Sofia Ivan Grace Spain Kenya Norway Lisbon Denver Oslo".split()
OPENINGS = ["Actually, ", "Well, ", "In fact, ", "Honestly, ", "Oh, ", "You know, ", "Basically, ", "Yes, "]
DOUBTS = ["I hope ", "Maybe ", "They claim that ", "I doubt that ", "Perhaps ", "It is not true that "]
HEDGES = ["almost", "rarely", "hardly", "never", "supposedly", "barely", "no longer"]
OBJECT_FORMS = {"i": "me", "he": "him", "she": "her", "we": "us", "they": "them"}
PERSONS = [["I", "you", "we", "they"], ["he", "she"], ["my", "your", "his", "her", "our", "their"], ["me", "him", "us"]]
# Within a group, either word will do almost anywhere. The groups of a line are rivals.
LITTLE_WORDS = [
    "above over | below under beneath | behind | in_front_of | near close_to next_to | inside | outside",
    "on | under | behind | near",
    "in | outside | behind | near",
    "into | out_of | past | through",
    "to | from",
    "up | down",
    "on | off",
    "for | against",
    "with | without",
    "before prior_to | after | during",
    "until till | since",
    "always | often frequently | sometimes occasionally | rarely seldom | never | usually normally",
    "all | some | most | many lots_of a_lot_of | few | no",
    "everyone everybody | someone somebody | nobody no_one",
    "everything | something | nothing",
    "more | less",
    "most | least",
    "at_least | at_most | exactly precisely | almost nearly",
    "must | may might | should ought_to | can | will",
    "who | what",
    "where | when | why | how",
    "and | or",
    "because | although even_though though | if | unless | before",
    "$ | £ | €",
    "< | > | =",
    "still | no_longer",
]
# Their two parties can change places: if Ann met Bob, Bob met Ann.
MUTUAL = set(
    "marry meet resemble equal border collide date match similar same identical different differ near next beside close"
    " opposite cousin friend neighbour neighbor colleague partner sibling twin related engaged".split()
)
SHORT = 12  # tokens
LIGHT_VERBS = {"be", "have", "do", "make", "take", "get", "give", "go", "come", "keep", "let", "turn", "put"}
PARTS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
ENDINGS = {"NNS": "s", "VBZ": "s", "VBD": "ed", "VBN": "ed", "VBG": "ing", "JJR": "er", "JJS": "est"}


class Editor:
    """`known` holds the words that an edit may bring in."""

    def __init__(self, known, seed):
        self.chance = random.Random(seed)
        self.known = known
        # By (word, part of speech), what may replace it.
        self.synonyms = defaultdict(list)
        self.rivals = defaultdict(list)
        self.opposites = defaultdict(list)
        self.definitions = {}
        self._learn_words()
        self.harmless = [self.synonym] * 4 + [self.not_opposite, self.passive, self.fronted, self.clauses_turned] * 2
        self.harmless += [self.same_little_word, self.retyped, self.padded, self.list_turned, self.defined]
        self.harmful = [self.rival, self.other_little_word] * 3 + [self.opposite, self.swapped, self.other_time] * 2
        self.harmful += [self.negated, self.other_number, self.other_person, self.other_name, self.cause_turned]
        self.harmful += [self.hedged, self.wrongly_defined, self.other_form, self.detail_dropped]
        self.harmful += [self.wrong_passive, self.nouns_swapped, self.other_number] * 2

    def edit(self, doc, keeps_meaning):
        """The sentence after one edit, chosen at random among those that apply."""
        edits = self.harmless if keeps_meaning else self.harmful
        for edit in self.chance.sample(edits, len(edits)):
            if (text := edit(doc)) and text != doc.text:
                return text
        return None

    def _learn_words(self):
        """Only a word's main sense is used, since nothing here can tell which sense a sentence has."""
        counts = sense_counts()
        synsets = _synsets()
        main = {}
        for word, senses in counts.items():
            for part in "nvar" if word in self.known else "":
                uses = {sense: count for sense, count in senses.items() if sense[0] == part}
                if uses and max(uses.values()) > 0.6 * sum(uses.values()) > 0.2 * senses.total():
                    main[word, part] = max(uses, key=uses.get)

        by_sense = defaultdict(list)
        by_parent = defaultdict(list)
        for (word, part), sense in main.items():
            by_sense[sense].append(word)
            self.definitions[word, part] = re.sub(r" ?\(.*?\)|^an? ", "", synsets[sense].definition.split(";")[0])
            for symbol, offset, _, _ in synsets[sense].pointers:
                if symbol == "@" and part == "n":
                    by_parent[offset].append(word)
        for (word, part), sense in main.items():
            self.synonyms[word, part] += [other for other in by_sense[sense] if other != word]
            for symbol, offset, its_part, _ in synsets[sense].pointers:
                if symbol == "!":
                    self.opposites[word, part] += by_sense[its_part.replace("s", "a"), offset]
                elif symbol == "@" and part == "n":
                    self.rivals[word, part] += [other for other in by_parent[offset] if main[other, part] != sense][:4]

        def main_part(word):
            return counts[word].most_common(1)[0][0][0] if word in counts else ""

        lines_of = defaultdict(list)
        for line in thesaurus():
            for group in line.groups:
                for word in group:
                    lines_of[word].append((line, group))
        for word, places in lines_of.items():
            part = main_part(word)
            for line, group in places:
                others = [other[0] for other in line.groups if other is not group and main_part(other[0]) == part]
                (self.opposites if line.are_opposites else self.rivals)[word, part] += others
                if len(places) == 1:
                    self.synonyms[word, part] += [
                        other for other in group if other != word and main_part(other) == part
                    ]

    def _pick(self, options):
        options = list(options)
        return self.chance.choice(options) if options else None

    def _inflected(self, base, token):
        """`base` with the token's ending, if that gives a known word."""
        base, *particles = base.split("_")
        ending = ENDINGS.get(token.tag_, "")
        stems = [base, base.removesuffix("e"), base + "e", base[:-1] + "i", base[:-1] + "ie"] if ending else [base]
        forms = [stem + ending for stem in stems if stem + ending in self.known]
        return " ".join([forms[0], *particles]) if forms else None

    def _with_word_from(self, table, doc, tokens=None, before=""):
        token = self._pick(token for token in (doc if tokens is None else tokens) if table.get(_key(token)))
        if token and (word := self._inflected(self._pick(table[_key(token)]), token)):
            return _replaced(doc, {token.i: before + word})
        return None

    def synonym(self, doc):
        tokens = [token for token in doc if token.lemma_ not in LIGHT_VERBS and not _child(token, "prt")]
        return self._with_word_from(self.synonyms, doc, tokens)

    def rival(self, doc):
        return self._with_word_from(self.rivals, doc)

    def opposite(self, doc):
        return self._with_word_from(self.opposites, doc)

    def not_opposite(self, doc):
        """From "is dry" to "is not wet"."""
        if _is_negated(doc):
            return None
        qualities = [token for token in doc[1:] if token.tag_ == "JJ" and token.nbor(-1).lemma_ == "be"]
        text = self._with_word_from(self.opposites, doc, qualities, "not ")
        return text and re.sub(r"(?<=is|re|as) not", self.chance.choice([" not", "n't", "nt"]), text)

    def defined(self, doc, table=None):
        """A word gives way to its short definition, or to that of a word from the `table`."""
        options = []
        for token in doc:
            if token.tag_ in ("NN", "VB", "JJ"):
                word, part = _key(token)
                other = word if table is None else self._pick(table.get((word, part), []))
                if 0 < len((definition := self.definitions.get((other, part), "")).split()) <= 4:
                    options.append({token.i: definition})
        return options and _replaced(doc, self._pick(options))

    def wrongly_defined(self, doc):
        return self.defined(doc, self.chance.choice([self.rivals, self.opposites]))

    def _little_word(self, doc, keeps_meaning):
        options = []
        for line in LITTLE_WORDS:
            groups = [group.split() for group in line.split("|")]
            for token in doc:
                for group in groups:
                    is_idle = token.tag_ == "TO" or token.pos_ in ("NOUN", "PROPN") or token.dep_ == "quantmod"
                    if token.lower_ in group and not is_idle:
                        others = group if keeps_meaning else [other[0] for other in groups if other is not group]
                        word = self._pick(other for other in others if other != token.lower_)
                        if word:
                            options.append({token.i: word.replace("_", " ")})
        return options and _replaced(doc, self._pick(options))

    def same_little_word(self, doc):
        return self._little_word(doc, keeps_meaning=True)

    def other_little_word(self, doc):
        return self._little_word(doc, keeps_meaning=False)

    def retyped(self, doc):
        text = doc.text
        hasty = re.sub(r"(?<=is|do|es|id|as) not", "nt", text).replace("'", "")
        return self.chance.choice([text.lower(), text.rstrip(".?"), hasty])

    def padded(self, doc):
        quality = self._pick(token for token in doc[1:] if token.tag_ == "JJ" and token.nbor(-1).lemma_ == "be")
        if quality and not _is_negated(doc):
            return _replaced(doc, {quality.i: f"{self.chance.choice(['really', 'very', 'quite'])} {quality.text}"})
        return self.chance.choice(OPENINGS) + _text(doc[:]) if doc[-1].text == "." else None

    def hedged(self, doc):
        root = doc[:].root
        if root.tag_ in ("VBD", "VBZ", "VBP") and root.pos_ == "VERB" and root.is_alpha and not _is_negated(doc):
            return _replaced(doc, {root.i: f"{self.chance.choice(HEDGES)} {root.text}"})
        return self.chance.choice(DOUBTS) + _text(doc[:]) if doc[-1].text == "." and _child(root, "nsubj") else None

    def negated(self, doc):
        if _is_negated(doc):
            return None
        root = doc[:].root
        helper = next((token for token in root.children if token.dep_ in ("aux", "auxpass")), root)
        negation = self.chance.choice([" not", "n't", "nt"])
        if helper.pos_ == "AUX":
            is_regular = helper.lower_ not in ("will", "can", "am", "may") and helper.is_alpha
            return _replaced(doc, {helper.i: helper.text + (negation if is_regular else " not")})
        do = {"VBD": "did", "VBZ": "does", "VBP": "do"}.get(root.tag_)
        return do and _replaced(doc, {root.i: f"{do}{negation} {root.lemma_}"})

    def other_time(self, doc):
        root = doc[:].root
        helper = next((token for token in root.children if token.dep_ in ("aux", "auxpass")), root)
        other = {"is": "was", "are": "were", "am": "was", "was": "is", "were": "are"}.get(helper.lower_)
        if other and not _is_negated(doc):
            return _replaced(doc, {helper.i: self.chance.choice([other, "will be"])})
        if helper == root and root.tag_ == "VBD":
            return _replaced(doc, {root.i: f"{self.chance.choice(['will', 'will', 'is going to'])} {root.lemma_}"})
        if helper == root and root.tag_ in ("VBZ", "VBP"):
            return _replaced(doc, {root.i: self.chance.choice(["used to ", "will "]) + root.lemma_})
        return None

    def other_number(self, doc):
        token = self._pick(token for token in doc if token.like_num)
        if token and token.text.isdigit():
            return _replaced(doc, {token.i: str(int(token.text) + self.chance.randint(1, 9))})
        return token and _replaced(doc, {token.i: self.chance.choice(["eleven", "sixty", "thirteen"])})

    def other_form(self, doc):
        """From "a dog" to "dogs", or from "is tall" to "is the tallest"."""
        options = []
        for token in doc[1:]:
            before = token.nbor(-1)
            if token.tag_ == "NN" and token.dep_ == "dobj" and before.lower_ in ("a", "an"):
                options.append((token.text + "s", {before.i: "", token.i: token.text + "s"}))
            elif token.tag_ == "JJ" and before.lemma_ == "be":
                stem = token.text.removesuffix("e")
                options += [(stem + "er", {token.i: stem + "er"}), (stem + "est", {token.i: f"the {stem}est"})]
        changes = self._pick(changes for word, changes in options if word in self.known)
        return changes and " ".join(_replaced(doc, changes).split())

    def detail_dropped(self, doc):
        """Only from a short sentence, where a detail is much of what it says."""
        details = [
            token for token in doc[1:] if token.dep_ in ("amod", "advcl") or token.lower_ in ("in", "at", "with")
        ]
        if len(doc) > SHORT or not (token := self._pick(details)):
            return None
        detail = _phrase(token)
        if detail.start == 0 or len(doc) - len(detail) < 4 or not any(word.pos_ in ("NOUN", "ADJ") for word in detail):
            return None
        return _joined(doc[: detail.start], doc[detail.end :])

    def other_person(self, doc):
        options = [
            {token.i: other}
            for token in doc
            for group in PERSONS
            if token.lower_ in map(str.lower, group)
            for other in group
            if other.lower() != token.lower_
        ]
        return options and _replaced(doc, self._pick(options))

    def other_name(self, doc):
        token = self._pick(token for token in doc if token.pos_ == "PROPN")
        return token and _replaced(doc, {token.i: self.chance.choice(NAMES)})

    def swapped(self, doc):
        """The subject changes places with the object, or with the noun after a preposition."""
        root = doc[:].root
        subject = _child(root, "nsubj", "nsubjpass")
        holder = _child(root, "acomp") or root
        link = _child(holder, "agent", "prep", "dative")
        other = _child(root, "dobj") or (link and _child(link, "pobj"))
        if not MUTUAL.isdisjoint(token.lemma_ for token in doc):
            return None
        if not subject or not other or subject.i > other.i or "PRON" in (subject.pos_, other.pos_):
            return None
        one, two = _phrase(subject), _phrase(other)
        return _joined(doc[: one.start], two, doc[one.end : two.start], one, doc[two.end :])

    def nouns_swapped(self, doc):
        """Any two that have different jobs in a short sentence."""
        jobs = ("nsubj", "nsubjpass", "dobj", "dative", "pobj", "poss")
        nouns = [token for token in doc if token.pos_ in ("NOUN", "PROPN") and token.dep_ in jobs]
        options = [(one, other) for one, other in combinations(nouns, 2) if one.tag_ == other.tag_]
        if len(doc) > SHORT or not options or not MUTUAL.isdisjoint(token.lemma_ for token in doc):
            return None
        one, other = self._pick(options)
        return _replaced(doc, {one.i: other.text, other.i: one.text})

    def wrong_passive(self, doc):
        return self.passive(doc, keeps_meaning=False)

    def passive(self, doc, keeps_meaning=True):
        root = doc[:].root
        subject, thing = _child(root, "nsubj"), _child(root, "dobj")
        is_regular = root.tag_ == "VBD" and root.text.endswith(("ed", "ght", "t", "ld"))
        if not subject or not thing or not is_regular or thing.pos_ == "PRON" or subject.i > root.i:
            return None
        doer, undergoer = _phrase(subject), _phrase(thing)
        if not keeps_meaning:
            verb = f"{'were' if subject.tag_ == 'NNS' else 'was'} {doc[doer.end : undergoer.start].text} by"
            return _joined(doc[: doer.end], verb, doc[undergoer.start :])
        verb = f"{'were' if thing.tag_ == 'NNS' else 'was'} {doc[doer.end : undergoer.start].text} by"
        return _joined(
            doc[: doer.start], undergoer, verb, OBJECT_FORMS.get(doer.text.lower(), doer), doc[undergoer.end :]
        )

    def _to_the_other_end(self, doc, *labels):
        root = doc[:].root
        if doc[-1].text != "." or not _child(root, "nsubj", "nsubjpass"):
            return None
        for part in (_phrase(token) for token in root.children if token.dep_ in labels):
            if part.end == len(doc) - 1 and part.start > root.i + 1:
                return _joined(part, ",", doc[: part.start], ".")
            if part.start == 0 and len(part) > 1:
                return _joined(doc[part.end + (doc[part.end].text == ",") : -1], part, ".")
        return None

    def fronted(self, doc):
        return self._to_the_other_end(doc, "prep", "npadvmod")

    def clauses_turned(self, doc):
        return self._to_the_other_end(doc, "advcl")

    def list_turned(self, doc):
        for token in doc[2:]:
            if token.dep_ == "conj" and token.head.i == token.i - 2 and token.pos_ != "VERB":
                return _replaced(doc, {token.i: token.head.text, token.head.i: token.text})
        return None

    def cause_turned(self, doc):
        link = self._pick(token for token in doc[2:-3] if token.lower_ in ("because", "before", "after", "if", "so"))
        if link and link.dep_ != "prep" and link.head.pos_ in ("VERB", "AUX"):
            return _joined(doc[link.i + 1 : -1], link.text, doc[: link.i], ".")
        return None


def _key(token):
    return token.lemma_.lower(), PARTS.get(token.pos_)


def _is_negated(doc):
    return any(token.dep_ == "neg" or token.lower_ in ("no", "nt") for token in doc)


def _child(token, *labels):
    return next((child for child in token.children if child.dep_ in labels), None)


def _phrase(token):
    return token.doc[token.left_edge.i : token.right_edge.i + 1]


def _text(span):
    """As it would stand inside a sentence."""
    if len(span) and span.start == 0 and span[0].pos_ != "PROPN" and span[0].text != "I":
        return span.text[0].lower() + span.text[1:]
    return span.text


def _replaced(doc, changes):
    text = "".join(changes.get(token.i, token.text) + token.whitespace_ for token in doc).strip()
    return text[0].upper() + text[1:] if doc.text[0].isupper() else text


def _joined(*parts):
    text = " ".join(part if isinstance(part, str) else _text(part) for part in parts if len(part))
    text = re.sub(r",? ([.,])", r"\1", text)
    return text[0].upper() + text[1:]

"""Model-labelled pairs for training the paraphrase detector: edits that keep the meaning, and edits that don't.

Some are built from the small world below, and the rest by editing real sentences.
"""

import random

import spacy


def groups(text):
    return [[word.replace("_", " ") for word in group.split()] for group in text.split(",")]


# The words of a group mean much the same. A verb is given as its base, its past and perhaps its participle.
PEOPLE = groups(
    "doctor physician, lawyer attorney, child kid youngster, student pupil, author writer, boss manager, thief robber,"
    " customer client, teacher instructor, soldier trooper, worker employee, visitor guest, policeman officer cop,"
    " mother mom, father dad, man guy, woman lady, chef cook, farmer, singer vocalist, reporter journalist, dog hound,"
    " cat, horse, girl, boy lad, mayor, judge, coach trainer, tenant renter, firm company, committee panel, team squad"
)
NAMES = "Alice Omar Chen Maria Tom Priya Jack Sofia Ivan Grace Ben Emma Spain Brazil Kenya Norway".split()
THINGS = groups(
    "car automobile, house home, film movie, gift present, shop store, road street, boat ship vessel, picture photo"
    " photograph, letter note, sofa couch, bicycle bike, plan proposal, problem issue, error mistake, meal dinner,"
    " report account, song tune, contract agreement deal, rock stone, phone telephone, window, ticket, bridge, table"
)
TO_PEOPLE = groups(
    "chase/chased pursue/pursued, phone/phoned call/called, hire/hired employ/employed, defeat/defeated"
    " beat/beat/beaten,"
    " frighten/frightened scare/scared, hit/hit strike/struck, praise/praised commend/commended, fire/fired"
    " dismiss/dismissed sack/sacked, greet/greeted welcome/welcomed, save/saved rescue/rescued, question/questioned"
    " interrogate/interrogated, hug/hugged embrace/embraced, push/pushed shove/shoved, see/saw/seen spot/spotted"
    " notice/noticed, hurt/hurt injure/injured, sue/sued, bite/bit/bitten, pay/paid,"
    " thank/thanked, love/loved adore/adored"
)
TO_THINGS = groups(
    "buy/bought purchase/purchased get/got, fix/fixed repair/repaired mend/mended, build/built construct/constructed,"
    " find/found discover/discovered, choose/chose/chosen pick/picked select/selected, need/needed require/required,"
    " begin/began/begun start/started, finish/finished complete/completed, reject/rejected refuse/refused"
    " decline/declined, close/closed shut/shut, show/showed/shown display/displayed, check/checked inspect/inspected"
    " examine/examined, like/liked enjoy/enjoyed, damage/damaged harm/harmed, sell/sold, steal/stole/stolen, lose/lost"
)
QUALITIES = groups(
    "big large huge, small little tiny, happy glad pleased, angry furious mad, quick fast rapid, rich wealthy,"
    " smart clever,"
    " sick ill, hard difficult tough, easy simple, cheap inexpensive, old ancient, strange odd weird,"
    " tired exhausted weary,"
    " quiet silent, beautiful pretty lovely, famous well-known, red, cold chilly, safe secure, ready, expensive costly"
)
SETTINGS = groups(
    "yesterday, last_week, on_Monday, in_the_morning, after_lunch, at_noon at_midday, in_the_park, near_the_station"
    " close_to_the_station, during_the_night overnight, in_March, this_year, before_the_storm ahead_of_the_storm"
)
NUMBERS = groups(
    "2 two, 3 three, 4 four, 5 five, 6 six, 7 seven, 8 eight, 10 ten, 12 twelve, 20 twenty, 50 fifty, 75, 140, 300"
)
HARMS = ["swap", "negate", "number", "subject", "verb", "object"]


def _scene(chance):
    kind = chance.choice(["people", "people", "things", "things", "state"])
    subject, other = [[name] for name in chance.sample(NAMES, 2)] if chance.random() < 0.3 else chance.sample(PEOPLE, 2)
    return {
        "kind": kind,
        "subject": chance.choice([subject, chance.choice(THINGS)]) if kind == "state" else subject,
        "verb": chance.choice(TO_PEOPLE if kind == "people" else TO_THINGS),
        "object": {"people": other, "things": chance.choice(THINGS), "state": chance.choice(QUALITIES)}[kind],
        "quality": chance.choice(QUALITIES) if chance.random() < 0.25 else None,
        "number": chance.choice(NUMBERS) if kind == "things" and chance.random() < 0.5 else None,
        "setting": chance.choice(SETTINGS) if chance.random() < 0.5 else None,
        "negated": chance.random() < 0.1,
    }


def _told(scene, style):
    """`style` holds a number for each choice that leaves the meaning alone."""

    def word(part):
        return scene[part][style[part] % len(scene[part])]

    def phrase(part, before=""):
        return word(part) if word(part)[0].isupper() else f"the {before}{word(part)}"

    subject = phrase("subject", f"{word('quality')} " if scene["quality"] else "")
    thing = f"{word('number')} {word('object')}s" if scene["number"] else phrase("object")
    base, past, *participle = word("verb").split("/")
    no = scene["negated"] * [" not", "n't", " never"][style["negation"] % 3]
    if scene["kind"] == "state":
        text = f"{subject} is{no} {word('object')}"
    elif style["voice"] % 3 == 1:
        text = f"{thing} {'were' if scene['number'] else 'was'}{no} {[past, *participle][-1]} by {subject}"
    else:
        text = f"{subject} did{no} {base} {thing}" if no and "v" not in no else f"{subject}{no} {past} {thing}"
    if scene["setting"]:
        text = f"{word('setting')}, {text}" if style["order"] % 2 else f"{text} {word('setting')}"
    return f"{text[0].upper()}{text[1:]}."


def _harmed(scene, chance):
    harm, other = chance.choice(HARMS[:3] * 2 + HARMS), _scene(chance)
    if harm == "swap" and scene["kind"] == "people":
        return scene | {"subject": scene["object"], "object": scene["subject"]}
    if harm == "negate":
        return scene | {"negated": not scene["negated"]}
    if other["kind"] == scene["kind"] and scene.get(harm) and other[harm] and other[harm] != scene[harm]:
        return scene if (harm, scene["kind"]) == ("verb", "state") else scene | {harm: other[harm]}
    return scene


def invented(count, seed):
    chance, rows = random.Random(seed), []
    choices = ["subject", "verb", "object", "quality", "number", "setting", "voice", "order", "negation"]
    while len(rows) < count:
        scene, style = _scene(chance), {choice: chance.randrange(6) for choice in choices}
        restyled = style | {
            choice: style[choice] + 1 for choice in chance.sample(choices, chance.choice([0, 1, 2, 3, 5, 9]))
        }
        other = chance.choice([scene, scene, _harmed(scene, chance), _harmed(scene, chance), _harmed(scene, chance)])
        rows.append((_told(scene, style), _told(other, restyled), float(other == scene)))
    return rows


def _replaced(doc, changes):
    return "".join(changes.get(token.i, token.text) + token.whitespace_ for token in doc).strip()


def _edits(doc, chance, opposites):
    """Rows of (edited text, label)."""
    root = doc[:].root
    if not any(token.dep_ == "neg" for token in doc):
        helper = next((token for token in root.children if token.dep_ in ("aux", "auxpass")), root)
        if helper.pos_ == "AUX":
            yield _replaced(doc, {helper.i: helper.text + chance.choice([" not", " not", " never"])}), 0
        elif root.tag_ in ("VBD", "VBZ", "VBP"):
            do = {"VBD": "did", "VBZ": "does", "VBP": "do"}[root.tag_]
            ways = [f"{do} not {root.lemma_}", f"{do}n't {root.lemma_}", f"never {root.text}"]
            yield _replaced(doc, {root.i: chance.choice(ways)}), 0
    if numbers := [token for token in doc if token.like_num]:
        token = chance.choice(numbers)
        other = chance.choice([group for group in NUMBERS[:11] if token.lower_ not in group])[1]
        yield (
            _replaced(doc, {token.i: str(int(token.text) + chance.randint(1, 9)) if token.text.isdigit() else other}),
            0,
        )
    for token in [token for token in doc if token.lower_ in opposites][:1]:
        yield _replaced(doc, {token.i: opposites[token.lower_]}), 0
    parts = {token.dep_: token for token in root.children}
    if "nsubj" in parts and "dobj" in parts and parts["nsubj"].pos_ != "PRON":
        doer, undergoer = (doc[parts[role].left_edge.i : parts[role].right_edge.i + 1] for role in ("nsubj", "dobj"))
        if doer.end <= undergoer.start:
            pieces = doc[: doer.start], undergoer, doc[doer.end : undergoer.start], doer, doc[undergoer.end :]
            yield _joined(pieces), 0
    for token in [token for token in root.children if token.dep_ in ("prep", "npadvmod", "advcl")][-1:]:
        if token.right_edge.i >= len(doc) - 2 and token.left_edge.i > root.i + 1:
            yield _joined([doc[token.left_edge.i : token.right_edge.i + 1], doc[: token.left_edge.i]]) + ".", 1
    yield chance.choice([doc.text, doc.text.lower(), doc.text.rstrip(".")]), 1


def _joined(spans):
    texts = [
        span.text.lower()[:1] + span.text[1:] if span[0].pos_ != "PROPN" else span.text for span in spans if len(span)
    ]
    text = " ".join(texts).replace(" .", ".")
    return text[0].upper() + text[1:]


def edited(sentences, opposites, seed):
    chance, rows = random.Random(seed), []
    for doc in spacy.load("en_core_web_sm", exclude=["ner"]).pipe(sentences):
        found = list(_edits(doc, chance, opposites))
        rows += [(doc.text, text, float(label)) for text, label in chance.sample(found, min(2, len(found)))]
    return rows


def unrelated(sentences, count, seed):
    chance = random.Random(seed)
    return [(*chance.sample(sentences, 2), 0.0) for _ in range(count)]

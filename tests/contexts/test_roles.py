import pytest

import w2s_helpers as w2s

pytestmark = pytest.mark.slow  # the labeller is trained first

# Fiction, science and everyday English, unlike the news that the labeller learns from. Model-labelled.
OTHER_GENRES = """\
The wizard opened the heavy door. | opened wizard/A0 door/A1
The enzyme breaks the bond. | breaks enzyme/A0 bond/A1
The samples were heated by a laser. | heated samples/A1 laser/A0
Grandmother baked bread and sang songs. | baked Grandmother/A0 bread/A1 | sang Grandmother/A0 songs/A1
The girl who fed the goats smiled. | fed girl/A0 goats/A1
The poem that Keats wrote survives. | wrote Keats/A0 poem/A1
The knight tried to lift the stone. | lift knight/A0 stone/A1
The captain ordered the sailors to raise the anchor. | raise sailors/A0 anchor/A1
Bees pollinate the flowers. | pollinate Bees/A0 flowers/A1
The castle was destroyed by a dragon. | destroyed castle/A1 dragon/A0
A letter written by the monk lay there. | written letter/A1 monk/A0
The children wanted to build a raft. | build children/A0 raft/A1
Glaciers carved the valley. | carved Glaciers/A0 valley/A1
The soup was stirred. | stirred soup/A1
The fox caught a rabbit and ate the berries. | caught fox/A0 rabbit/A1 | ate fox/A0 berries/A1
The pianist played a sonata. | played pianist/A0 sonata/A1
The virus attacks the liver. | attacks virus/A0 liver/A1
The thief was chased by the baker. | chased thief/A1 baker/A0
The teacher persuaded the boy to read the novel. | read boy/A0 novel/A1
The priest blessed the harvest. | blessed priest/A0 harvest/A1"""


def contexts(sentence, word):
    pairs = w2s.pairs(sentence, w2s.Roles())
    return set(pairs.loc[(pairs["word"] == word) & ~pairs["context"].str.endswith("-1"), "context"])


def test_table_4_2():
    for voice in ("Iranian director won the academy award.", "The academy award was won by Iranian director."):
        assert contexts(voice, "won") == {"Iranian/A0", "director/A0", "academy/A1", "award/A1"}


def test_table_4_3():
    pairs = w2s.pairs("The disease infected both her family and friends.", w2s.Roles())
    assert pairs.to_numpy().tolist() == [
        ["disease", "infected/A0-1"],
        ["infected", "disease/A0"],
        ["infected", "family/A1"],
        ["infected", "friends/A1"],
        ["family", "infected/A1-1"],
        ["friends", "infected/A1-1"],
    ]


def test_a_long_argument_keeps_its_first_two_content_words():
    assert contexts("Mary bought a big red wooden table.", "bought") == {"Mary/A0", "big/A1", "red/A1"}


@pytest.mark.parametrize(
    ("sentence", "verb", "expected"),
    [
        ("The company raised prices and fired workers.", "fired", {"company/A0", "workers/A1"}),
        ("The investor who bought the shares left.", "bought", {"investor/A0", "shares/A1"}),
        ("The bank agreed to sell the unit.", "sell", {"bank/A0", "unit/A1"}),
    ],
    ids=["coordination", "relative clause", "control"],
)
def test_borrowed_subjects(sentence, verb, expected):
    assert contexts(sentence, verb) == expected


def test_held_out_propbank_beats_the_rule():
    f1 = w2s.tables.role_accuracy().set_index(["labeller", "roles"])["f1"]
    assert min(f1["classifier", "A0"], f1["classifier", "A1"]) >= 0.8
    assert f1["classifier", "A0 and A1"] > f1["subject is A0, object is A1", "A0 and A1"] + 0.1


def test_it_holds_up_outside_the_news():
    found = []
    for line in OTHER_GENRES.splitlines():
        sentence, *frames = line.split(" | ")
        for verb, *arguments in map(str.split, frames):
            found += [argument in contexts(sentence, verb) for argument in arguments]
    assert sum(found) / len(found) >= 0.85

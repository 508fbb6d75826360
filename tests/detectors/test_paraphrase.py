import numpy as np
import pytest
from scipy.special import expit

import w2s_helpers as w2s
from w2s_helpers import detectors, explore
from w2s_helpers.detectors import paraphrase

# One of each kind. None is among the training pairs.
SENSE = {
    ("The porter carried nine bags.", "The porter carried nine bags."): True,
    ("The porter carried nine bags.", "Nine bags were carried by the porter."): True,
    ("The porter carried nine bags.", "The porter carried 9 bags."): True,
    ("My aunt owns a tiny cottage.", "My aunt has a small cottage."): True,
    ("The pond is shallow.", "The pond is not deep."): True,
    ("Because the oven broke, we ate out.", "We ate out because the oven broke."): True,
    ("The porter carried nine bags.", "The porter carried four bags."): False,
    ("The porter carried nine bags.", "The porter did not carry nine bags."): False,
    ("The porter carried nine bags.", "The porter didnt carry nine bags."): False,
    ("The porter carried nine bags.", "The porter will carry nine bags."): False,
    ("The fox followed the hunter.", "The hunter followed the fox."): False,
    ("My aunt keeps a goat.", "My aunt keeps a donkey."): False,
    ("We swam before the storm.", "We swam after the storm."): False,
    ("The dose is > 3 mg.", "The dose is < 3 mg."): False,
    ("My aunt owns a tiny cottage.", "My aunt is painting her kitchen."): False,
    ("My aunt owns a tiny cottage.", "Copper conducts heat well."): False,
}


def test_it_has_common_sense_in_either_order():
    first, second = zip(*SENSE, strict=True)
    chances = detectors.Paraphrase().similarity(first, second)
    assert dict(zip(SENSE, chances > 0.5, strict=True)) == SENSE
    assert ((chances > 0) & (chances < 1)).all()
    np.testing.assert_allclose(chances, detectors.Paraphrase().similarity(second, first))


@pytest.mark.slow
def test_it_is_right_on_most_plain_pairs_and_calibrated_and_the_vectors_help():
    plain = w2s.load_benchmark("plain-pairs-dev")
    found = plain.verdicts(detectors.Paraphrase())
    is_right = found["verdict"] == found["gold"]
    assert is_right.mean() >= 0.8 and is_right.groupby(found["gold"]).mean().min() >= 0.75
    confidence = np.maximum(found["similarity"], 1 - found["similarity"])
    assert confidence.mean() == pytest.approx(is_right.mean(), abs=0.06)
    without = plain.verdicts(detectors.Paraphrase(use_vectors=False))
    errors = [((each["similarity"] - each["gold"]) ** 2).mean() for each in (found, without)]
    assert errors[0] < errors[1]


def test_a_text_without_words_gets_no_probability():
    with pytest.warns(UserWarning, match="2 pairs have a text without words"):
        chances = detectors.Paraphrase().similarity(["", None, "Hi", "not \ud83d"], ["a", "b", "Hi", "the"])
    assert np.isnan(chances).tolist() == [True, True, False, False]


def test_german_gets_a_message():
    with pytest.warns(UserWarning, match="another language") as caught:
        detectors.Paraphrase().similarity(["Der Hund schläft auf dem Sofa."], ["Die Katze ist nicht zu Hause."])
    assert len(caught) == 1


def test_a_long_text_gets_a_score_and_is_not_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("W2S_CACHE", str(tmp_path))
    text = "The wombat dug under a fence. " * 150
    assert detectors.Paraphrase().similarity([text], [text])[0] > 0.5
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"wombat" in path.read_bytes()]
    assert not list(tmp_path.glob("corpora/*"))


def test_it_is_not_scored_on_the_dictionary_that_it_holds():
    with pytest.raises(w2s.InputError, match="WordNet"):
        w2s.evaluate(detectors.Paraphrase(), "wordnet-antonyms")


def test_base_forms():
    bases = {"pass": "pass", "feed": "feed", "species": "species", "news": "news", "seed": "seed", "bed": "bed"}
    bases |= {"passed": "pass", "fed": "feed", "fees": "fee", "mice": "mouse", "went": "go", "boss": "boss"}
    assert {word: paraphrase._shipped().dictionary.base(word) for word in bases} == bases


@pytest.mark.parametrize(
    ("first", "second", "reason", "words"),
    [
        ("The guard fell asleep.", "The guard woke.", "negations and opposites", ["asleep", "woke"]),
        ("She gave the habit up.", "She quit the habit.", "words of like meaning", ["gave", "quit"]),
        ("He sold two hundred and one pies.", "He sold 210 pies.", "numbers", ["201", "210"]),
        ("We swam before the storm.", "We swam during the storm.", "little words", ["before", "during"]),
        ("The fox saw the hen.", "The hen saw the fox.", "roles and order", ["fox, hen", "hen, fox"]),
    ],
)
def test_each_difference_goes_by_its_right_name(first, second, reason, words):
    reasons = detectors.Paraphrase().explain(first, second)
    assert reasons.loc[reason, ["first", "second"]].tolist() == words
    assert reason == "words of like meaning" or "words of like meaning" not in reasons.index


def test_equal_sentences_have_no_difference_to_explain():
    reasons = detectors.Paraphrase().explain("Yes.", "yes")
    assert reasons.index.tolist() == ["the sentences as wholes"] and reasons["push"].item() > 2


@pytest.mark.parametrize(
    ("second", "reason", "words"),
    [
        ("Ann fed the goat on Monday.", "other words", ["horse", "goat"]),
        ("Ann never fed the horse on Monday.", "negations and opposites", ["", "never"]),
        ("Ann will feed the horse on Monday.", "time", ["fed", "will feed"]),
    ],
)
def test_the_words_that_decided_come_first_and_the_pushes_add_up(second, reason, words):
    first, detector = "Ann fed the horse on Monday.", detectors.Paraphrase()
    reasons = detector.explain(first, second)
    assert reasons["push"].drop("the sentences as wholes").idxmin() == reasons.index[0] == reason
    assert reasons.loc[reason, "push"] < -1
    assert reasons.loc[reason, ["first", "second"]].tolist() == words
    assert detector.explain(second, first).loc[reason, ["second", "first"]].tolist() == words
    assert expit(reasons["push"].sum()) == pytest.approx(detector.similarity([first], [second])[0])


def test_the_explorer_shows_those_words_as_text(monkeypatch):
    shown = []
    monkeypatch.setattr(explore, "display", lambda page: shown.append(page.data))
    explore.sentences({"<b>": detectors.Paraphrase()}, "The dose is > 3 mg.", "The dose is < 3 mg.")
    assert "<td>&gt;</td>" in shown[0] and "<td>&lt;</td>" in shown[0] and "<b>" not in shown[0]


def test_a_walk_by_hand():
    # The root forks on measure 1, and its right child on measure 0.
    nodes = [(1, 0.5, 1, 2, 1), (0, 0, 1, 1, -2), (0, 3, 3, 4, 4), (0, 0, 3, 3, 3), (0, 0, 4, 4, 9)]
    fields = [("measure", int), ("threshold", float), ("left", int), ("right", int), ("value", float)]
    assert paraphrase.walk(np.array([[7.0, 0], [7, 1]]), np.array(nodes, fields), np.array([0])).tolist() == [-2, 9]


@pytest.mark.parametrize("retyped", [str.upper, str.lower, str.title, lambda text: text.rstrip(".")])
def test_capitals_and_full_stops_change_nothing(retyped):
    first, second = zip(*SENSE, strict=True)
    chances = detectors.Paraphrase().similarity(first, second)
    np.testing.assert_array_equal(detectors.Paraphrase().similarity(first, list(map(retyped, second))), chances)


def test_another_emoji_says_something_else_but_an_added_one_does_not():
    pairs = [("👍", "👎"), ("😊", "😢"), ("✅", "❌"), (":)", ":-("), ("👍", "👍🏽"), ("🎉", "")]
    first, second = ([f"The new kettle came today {emoji}" for emoji in side] for side in zip(*pairs, strict=True))
    assert (detectors.Paraphrase().similarity(first, second) > 0.5).tolist() == [False] * 4 + [True] * 2


def test_long_texts_are_paraphrases_only_if_they_share_their_wording():
    speeches = [text.split()[:700] for text in w2s.load_table("speeches")["text"][3:7]]
    edited = ["never" if at % 150 == 50 else word for at, word in enumerate(speeches[0])]
    first, *others = map(" ".join, [*speeches, edited])
    detector = detectors.Paraphrase()
    *different, same = detector.similarity([first] * 4, others)
    assert max(different) < 0.05 and same > 0.9
    assert expit(detector.explain(first, others[-1])["push"].sum()) == pytest.approx(same)

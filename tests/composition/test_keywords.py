import numpy as np
import pytest

from w2s_helpers.composition.bm25 import BM25, CODE


def test_bm25_by_hand_on_stems_without_stop_words():
    scores = BM25(["The dogs bark at a dog.", "Cats purr.", "Rain."]).scores(["a barking dog", "the", ""])
    rarity = np.log(1 + (3 - 1 + 0.5) / (1 + 0.5))  # each stem is in one document of three
    damping = 1.5 * (1 - 0.75 + 0.75 * 3 / 2)  # three stems, where the mean is two
    assert scores[0] == pytest.approx([rarity * (1 / (1 + damping) + 2 / (2 + damping)), 0, 0])
    assert not scores[1:].any()


def test_bm25_follows_the_pipelines_language():
    german = BM25(["Die Häuser sind alt.", "Die Katze schläft."], "blank:de")
    assert (german.scores(["das Haus", "die"]) > 0).tolist() == [[True, False], [False, False]]
    assert BM25(["", "the"]).scores(["dog"]).tolist() == [[0, 0]]


def test_adding_gives_the_scores_of_all_at_once():
    documents = ["Dogs bark.", "", "A dog and a cat sleep.", "Cats purr at dogs, and dogs bark."]
    grown = BM25(documents[:2])
    grown.add(documents[2:])
    np.testing.assert_array_equal(grown.scores(["dog", "cats bark"]), BM25(documents).scores(["dog", "cats bark"]))


def test_an_arabic_word_has_one_stem_whatever_came_before_it():
    words = ["المدرسة", "يكتبون", "بالقلم", "كتابها", "سيذهبون", "والطالبات", "فتحت"]
    assert (BM25(words, "blank:ar").scores(words[::-1])[::-1].diagonal() > 0).all()


def test_codes_are_told_from_years_and_amounts():
    codes = ["A320", "INV-2291", "80417", "1Z999AA10", "112-4455", "C#", "c++"]
    assert CODE.findall(f"In 1987, 10kg of Q3 rice for $100,000 on the 21st: {', '.join(codes)}.") == codes

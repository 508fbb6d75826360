import numpy as np
import pytest

from w2s_helpers.composition.bm25 import BM25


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

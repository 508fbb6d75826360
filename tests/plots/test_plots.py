from itertools import combinations

import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.text import Text

import w2s_helpers as w2s
from w2s_helpers import explore

NASTY = [r"$\frac$", "$x$", "<script>", "=cmd"]


@pytest.fixture
def nasty(vectors_of):
    return vectors_of(**dict(zip(NASTY, [[1, 0, 1], [1, 1, 0], [0, 1, 1], [1, 2, 3]], strict=True)))


def test_dollar_signs_stay_text_in_every_figure(nasty, google):
    square = pd.DataFrame(1.5, NASTY, NASTY)
    scores = w2s.compare(dict.fromkeys(NASTY, google), "wordsim353").assign(words=10)
    for figure in (
        w2s.plots.neighbours(w2s.neighbours({NASTY[0]: nasty}, NASTY), NASTY[0]),
        w2s.plots.word_map(nasty, {NASTY[0]: NASTY}, "t", "t-sne"),
        w2s.plots.offsets(nasty, [NASTY[:2], NASTY[2:]], "t"),
        w2s.plots.heatmap(square, "t", "l"),
        w2s.plots.bars(square, "t", "l"),
        w2s.plots.scores(scores, "t"),
        w2s.plots.curves(scores, "t"),
    ):
        assert figure._repr_png_().startswith(b"\x89PNG")  # as mathematics, \frac with no arguments would raise
        assert {text.get_parse_math() for text in figure.findobj(Text) if text.get_text() == NASTY[0]} == {False}


def test_labels_on_a_map_do_not_overlap(google):
    groups = {word: [near for near, _ in google.most_similar(word)] for word in ("dog", "red", "Paris", "three")}
    figure = w2s.plots.word_map(google, groups, "t")
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts if text.get_text()]
    assert len(boxes) == 40
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_no_two_lines_look_alike_even_without_their_markers(google):
    names = ["BOW5", "BOW5, no subsampling", "BOW5, case kept", "DEPS", *"abcdefghi"]
    scores = w2s.compare(dict.fromkeys(names, google), "wordsim353", baselines=False).assign(words=10)
    for figure in (w2s.plots.lines(pd.DataFrame(1.0, range(40), names), "t", "y"), w2s.plots.curves(scores, "t")):
        looks = {line.get_label(): (line.get_color(), line.get_linestyle()) for line in figure.axes[0].lines}
        assert len(set(looks.values())) == len(names)
        assert looks["BOW5"][0] == looks["BOW5, case kept"][0]


def test_an_empty_panel_of_neighbours_says_why(nasty, google):
    figure = w2s.plots.neighbours(w2s.neighbours({"a": nasty, "b": google}, ["<script>", "dog"]), "t")
    assert [ax.texts[0].get_text() == "no vector" for ax in figure.axes] == [False, True, True, False]


def test_explorers_escape_words_and_suggest_spellings(nasty, google, monkeypatch):
    shown = []
    monkeypatch.setattr(explore, "display", lambda page: shown.append(page.data))
    explore.words({"<b>": nasty}, "$x$")
    explore.words({"google": google}, "goverment")
    explore.analogy({"google": google}, "man", "woman", "king")
    assert "&lt;script&gt;" in shown[0] and "<script>" not in shown[0] and "<b>" not in shown[0]
    assert "Near spellings: government" in shown[1]
    assert "queen" in shown[2]


def test_a_pdf_has_no_type_3_fonts_and_a_legend_leaves_out_no_name(tmp_path):
    figure = w2s.plots.lines(pd.DataFrame({"_base": [1, 2], "other": [2, 1]}), "t", "y")
    figure.savefig(tmp_path / "a.pdf")
    assert b"/Type3" not in (tmp_path / "a.pdf").read_bytes()
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["_base", "other"]


def test_a_figure_for_a_paper_has_the_width_of_its_column_and_can_be_read_in_grey(google, tmp_path):
    names = [*"abcdefg"]
    scores = w2s.compare(dict.fromkeys(names, google), ["wordsim353", "simlex999"]).assign(words=10)
    for figure in (w2s.plots.scores(scores, width=3.3), w2s.plots.curves(scores, width=3.3)):
        figure.savefig(tmp_path / "a.pdf")
        pdf = (tmp_path / "a.pdf").read_bytes()
        assert b"/MediaBox [ 0 0 237.6 " in pdf and b"/Subtype /Image" not in pdf
        box = figure.get_tightbbox()
        assert 0 <= box.x0 < box.x1 <= 3.3 and min(ax.get_position().width for ax in figure.axes) > 0.5
    lines = figure.axes[0].lines[: len(names)]
    assert len({line.get_marker() for line in lines}) == 7 and len({line.get_linestyle() for line in lines[:4]}) == 4
    assert all(len(set(to_rgb(line.get_color()))) > 1 for line in lines)  # grey is for baselines


def test_a_name_keeps_its_colour_in_ones_own_axes():
    left, right = Figure().subplots(1, 2)
    w2s.plots.lines(pd.DataFrame({"north": [1, 2], "south": [2, 1]}), "t", "y", ax=left)
    w2s.plots.lines(pd.DataFrame({"south": [1, 2], "north": [2, 1]}), "t", "y", ax=right)
    assert [line.get_color() for line in left.lines] == [line.get_color() for line in right.lines][::-1]
    assert left.get_legend() and left.get_title() == "t"

"""The encoder that comes with the workbook. Its sentences here were written for these tests."""

import json
import pickle
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import w2s_helpers as w2s
from w2s_helpers.composition import encoder as built_in

STORED = Path(__file__).parents[1] / "stored" / "encoder-v1"
TEXTS = ["The nurse thanked the driver.", "", "Rain is expected on Friday", "zqxv 4711", "Why? Nobody knows! " * 40]


@pytest.fixture(scope="module")
def encoder():
    return w2s.load_encoder()


def is_nearer(encoder, text, near, far):
    to_near, to_far = encoder.similarity([text, text], [near, far])
    return to_near > to_far


def test_the_network_is_the_formula_word_by_word(encoder):
    tokens = "a tall man was seen by the two children near the old mill".split()
    network = encoder.network
    states = list(encoder.word_vectors(tokens).astype(float) @ network.entry)
    for weights, bias, spacing in network.layers:
        around = dict(enumerate(states))
        states = [
            state + np.maximum(0, np.concatenate([around.get(at + step, 0 * state) for step in steps]) @ weights + bias)
            for at, state in enumerate(states)
            for steps in [(-spacing, 0, spacing)]
        ]
    roles = np.tanh(np.array(states) @ network.exit + network.exit_bias)[:, 1:5]
    np.testing.assert_allclose(encoder.words(" ".join(tokens))[["role", "path", "rank", "time"]], roles, atol=1e-4)


@pytest.mark.parametrize("at_once", [1, 70, 4096])
def test_a_text_gets_the_same_row_in_any_company(encoder, monkeypatch, at_once):
    alone = np.vstack([encoder.transform([text]) for text in TEXTS])
    monkeypatch.setattr(built_in, "_TOKENS_AT_ONCE", at_once)
    monkeypatch.setattr(built_in, "_LETTERS_FOR_THREADS", 10 * at_once)
    order = np.random.default_rng(at_once).integers(len(TEXTS), size=20)
    np.testing.assert_allclose(encoder.transform([TEXTS[at] for at in order]), alone[order], atol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(alone, axis=1), [1, 0, 1, 1, 1], atol=1e-5)


@pytest.mark.parametrize(
    ("doer", "verb", "undergoer"),
    [("the judge", "questioned", "the witness"), ("a fox", "followed", "a hare"), ("my aunt", "hired", "the plumber")],
)
def test_a_passive_is_nearer_than_the_reverse(encoder, doer, verb, undergoer):
    active, reverse = f"{doer} {verb} {undergoer}", f"{undergoer} {verb} {doer}"
    assert is_nearer(encoder, active, f"{undergoer} was {verb} by {doer}", reverse)


@pytest.mark.parametrize(
    ("text", "rewording", "swap"),
    [
        ("a bus from Leeds to York", "a bus to York from Leeds", "a bus from York to Leeds"),
        (
            "the baker lent the tailor a van",
            "the tailor borrowed a van from the baker",
            "the tailor lent the baker a van",
        ),
        ("the tower is higher than the hill", "the hill is lower than the tower", "the hill is higher than the tower"),
        ("the map is under the book", "the book is on top of the map", "the book is under the map"),
        ("we left because it rained", "because it rained, we left", "it rained because we left"),
        ("Did the owl see the mouse?", "Was the mouse seen by the owl?", "Did the mouse see the owl?"),
    ],
)
def test_a_rewording_is_nearer_than_a_swap(encoder, text, rewording, swap):
    assert is_nearer(encoder, text, rewording, swap)


def test_roles_count_as_they_differ_within_their_own_passage():
    """A doer alone; then a doer with an undergoer three times as heavy, and a word that has no role."""
    design = built_in.DESIGNS[2]._replace(roles={"role": 1})
    roles, weights, passage = np.array([[1.0], [1], [-1], [0]]), np.array([1.0, 1, 3, 5]), np.array([0, 1, 1, 1])
    np.testing.assert_allclose(built_in._contrasts(roles, weights, passage, design).ravel(), [0, 1.5, -0.5, 0])


@pytest.mark.parametrize("frame", ["{}", "The hotel was {}.", "I think that this idea is {}"])
def test_not_good_is_nearer_to_bad(encoder, frame):
    assert is_nearer(encoder, *map(frame.format, ["not good", "bad", "good"]))


def test_ways_of_typing_a_negation_agree():
    for typed in ("I can't go", "I cant go", "I can’t go", "i cannot go"):
        assert list(built_in.passages(typed)) == [["i", "can", "not", "go"]]


@pytest.mark.parametrize(
    ("first", "second"), [("Zorblatt", "Quimbrax"), ("48213", "48214"), ("AB123456", "AB123457"), ("covid", "Ovid")]
)
def test_unknown_names_and_numbers_keep_texts_apart(encoder, first, second):
    assert encoder.similarity([f"Please call about {first}"], [f"Please call about {second}"])[0] < 0.9


def test_a_misspelling_stays_near_its_word(encoder):
    assert is_nearer(encoder, "the goverment has resigned", "the government has resigned", "the coach has resigned")


@pytest.mark.slow
def test_a_long_document_takes_little_memory_and_is_read_to_its_end(encoder, monkeypatch):
    monkeypatch.setattr(built_in, "cores", lambda: 2)
    start = "The committee met again to discuss the budget for next year. " * 4_000
    tracemalloc.start()
    rows = encoder.transform([start + "Volcanoes erupt with hot lava. " * 8_000, start, "a volcanic eruption"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80e6
    assert rows[0] @ rows[2] > rows[1] @ rows[2] + 0.2


def test_it_goes_into_a_pipeline_and_a_pickle(encoder):
    texts = ["my card was declined", "the payment failed", "where is my parcel", "the delivery is late"]
    model = clone(make_pipeline(encoder, LogisticRegression())).fit(texts, ["pay", "pay", "post", "post"])
    assert len(frozen := pickle.dumps(model)) < 50_000
    assert pickle.loads(frozen).predict(["I cannot pay", "the package has not come"]).tolist() == ["pay", "post"]


@pytest.mark.slow
def test_it_needs_neither_a_parser_nor_a_runtime():
    code = "import sys, w2s_helpers as w2s; w2s.load_encoder().transform(['A dog barks.']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "numpy" in loaded and not {"torch", "spacy", "onnxruntime", "tokenizers"} & set(loaded)


def test_saving_replaces_an_encoder_and_nothing_else(encoder, tmp_path):
    shutil.copytree(STORED, tmp_path / "mine", ignore=shutil.ignore_patterns("*.npy"))
    encoder.save(tmp_path / "mine")
    w2s.load_encoder(tmp_path / "mine").save(tmp_path / "mine")
    np.testing.assert_array_equal(w2s.load_encoder(tmp_path / "mine").transform(TEXTS), encoder.transform(TEXTS))
    (tmp_path / "vectors.w2s").write_text("mine")
    with pytest.raises(w2s.InputError, match="holds something else"):
        encoder.save(tmp_path)
    assert (tmp_path / "vectors.w2s").read_text() == "mine"


@pytest.mark.parametrize("number", built_in.DESIGNS)
def test_each_format_gives_the_rows_that_it_gave_and_is_saved_as_it_was(number, tmp_path):
    stored = STORED.with_name(f"encoder-v{number}")
    w2s.Index(w2s.load_encoder(stored), TEXTS[:1]).save(tmp_path)
    for encoder in w2s.load_encoder(stored), w2s.load_index(tmp_path).encoder:
        np.testing.assert_allclose(encoder.transform(TEXTS), np.load(stored / "rows.npy"), atol=1e-4)


def test_a_pickle_that_was_made_with_other_weights_is_refused_until_it_is_given_them():
    earlier = built_in.BuiltInEncoder.__new__(built_in.BuiltInEncoder)
    earlier.__setstate__({"folder": None})  # all that the first pickles hold
    with pytest.raises(w2s.InputError, match="do not mix"):
        earlier.transform(TEXTS)
    assert clone(earlier).transform(TEXTS).any()
    rows = earlier.set_params(folder=STORED).transform(TEXTS)
    np.testing.assert_allclose(rows, np.load(STORED / "rows.npy"), atol=1e-4)


@pytest.mark.parametrize("name", ["encoder.json", "vectors.w2s", "network.npz"])
def test_a_damaged_folder_is_refused(tmp_path, name):
    folder = shutil.copytree(STORED, tmp_path / "copy")
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    with pytest.raises(w2s.InputError, match="damaged"):
        w2s.load_encoder(folder)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "encoder.json").write_text(json.dumps({"format": built_in.FORMAT + 1, "sha256": []}))
    with pytest.raises(w2s.InputError, match="newer release"):
        w2s.load_encoder(tmp_path)


def test_other_languages_get_a_warning(encoder):
    with pytest.warns(UserWarning, match="another language"):
        encoder.transform(["Der Hund hat die Katze durch den Garten gejagt, und sie ist auf einen Baum geklettert."])


@pytest.mark.slow
def test_it_gets_most_role_swaps(encoder):
    assert w2s.evaluate(encoder, "role-swaps")["score"].item() > 0.9

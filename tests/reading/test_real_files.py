"""Files as people keep them give the words that were written, or a message."""

import csv
import random
import textwrap
import warnings

import numpy as np
import pandas as pd
import pytest
import spacy

import w2s_helpers as w2s
from w2s_helpers.corpora import load, shard
from w2s_helpers.machine.errors import InputWarning

STORY = (
    "The keeper climbed the tower every evening, and every evening he counted the steps on his way to the lamp. Nobody"
    " had ever asked him for the number. When the inspector finally came, in the spring of the great storm, it was the"
    " only question that he could have answered without looking anything up in the log."
)
TREE = "# sent_id = 1\n1\tBees\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\thum\t_\tVERB\t_\t_\t0\troot\t_\t_\n\n"


def read(source, **options):
    return list(w2s.load_corpus(source, **options).sentences())


def written(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, "utf-8")
    return folder / name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.srt", "7\n00:01:01,000 --> 00:01:02,000\n<i>Bees hum</i>\n\n8\n00:01:03,000 --> 00:01:04,000\nall day.\n"),
        ("a.vtt", "WEBVTT\n\nNOTE by hand\n\nintro\n01:01.000 --> 01:02.000 align:start\n<v Ann>Bees hum\nall day.\n"),
        ("a.csv", "id,text\n1,\"['Bees', 'hum', 'all', 'day']\"\n"),
        ("b.csv", "id,text\n1,['Bees' 'hum' 'all' 'day']\n"),
        ("a.txt", '<p class="x">B<b>ees</b>&nbsp;hum<br/>all &amp;quot;day&quot;</p>'),
        ("a.jsonl", '{"text": "Bees hum all day \\ud83d"}'),
        ("a.tsv", 'n\ttext\tm\n1\t"Bees\thum all day"\t2\n'.replace("Bees\thum", "Bees hum")),
        ("wiki.valid.tokens", " Bees <unk> hum all day . \n"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_only_the_words_are_read(tmp_path, name, text):
    assert read(written(tmp_path, name, text)) == [["Bees", "hum", "all", "day"]]


def test_what_only_looks_like_markup_stays():
    assert read(["if a<b and b>c, R&D; <unk>"]) == [["if", "a", "b", "and", "b", "c", "R&D", "unk"]]


@pytest.mark.parametrize("seed", range(12))
def test_any_table_that_csv_writes_is_read_as_its_cells(tmp_path, seed):
    chance = random.Random(seed)
    bits = ["owl", "red kite", '"so"', "a, b", "x; y", "two\nlines", "null", "é|ß", "# no"]
    texts = [" ".join(chance.choices(bits, k=3)) for _ in range(8)]
    header, delimiter = chance.sample(["id", "Text", "likes"], 3), ",;\t|"[seed % 4]
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, header, delimiter=delimiter)
        table.writeheader()
        table.writerows({"id": number, "Text": text, "likes": 7} for number, text in enumerate(texts))
    assert read(tmp_path / "a.csv") == read(texts)
    assert w2s.load_table(tmp_path / "a.csv")[["text", "likes"]].to_numpy().tolist() == [[text, 7] for text in texts]


@pytest.mark.parametrize("width", [50, 64, 72, 80])
def test_wrapped_lines_are_joined_and_others_are_not(tmp_path, width):
    with pytest.warns(InputWarning, match="wrapped"):
        assert read(written(tmp_path, "a.txt", textwrap.fill(STORY, width))) == read([STORY])
    lines = [" ".join(STORY.lower().replace(".", "").split()[start : start + width // 6]) for start in range(20)]
    assert len(read(written(tmp_path, "b.txt", "\n".join(lines)))) == 20


@pytest.mark.parametrize(
    ("name", "top", "good", "bad"),
    [
        ("a.csv", "id,text\n", "1,Bees hum\n", "2,Hi,there\n"),
        ("a.jsonl", "", '{"text": "Bees hum"}\n', '{"te\n'),
        ("a.conllu", "", TREE, "1\tx\n\n"),
    ],
    ids=["csv", "jsonl", "conllu"],
)
def test_one_odd_row_is_left_out_and_named_every_time(tmp_path, name, top, good, bad):
    path = written(tmp_path, name, top + good * 20 + bad + good * 20)
    for _ in range(2):
        with pytest.warns(InputWarning, match=rf"Left out 1 of the 41 rows of {name}: line \d+"):
            assert read(path) == [["Bees", "hum"]] * 40


@pytest.mark.parametrize(
    ("text", "message"),
    [("今日は公園に行きました。", "without spaces"), ("วันนี้ฉันไปตลาดกับแม่", "without spaces"), ("so good 🎉", "Emoji")],
)
def test_what_the_tokeniser_cannot_do_is_said(text, message):
    with pytest.warns(InputWarning, match=message):
        read([text])


def test_words_that_are_already_spaced_get_no_warning():
    with warnings.catch_warnings(action="error"):
        assert read(["今日 は 公園 に 行き まし た"]) == [["今日", "は", "公園", "に", "行き", "まし", "た"]]


def test_turkish_keeps_its_two_letters_i():
    counts = w2s.load_corpus(["Işık ışık İz iz"], pipeline="blank:tr").counts(lowercase=True)
    assert counts.to_dict() == {"ışık": 2, "iz": 2}


def test_a_saved_pipeline_brings_its_own_tokenizer(tmp_path):
    nlp = spacy.blank("en")
    nlp.tokenizer.infix_finditer = None
    nlp.to_disk(tmp_path / "mine")
    assert read(["a well-fed cat"], pipeline=str(tmp_path / "mine")) == [["a", "well-fed", "cat"]]


def test_a_folder_gives_its_text_and_nothing_else(tmp_path):
    for name, text in {"texts/a.txt": "One", "texts/README.md": "About", "other/b.txt": "Two"}.items():
        written(tmp_path, name, text)
    for name in ("scores.csv", "report.html"):
        written(tmp_path, f"texts/runs/demo/{name}", "<html>")
    (tmp_path / "texts/linked").symlink_to(tmp_path / "other")
    (tmp_path / "other/back").symlink_to(tmp_path / "texts")
    assert read(tmp_path / "texts") == [["One"], ["Two"]]
    for name, text in {"x-ud-dev.conllu": TREE, "x-ud-dev.txt": "Bees hum", "stats.xml": "<?xml ?>"}.items():
        written(tmp_path / "treebank", name, text)
    assert read(tmp_path / "treebank") == [["Bees", "hum"]]


def test_a_file_that_is_saved_meanwhile_is_not_cached_under_its_old_contents(tmp_path, monkeypatch):
    path, real = written(tmp_path, "a.txt", "first draft"), load._texts
    with monkeypatch.context() as patched, pytest.raises(w2s.InputError, match="saved while"):
        patched.setattr(load, "_texts", lambda *given: path.write_text("an edit") and real(*given))
        read(path)
    assert read(written(tmp_path, "a.txt", "first draft")) == [["first", "draft"]]


def test_a_treebank_without_blank_lines_is_refused(tmp_path):
    with pytest.raises(w2s.InputError, match="over 10,000 words"):
        read(written(tmp_path, "a.conllu", "1\ta\t_\t_\t_\t_\t0\troot\t_\t_\n" * 10_001))


def test_a_corpus_keeps_its_pipeline_and_refuses_another():
    german = w2s.load_corpus(["Es regnet."], pipeline="blank:de")
    assert w2s.load_corpus(german).pipeline == w2s.load_corpus(german, pipeline="blank:de").pipeline == "blank:de"
    with pytest.raises(w2s.InputError, match="split by blank:de"):
        w2s.load_corpus(german, pipeline="blank:fr")


def test_samples_of_a_corpus_sorted_by_genre_keep_its_mix(monkeypatch):
    from w2s_helpers.corpora.corpus import build
    from w2s_helpers.corpora.shard import Source

    monkeypatch.setattr(shard, "SHARD_CHARACTERS", 9000)
    corpus = build(
        Source("x", "genres", lambda: ["news news"] * 3000 + ["tale tale"] * 1000, by_genre=True), "en_core_web_sm"
    )
    small, large = corpus.sample(400), corpus.sample(2000)
    assert small.counts().to_dict() == {"news": 300, "tale": 100}
    assert large.sample(400).fingerprint == small.fingerprint


def test_phrases_become_words_but_not_across_punctuation():
    random = np.random.default_rng(0)
    texts = [
        f"x{a} the Civil Service y{b} civil, service" if a % 5 == 0 else f"x{a} y{b} z{a}"
        for a, b in random.integers(0, 99, (400, 2))
    ]
    for phrases in (True, ["civil service"]):
        counts = w2s.load_corpus(texts, phrases=phrases).counts(lowercase=True)
        assert counts["civil_service"] == counts["civil"] == counts["the"]


def test_a_table_is_the_same_from_any_file(tmp_path):
    table = pd.DataFrame({"Year": [1990, 2000], "Speech": ["NA", "We, too"], "Party": ["null", None]})
    table.to_excel(tmp_path / "a.xlsx", index=False, startrow=2)
    written(tmp_path, "a.csv", "My speeches\n\n" + table.to_csv(index=False, sep=";"))
    written(tmp_path, "a.jsonl", table.to_json(orient="records", lines=True))
    for name in ("a.xlsx", "a.csv", "a.jsonl"):
        found = w2s.load_table(tmp_path / name, "speech")
        assert found.fillna({"party": "-"}).to_dict("list") == {
            "year": [1990, 2000],
            "text": ["NA", "We, too"],
            "party": ["null", "-"],
        }

"""Running text is mended where print or a program broke it, and is left alone elsewhere."""

import random
import textwrap

import pandas as pd
import pytest

import w2s_helpers as w2s

PAGE = """The ferry left at dawn with forty passengers and a cargo of furni-
ture for the island. By noon the wind had turned, and the cap-
tain, a well-known coward, put back to port. It was a well-
known trick of his, and nobody on board was much surprised by
it. They played cards until the evening and then walked home to
Ostend along the dunes.
"""
SENTENCES = [
    "The ferry left at dawn with forty passengers and a cargo of furniture for the island",
    "By noon the wind had turned and the captain a well known coward put back to port",
    "It was a well known trick of his and nobody on board was much surprised by it",
    "They played cards until the evening and then walked home to Ostend along the dunes",
]
TREE = "1\tBees\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\thum\t_\tVERB\t_\t_\t0\troot\t_\t_\n"


@pytest.mark.parametrize("above", [0, 30, 397, 400, 900])
@pytest.mark.parametrize("entry", ["Part {}\n", "The part that is numbered {0} and its subject ............. {0}\n"])
def test_a_printed_page_is_mended_wherever_it_stands(saved, read, above, entry):
    contents = "".join(map(entry.format, range(above)))
    sentences, notes = read(saved("a.txt", contents + "\n" + PAGE))
    assert sentences[-4:] == SENTENCES
    assert len(sentences) >= above + 4
    assert "line's end (2), such as furniture, captain" in notes


@pytest.mark.parametrize("page", [PAGE, PAGE.replace("\n", "\r\n"), PAGE.replace("i-\n", "i\xad\n")])
def test_a_printed_page_in_a_cell_or_a_list(saved, read, page):
    path = saved("a.csv", pd.DataFrame({"text": [page, "Milk\nBread"]}).to_csv())
    assert read(path)[0] == [*SENTENCES, "Milk", "Bread"]
    assert list(map(" ".join, w2s.load_corpus([page]).sentences())) == SENTENCES
    assert w2s.load_table(path, tidy=False)["text"][0] == page.replace("\r", "").strip()


@pytest.mark.parametrize("seed", range(5))
def test_wrapping_changes_no_sentence_and_separate_lines_stay_apart(saved, read, seed):
    chance = random.Random(seed)
    words = "the harbour of small boats lay under grey and heavy weather".split()
    lines = [" ".join(chance.choices(words, k=chance.randint(6, 20))) for _ in range(500)]
    assert read(saved("apart.txt", "\n".join(lines))) == (lines, "")
    wrapped = textwrap.fill(" ".join(f"So {line}." for line in lines), chance.randint(45, 110))
    assert read(saved("wrapped.txt", wrapped))[0] == [f"So {line}" for line in lines]


def test_ligatures_are_spelled_out(saved, read):
    path = saved("a.txt", "The oﬃce ﬂoor was firſt ½ m²\n")
    sentences, notes = read(path)
    assert sentences == ["The office floor was first ½ m²"] and "(3)" in notes
    assert read(path, tidy=False) == (["The oﬃce ﬂoor was firſt ½ m²"], "")


def test_wiki_headings_are_no_sentences(saved, read):
    sentences, notes = read(saved("a.txt", "== Leben\nEr kam.\n===Werke===\nx == y\n"))
    assert sentences == ["Er kam", "x y"] and "wiki headings (2)" in notes


def captions(*cues):
    blocks = (f"00:00:{start:06.3f} --> 00:00:{end:06.3f} align:start\n{text}\n" for start, end, text in cues)
    return "WEBVTT\nKind: captions\n\n" + "\n".join(blocks)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_rolling_captions_are_read_once(saved, read, line_end):
    text = captions(
        (0, 2, " \nwe<00:00:01.000><c> row</c>"),
        (2, 2.01, "we row\n "),
        (2.01, 4, "we row\nwe row"),
        (4, 4.01, "we row\n "),
        (4.01, 6, "we row\nall day"),
    )
    sentences, notes = read(saved("a.vtt", text.replace("\n", line_end)))
    assert sentences == ["we row we row all day"] and "captions repeat (4)" in notes


def test_what_is_said_twice_is_read_twice(saved, read):
    assert read(saved("a.vtt", captions((0, 1, "No"), (1, 2, "No"), (3, 4, "No\nnever")))) == (["No No No never"], "")


def test_essays_beside_a_treebank_are_read_and_its_plain_copy_is_not(saved, read, tmp_path):
    for name, text in {"a.txt": "An essay", "b.conllu": TREE, "b.txt": "Bees hum", "README": "About"}.items():
        saved(f"all/{name}", text)
    sentences, notes = read(tmp_path / "all")
    assert sentences == ["An essay", "Bees hum"] and "(2): README, b.txt" in notes
    assert len(read(tmp_path / "all", tidy=False)[0]) == 4


@pytest.mark.parametrize("site", ["", '<siteinfo><namespace key="14">Kategorie</namespace></siteinfo>'])
def test_a_german_dump_has_no_redirects_or_categories(saved, read, site):
    articles = [
        "#WEITERLEITUNG [[Ulm]]",
        "[[Datei:Ulm.jpg|mini]]\n'''Ulm''' liegt an der [[Donau]].\n[[Kategorie:Ort in Schwaben|Ulm]]\n[[fr:Ulm]]",
    ]
    pages = (
        f"<page><title>A</title><ns>0</ns><id>1</id><revision><text>{text}</text></revision></page>"
        for text in articles
    )
    dump = f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{site}{"".join(pages)}</mediawiki>'
    assert read(saved("dewiki.xml", dump))[0] == ["Ulm liegt an der Donau"]


@pytest.mark.parametrize(
    ("broken", "whole"),
    [("peace-\nloving", "peace-loving"), ("cost-\neffective", "cost-effective"), ("hand-\nsome", "handsome")],
)
def test_a_hyphen_stays_between_words_whose_sum_is_no_word(saved, broken, whole):
    page = PAGE.replace("well-\nknown", broken)
    assert whole in w2s.load_table(saved("a.txt", page))["text"][0].split()


def test_english_words_do_not_keep_a_german_hyphen(saved):
    page = "Am Abend ging sie durch die Stadt. Dann stand sie vor dem Bahn-\nhof und sah dort lange auf die Uhr. "
    assert "-" not in "".join(w2s.load_table(saved("a.txt", (page + "Es war schon spät und kalt,\n") * 4))["text"])


@pytest.mark.parametrize("name", ["a.txt", "a.html"])
def test_project_gutenbergs_books_are_read_without_their_licence(saved, read, name):
    start, end = (f"*** {mark} OF THIS PROJECT GUTENBERG EBOOK OWLS ***" for mark in ("START", "END"))
    book = ["Title: Owls", start, "Owls hunt.", "End of Project Gutenberg's Owls", end, "Terms of use"]
    path = saved(name, ("\n\n" if name == "a.txt" else "<p>").join(book * 2))
    sentences, notes = read(path)
    assert sentences == ["Owls hunt"] * 2 and "licence" in notes
    assert "Terms of use" in read(path, tidy=False)[0]


def test_subtitles_keep_what_only_looks_like_a_tag(saved):
    cues = '1\n0:00:01,5 --> 0:00:02\n{\\an8}<font color="red">2 < 5</font> but <c.loud>7 > 5</c>\n'
    assert w2s.load_table(saved("a.srt", cues))["text"].tolist() == ["2 < 5 but 7 > 5"]


@pytest.mark.parametrize("broken", ["COVID-\n19", "20-\nyear", "1990-\n1995"])
def test_a_hyphen_next_to_a_number_stays_and_gains_no_space(saved, broken):
    page = PAGE.replace("well-\nknown", broken)
    assert broken.replace("\n", "") in w2s.load_table(saved("a.txt", page))["text"][0].split()


def test_the_mark_of_a_books_start_may_take_two_lines(saved, read):
    start = "***START OF THE PROJECT GUTENBERG EBOOK THE OWLS OF THE\nNORTHERN WOODS***"
    book = f"Title: Owls\n\n{start}\n\nOwls hunt.\n\n***END OF THE PROJECT GUTENBERG EBOOK\nOWLS***\n"
    assert read(saved("a.txt", book))[0] == ["Owls hunt"]

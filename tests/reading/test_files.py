import bz2
import gzip
import lzma
import tarfile
import zipfile

import pytest

import w2s_helpers as w2s
from w2s_helpers.reading.opening import LONGEST_ROW

TEXT = "The café opened.\nDogs bark, loudly.\n"
EXPECTED = [["The", "café", "opened"], ["Dogs", "bark", "loudly"]]
BNC = """<bncDoc xml:id="KSW"><teiHeader><fileDesc><title>Not text</title></fileDesc></teiHeader><wtext>
<s n="1"><w c5="AT0">The </w><w>café </w><w>opened</w><c>.</c></s>
<s n="2"><mw><w>Dogs </w><w>bark</w></mw><c>, </c><gap desc="name"/><w>loudly</w><c>.</c></s></wtext></bncDoc>"""
DUMP = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">
<page><title>A</title><ns>0</ns><id>1</id><revision><text>The '''[[Coffee house|café]]''' opened.{{cite|x}}
Dogs bark, loudly.&lt;ref&gt;No&lt;/ref&gt;</text></revision></page>
<page><title>B</title><ns>0</ns><id>2</id><revision><text>#REDIRECT [[A]]</text></revision></page>
<page><title>Talk:A</title><ns>1</ns><id>3</id><revision><text>Chat.</text></revision></page></mediawiki>"""
WIKI = f'<doc id="1" url="u" title="A">\n{TEXT}\n</doc>\n'


def read(path, **options):
    return list(w2s.load_corpus(path, **options).sentences())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.txt", TEXT.encode()),
        ("windows.txt", TEXT.replace("\n", "\r\n").encode("utf-8-sig")),
        ("old-mac.txt", TEXT.replace("\n", "\r").encode()),
        ("text.gz", gzip.compress(TEXT.encode())),
        ("wiki_00.bz2", bz2.compress(WIKI.encode("utf-8-sig"))),
        ("WIKI_00.XZ", lzma.compress(WIKI.encode())),
        ("wiki_01", '{"id": "1", "text": "The café opened.\\nDogs bark, loudly."}'.encode()),
        ("englishText_0_10000", WIKI.replace("</doc>", "ENDOFARTICLE.\n</doc>").encode("latin-1")),
        ("KSW.xml", BNC.encode()),
        ("pages-articles.xml.bz2", bz2.compress(DUMP.encode())),
        ("a.csv", 'id,text\n1,The café opened.\n2,"Dogs bark, loudly."\n'.encode()),
        ("b.csv", "My corpus\n\nID;TEXT;\n1;The café opened.;\n;;\n2;Dogs bark, loudly.;\n".encode("utf-8-sig")),
        ("c.csv", 'text\n"The café opened.\nDogs bark, loudly."\n'.encode()),
        ("d.tsv", 'id\ttext\n1\t"The café opened.\n2\tDogs bark, loudly."\n'.encode()),
        ("e.jsonl", '{"Text": "The café opened."}\n\n{"text": null}\n{"text": ["Dogs", "bark", "loudly"]}'.encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_format_gives_the_same_sentences(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read(tmp_path / name) == EXPECTED


def test_a_folder_a_zip_and_a_tar_ignore_stray_files(tmp_path):
    files = {
        "a.txt": TEXT.encode(),
        ".DS_Store": b"\0\1",
        "Thumbs.db": b"\0",
        "__MACOSX/._a.txt": b"\0",
        "a.txt~": b"x",
    }
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        for name, content in files.items():
            (tmp_path / "c" / name).parent.mkdir(exist_ok=True)
            (tmp_path / "c" / name).write_bytes(content)
            archive.writestr(name, content)
    with tarfile.open(tmp_path / "c.tgz", "w:gz") as bundle:
        bundle.add(tmp_path / "c", ".")
    assert [read(tmp_path / name) for name in ("c", "c.zip", "c.tgz")] == [EXPECTED] * 3


def test_the_bnc_as_downloaded_leaves_out_its_manuals(tmp_path):
    with zipfile.ZipFile(tmp_path / "2554.zip", "w") as archive:
        archive.writestr("download/Texts/K/KS/KSW.xml", BNC)
        archive.writestr("download/Doc/index.html", "<html>A manual</html>")
        archive.extractall(tmp_path / "unpacked")
    assert read(tmp_path / "2554.zip") == read(tmp_path / "unpacked") == EXPECTED


def test_wikitext_escapes_are_undone(tmp_path):
    (tmp_path / "wiki.train.raw").write_text(" = Title = \n It cost 1 @,@ 000 @.@ 5 . \n")
    assert read(tmp_path / "wiki.train.raw") == [["Title"], ["It", "cost", "1,000.5"]]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_a_wrong_encoding_names_the_file_and_the_parameter(tmp_path, encoding):
    (tmp_path / "old.txt").write_text(TEXT, encoding)
    with pytest.raises(w2s.InputError, match=r"old\.txt.*parameter encoding"):
        read(tmp_path)
    assert read(tmp_path, encoding=encoding) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.txt", b"", "holds no words"),
        ("dots.txt", b"... !", "holds no words"),
        ("cut.gz", gzip.compress(TEXT.encode())[:-9], "cannot be read"),
        ("paper.pdf", b"%PDF", "cannot be read as a PDF"),
        ("feed.xml", b"<rss><p>Hi</p></rss>", "XML, but not TEI"),
        ("a.csv", b"id,body\n1,Hi\n", "set the parameter column"),
        ("b.csv", b"id,text\n1,Hi, there\n", "line 2: 3 cells"),
        ("c.jsonl", b'{"text": "Hi"}\n[1]\n', "line 2"),
        ("d.conllu", b"1\tHi\t_\t_\t_\t_\t7\troot\t_\t_\n", "line 1: the head '7'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(w2s.InputError, match=message):
        read(tmp_path / name)


def test_an_over_long_row_is_refused(tmp_path):
    (tmp_path / "a.jsonl").write_text("x" * (LONGEST_ROW + 2))
    with pytest.raises(w2s.InputError, match="at most 10,000,000 characters"):
        read(tmp_path / "a.jsonl")


def test_an_edited_file_is_read_again(tmp_path):
    for word in ("one", "two"):
        (tmp_path / "a.txt").write_text(word)
        assert read(tmp_path / "a.txt") == [[word]]


@pytest.mark.parametrize("name", ["englishText_notes/a.txt", "englishText_1.txt"])
def test_only_wikicorpus_is_latin_1(saved, name):
    assert read(saved(name, TEXT)) == EXPECTED

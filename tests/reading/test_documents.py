"""Word, PDF, HTML and TEI give their prose, and nothing else."""

import io
import zipfile

import pypdf
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

import w2s_helpers as w2s
from w2s_helpers.reading import documents

PROSE = ["A heading", "The café stood by the river", "Nobody came"]
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
HTML = """<html><head><title>Site</title>{}<style>p {{ color: red }}</style></head><body><nav>Home</nav>
<h1>A heading</h1><p>The caf<b>é</b> stood
by the&nbsp;river.<script>track()</script><!-- old --></p><table><tr><td>Nobody came</td></tr></table></body></html>"""
TEI = """<?xml version="1.0" encoding="ISO-8859-1"?><TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><p>A licence</p></teiHeader><text><body><head>A heading</head><p>The <hi>caf</hi>é<note>An inn.</note>
<choice><sic>stod</sic><corr>stood</corr></choice> by<lb/>the ri-
<lb break="no"/>ver.</p><p><w>Nobody</w><w>came</w><del>back</del></p></body></text></TEI>"""


def docx(body):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>')
    return data.getvalue()


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def pdf(*pages):
    data = io.BytesIO()
    with PdfPages(data) as document:
        for lines in pages:
            figure = Figure()
            for number, line in enumerate(lines):
                figure.text(0.05, 0.9 - number / 20, line, parse_math=False)
            document.savefig(figure)
    return data.getvalue()


@pytest.fixture(autouse=True)
def fonts_with_a_text_layer():
    import matplotlib

    with matplotlib.rc_context({"pdf.use14corefonts": True}):
        yield


def test_word(saved, read):
    body = (
        f"<w:p>{run('A heading')}</w:p><w:p>{run('The caf')}{run('é ')}<w:ins>{run('stood')}</w:ins>"
        f"<w:del><w:r><w:delText>lay</w:delText></w:r></w:del><w:r><w:tab/></w:r>{run('by the river.')}</w:p>"
        f"<w:tbl><w:tr><w:tc><w:p>{run('Nobody came')}</w:p></w:tc></w:tr></w:tbl>"
    )
    assert read(saved("a.docx", docx(body))) == (PROSE, "")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", HTML.format("").encode()),
        ("a.htm", HTML.format('<meta charset="windows-1252">').encode("cp1252")),
        ("saved page", ("<!DOCTYPE html>" + HTML.format('<meta charset="utf-8">')).encode("utf-8-sig")),
    ],
    ids=["plain", "as Word saves it", "no suffix"],
)
def test_html(saved, read, name, content):
    sentences, notes = read(saved(name, content))
    assert sentences == PROSE and "menus and footers (1)" in notes
    assert read(saved(name, content), tidy=False) == (["Home", *PROSE], "")


def test_tei(saved, read):
    sentences, notes = read(saved("a.xml", TEI.encode("latin-1")))
    assert sentences == PROSE and "rejected readings (3)" in notes


def test_tei_does_not_read_other_files(saved):
    other = saved("other.txt", "elsewhere")
    path = saved("a.xml", f'<!DOCTYPE TEI [<!ENTITY x SYSTEM "{other.as_uri()}">]><TEI><text>&x;</text></TEI>')
    with pytest.raises(w2s.InputError, match="cannot be read as TEI"):
        w2s.load_table(path)


def test_a_pdfs_sentences_run_over_lines_and_pages(saved, read):
    first = [
        "Annual report 1",
        "Floods",
        "The river rose in the night and the inhab-",
        "itants left for the hills above the",
        "1",
    ]
    second = ["Annual report 2", "town before the morning came. They took", "Peter with them.", "2"]
    sentences, notes = read(saved("a.pdf", pdf(first, second, [])))
    assert sentences == [
        "Floods",
        "The river rose in the night and the inhabitants left for the hills above the town before the morning came",
        "They took Peter with them",
    ]
    assert "running heads and page numbers (4)" in notes and "no text on some pages (1)" in notes


def test_a_folder_or_a_zip_of_documents_has_a_row_for_each(saved, tmp_path):
    files = {"a.docx": docx(f"<w:p>{run('One')}</w:p>"), "b.pdf": pdf(["Two"]), "c.html": b"<p>Three"}
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, content in files.items():
            archive.write(saved(f"all/{name}", content), name)
    for name in ("all", "all.zip"):
        assert w2s.load_table(tmp_path / name)["text"].str.strip().tolist() == ["One", "Two", "Three"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("scan.pdf", lambda: pdf([]), "scan.pdf holds no text.*OCR"),
        ("empty.docx", lambda: docx(""), "empty.docx holds no text"),
        ("cut.docx", lambda: docx("")[:-30], "cut.docx cannot be read"),
        ("old.doc", lambda: b"\xd0\xcf\x11\xe0", "old.doc is in a format that is not read: save it as docx"),
        ("locked.xlsx", lambda: b"\xd0\xcf\x11\xe0", "without a password"),
        ("notes.txt", lambda: b"{\\rtf1 Hi}", "notes.txt is in a format that is not read"),
        ("long.docx", lambda: docx(f"<w:p>{run('a ' * 9000)}</w:p>"), "too large"),
        ("long.pdf", lambda: pdf(["a " * 9000]), "too large"),
    ],
)
@pytest.mark.parametrize("load", [w2s.load_table, w2s.load_corpus])
def test_what_cannot_be_read_is_refused_by_name(saved, monkeypatch, name, content, message, load):
    monkeypatch.setattr(documents, "MOST_MARKUP", 10_000)
    with pytest.raises(w2s.InputError, match=message):
        load(saved(name, content()))


def test_word_with_moves_fields_breaks_and_boxes(saved):
    box = f"<w:r><w:pict><w:txbxContent><w:p>{run('Aside')}</w:p></w:txbxContent></w:pict></w:r>"
    body = (
        f"<w:p><w:moveFrom>{run('Owls hunt. ')}</w:moveFrom>{run('Wrens sing.')}</w:p>"
        f"<w:p><w:moveTo>{run('Owls hunt.')}</w:moveTo></w:p>"
        f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('See ')}<w:fldSimple>{run('table 2')}</w:fldSimple></w:p>"
        f'<w:p>{run(" on")}<w:r><w:br w:type="page"/></w:r>{run("the")}{box}'
        f"<w:r><w:instrText>PAGE</w:instrText></w:r><w:sdt><w:sdtContent>{run(' left')}</w:sdtContent></w:sdt></w:p>"
    )
    paragraphs = ["Wrens sing.", "Owls hunt.", "See table 2 on the left", "Aside"]
    assert w2s.load_table(saved("a.docx", docx(body)))["text"].tolist() == paragraphs


@pytest.mark.parametrize(
    ("content", "paragraphs"),
    [
        ('<link charset="x"><p>Crème</p><p hidden>No</p></html><p>Late'.encode(), ["Crème", "Late"]),
        (b'<details><summary>Why</summary>So</details><i style="display:none">No</i>', ["Why", "So"]),
        ('<meta charset="Shift_JIS"><p>㈱あ</p><p>い</p>'.encode("cp932"), ["㈱あ", "い"]),
        ('<meta charset="iso-8859-1"><p>“Crème”'.encode("cp1252"), ["“Crème”"]),
        (b'<head><title/><script src="a.js"/></head><pre>one\n<b>two\nthree</b></pre>', ["one", "two", "three"]),
    ],
    ids=["no declaration", "hidden", "declared", "as Windows extends it", "xhtml"],
)
def test_a_page_is_read_as_a_browser_shows_it(saved, content, paragraphs):
    assert w2s.load_table(saved("a.html", content))["text"].tolist() == paragraphs


def test_a_page_that_does_not_declare_its_encoding_asks_for_it(saved):
    path = saved("a.html", "<p>Crème".encode("cp1252"))
    with pytest.raises(w2s.InputError, match="parameter encoding"):
        w2s.load_table(path)
    assert w2s.load_table(path, encoding="cp1252")["text"].tolist() == ["Crème"]


def test_tei_with_entities_from_a_dtd_that_is_not_there(saved):
    path = saved(
        "a.xml", '<!DOCTYPE TEI SYSTEM "tei.dtd"><TEI><text><p>&Eacute;t&eacute; &ndash; 1&lt;2</p></text></TEI>'
    )
    assert w2s.load_table(path)["text"].tolist() == ["Été – 1<2"]


def test_an_encrypted_pdf_that_opens_without_a_password(saved, read, tmp_path):
    writer = pypdf.PdfWriter(clone_from=saved("plain.pdf", pdf(["Owls hunt"])))
    writer.encrypt("", "owner", algorithm="AES-128")
    writer.write(tmp_path / "a.pdf")
    assert read(tmp_path / "a.pdf") == (["Owls hunt"], "")


def test_files_that_give_no_text_are_left_out_of_a_folder(saved, read, tmp_path):
    for name, content in {"a.pdf": pdf([]), "b.doc": b"x", "c.docx": b"cut"}.items():
        saved(f"all/{name}", content)
    with pytest.raises(w2s.InputError, match="OCR"):
        w2s.load_corpus(tmp_path / "all")
    saved("all/d.txt", "Owls hunt")
    sentences, notes = read(tmp_path / "all")
    assert sentences == ["Owls hunt"] and "no text (3)" in notes and "a.pdf" in notes


@pytest.mark.parametrize(
    ("head", "text", "encoding"),
    [
        ('<meta charset="iso-8859-1">', "Crème", "utf-8"),
        ('<meta charset="utf-16">', "Cream", "utf-8"),
        ('<!-- <meta charset="koi8-r"> --><meta charset="windows-1252">', "Crème", "cp1252"),
        ('<meta charset="iso-2022-jp">', "最初", "iso2022_jp"),
    ],
)
def test_a_stale_declaration_does_not_garble_a_page(saved, head, text, encoding):
    assert w2s.load_table(saved("a.html", f"{head}<p>{text}".encode(encoding)))["text"].tolist() == [text]


def test_words_hidden_text_is_left_out(tmp_path):
    runs = {"Owls ": "", "never ": "<vanish/>", "hunt.": '<vanish val="0"/>'}
    body = "".join(f"<r><rPr>{style}</rPr><t>{text}</t></r>" for text, style in runs.items())
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("word/document.xml", f"<document><body><p>{body}</p></body></document>")
    assert w2s.load_table(tmp_path / "a.docx")["text"].tolist() == ["Owls hunt."]

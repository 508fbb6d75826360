"""What tools/book.py hands to Quarto, for a project of a few files."""

import importlib
import json
from pathlib import Path

import nbformat
import pytest
from IPython.display import Image
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import w2s_helpers as w2s

PROJECT = Path(__file__).parents[2]
REPOSITORY = "https://github.com/owner/name"


@pytest.fixture
def book(monkeypatch):
    monkeypatch.syspath_prepend(PROJECT / "tools")
    return importlib.import_module("book")


@pytest.fixture
def prepare(book, tmp_path):
    def prepared(*cells, repository=""):
        """The text of the page of a notebook with these cells."""
        notebook = new_notebook(cells=[new_markdown_cell("# 1. First\n\n**Why?**"), *cells])
        files = {"notebooks/01_corpora.ipynb": nbformat.writes(notebook), "LICENSE": "Free"}
        files |= dict.fromkeys(["README.md", "docs/teaching.md", "docs/own-data.md"], "# Title\n")
        for name, text in files.items():
            (tmp_path / "project" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "project" / name).write_text(text, "utf-8")
        book.Book(tmp_path / "project", tmp_path, repository).prepare()
        return (tmp_path / "notebooks/01_corpora.qmd").read_text("utf-8")

    return prepared


def test_links_lead_to_pages_and_to_copies_and_code_is_left_alone(prepare, tmp_path):
    page = prepare(new_markdown_cell("[a](../docs/teaching.md#The-end), [b](../LICENSE), [c](../docs), `f[0](y)`"))
    assert "[a](../docs/teaching.html#the-end), [b](../files/LICENSE.txt), c, `f[0](y)`" in page
    assert (tmp_path / "files/LICENSE.txt").read_text() == "Free"
    assert "[1. First](notebooks/01_corpora.html) Why?" in (tmp_path / "index.qmd").read_text("utf-8")
    assert "Colab" not in page


def test_noise_is_folded_or_dropped_and_printed_text_stays_text(prepare):
    page = prepare(
        new_code_cell("size = 1", metadata={"tags": ["parameters"]}),
        new_code_cell("run = w2s.start('01', globals())", outputs=[new_output("stream", name="stderr", text="50%|")]),
        new_code_cell("x = None", metadata={"tags": ["exercise"]}, outputs=[new_output("stream", text="Not yet")]),
        new_code_cell("print(tag)", outputs=[new_output("stream", text="<b>")]),
    )
    folded, shown = page.split("</details>")
    assert "size = 1" in folded and "w2s.start" in folded
    assert "x = None" in shown and "&lt;b&gt;" in shown
    assert "Not yet" not in page and "50%" not in page


def test_a_figure_has_its_own_alt_text_or_else_names_its_section(prepare):
    def figure(**options):
        data, metadata = Image(b"picture", format="png", **options)._repr_mimebundle_()
        return new_code_cell("draw()", outputs=[new_output("display_data", data, metadata=metadata)])

    page = prepare(new_markdown_cell("## Rare words"), figure(alt='The "curve"'), figure())
    assert 'alt="The &quot;curve&quot;"' in page and 'alt="A figure for the section “Rare words”"' in page


def test_the_colab_button_opens_a_copy_that_installs_the_package_first(prepare, tmp_path):
    cells = new_code_cell("import w2s_helpers"), new_markdown_cell("[a](../docs/teaching.md)")
    page = prepare(*cells, repository=f"{REPOSITORY}.git")
    assert "https://colab.research.google.com/github/owner/name/blob/gh-pages/colab/01_corpora.ipynb" in page
    copy = nbformat.read(tmp_path / "colab/01_corpora.ipynb", as_version=4)
    nbformat.validate(copy)
    assert [cell.source for cell in copy.cells[1:]] == [
        f'%pip install --quiet "w2s-helpers @ git+{REPOSITORY}"',
        "import w2s_helpers",
        f"[a]({REPOSITORY}/blob/HEAD/docs/teaching.md)",
    ]
    assert "%pip" not in (tmp_path / "files/notebooks/01_corpora.ipynb").read_text("utf-8")


@pytest.mark.parametrize(("name", "is_live"), [("wiki", True), ("mine", False)])
def test_an_explorer_is_live_only_for_the_shipped_vectors(prepare, monkeypatch, name, is_live):
    shown = []
    monkeypatch.setattr(w2s.explore, "display", shown.append)
    w2s.explore.analogy({name: w2s.load_vectors("wiki", limit=2000)}, "man", "king", "woman")
    still = new_output("display_data", {"text/html": shown[0].data})
    page = prepare(new_code_cell("w2s.explore.analogy(models, *words)", outputs=[still]))
    assert "queen" in page
    assert ('value="king"' in page) == is_live


def test_mistakes_stop_the_build(prepare):
    with pytest.raises(SystemExit, match=r"01_corpora\.ipynb links to gone\.md"):
        prepare(new_markdown_cell("[a](gone.md)"))
    with pytest.raises(SystemExit, match="saved with an error"):
        prepare(new_code_cell("1 / 0", outputs=[new_output("error", ename="ZeroDivisionError")]))
    with pytest.raises(SystemExit, match="OWNER/NAME"):
        prepare(repository="owner/name")


def test_the_project_itself_has_its_contents_and_both_explorers(book, tmp_path):
    source = book.Book(PROJECT, tmp_path)
    source.prepare()
    _, *parts = json.loads((tmp_path / "_contents.yml").read_text())["website"]["sidebar"]["contents"]
    chapters, appendices, manual = (part["contents"] for part in parts)
    assert chapters == sorted(chapters) and manual[0] == "readme.qmd"
    assert "notebooks/01_corpora.qmd" in chapters and "notebooks/appendices/bias.qmd" in appendices
    assert set(source.stills) == {"words", "analogy"}

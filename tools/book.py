"""Build the web book in runs/book, from the saved notebooks and the manual. No notebook is run.

With the address of the repository on GitHub as an argument, each notebook gets a Colab button.
"""

import copy
import html
import json
import os
import posixpath
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from base64 import b64decode
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote

import book_explorers
import nbformat
from nbformat import NotebookNode

PROJECT = Path(__file__).resolve().parents[1]
PARTS = {
    "Chapters": ["notebooks/*.ipynb"],
    "Appendices": ["notebooks/appendices/*.ipynb"],
    "Manual": ["README.md", "docs/*.md", "data/README.md", "CHANGELOG.md"],
}
FRONT = "book/index.qmd"
SET_UP, END_SET_UP = "<details><summary>Parameters and set-up</summary>", "</details><!-- set-up -->"
SHOWN_BY_BROWSERS = {".png", ".svg", ".jpg", ".pdf", ".json", ".txt"}
# Code is matched first, so that f[x](y) in it is not taken for a link.
CODE_OR_LINK = re.compile(r"(?s:```.*?```)|`[^`\n]*`|(?P<label>!?\[(?:[^][]|\[[^][]*\])*\])\((?P<target>[^)\s]+)\)")


class Book:
    """Quarto's source, which is written into `folder`. A page is named by its file's path in the project."""

    def __init__(self, project: Path, folder: Path, repository: str = "") -> None:
        self.project, self.folder = project, folder
        self.repository = repository.removesuffix("/").removesuffix(".git")
        if repository and not re.fullmatch(r"https://github\.com/[\w.-]+/[\w.-]+", self.repository):
            sys.exit(f"Colab opens notebooks from GitHub: give https://github.com/OWNER/NAME, not {repository}")
        self.parts = {part: self._in_order(patterns) for part, patterns in PARTS.items()}
        self.pages = [page for pages in self.parts.values() for page in pages]
        self.stills: dict[str, str] = {}  # the first saved answer of each kind of explorer
        self.mentioned: set[str] = set()  # words that a reader may be told to try

    def _in_order(self, patterns: list[str]) -> list[str]:
        """Chapters by number, and other pages as the README last lists them."""
        readme = self._read("README.md")
        found = [path.relative_to(self.project).as_posix() for each in patterns for path in self.project.glob(each)]
        place = {page: readme.rfind(f"]({page})") % len(readme) for page in found} | {"README.md": 0}
        return sorted(found, key=lambda page: (0 if Path(page).name[0].isdigit() else place[page], page))

    def _read(self, page: str) -> str:
        return (self.project / page).read_text("utf-8")

    def _write(self, name: str, content: str | bytes) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def prepare(self) -> None:
        shutil.copytree(PROJECT / "book", self.folder, dirs_exist_ok=True)
        cards = {}
        for page in self.pages:
            text = self._notebook(page) if page.endswith(".ipynb") else self._prose(page, self._read(page))
            if not (heading := re.match(r"# (.+)\n", text)):
                sys.exit(f"{page} must begin with its title, as in: # Title")
            title = "Getting started" if page == "README.md" else heading[1]
            self._write(_with_suffix(page, ".qmd"), f"---\ntitle: {json.dumps(title)}\n---\n{text[heading.end() :]}")
            question = re.search(r"^\*\*(.+)\*\*$", text, re.MULTILINE)
            cards[page] = f"[{title}]({_with_suffix(page, '.html')}) {question[1] if question else ''}"
        self._front_page(cards)
        contents = [
            {"section": part, "contents": [_with_suffix(page, ".qmd") for page in pages]}
            for part, pages in self.parts.items()
        ]
        sidebar = {"contents": [{"text": "About this book", "href": "index.qmd"}, *contents]}
        self._write("_contents.yml", json.dumps({"website": {"sidebar": sidebar}}))
        self._write(".nojekyll", "")  # or GitHub Pages would build the site again

    def _front_page(self, cards: dict[str, str]) -> None:
        text = self._prose(FRONT, (PROJECT / FRONT).read_text("utf-8"))
        for part, pages in self.parts.items():
            listed = "\n\n".join(cards[page] for page in pages)
            text = text.replace(f"<!-- {part.lower()} -->", f"::: contents\n{listed}\n\n:::")
        explorer = self._explorer("words", self.stills["words"], "", text) if "words" in self.stills else ""
        self._write("index.qmd", text.replace("<!-- explorer -->", _raw(explorer)))

    def _prose(self, page: str, text: str) -> str:
        """Markdown whose links lead to the site's pages, or to copies of the files that they name."""

        def on_site(file: str) -> str | None:
            if file in self.pages:
                return _top(page) + _with_suffix(file, ".html")
            if (self.project / file).is_dir():
                return f"{self.repository}/tree/HEAD/{file}" if self.repository else None
            name = f"files/{file}" + ("" if Path(file).suffix in SHOWN_BY_BROWSERS else ".txt")
            self._write(name, (self.project / file).read_bytes())
            return _top(page) + name

        return CODE_OR_LINK.sub(_for_quarto, self._relinked(page, text, on_site))

    def _relinked(self, page: str, text: str, address: Callable[[str], str | None]) -> str:
        """A link to a file of the project goes to its `address`. With none, only the link's words are kept."""

        def replace(link: re.Match) -> str:
            if not link["target"] or re.match(r"#|\w+:", link["target"]):
                return link[0]
            path, mark, anchor = link["target"].partition("#")
            file = posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(path)))
            if file.startswith(("..", "/")) or not (self.project / file).exists():
                sys.exit(f"{page} links to {path}, which is not in the project.")
            target = address(file)
            return f"{link['label']}({target}{mark}{anchor})" if target else link["label"][1:-1]

        return CODE_OR_LINK.sub(replace, text)

    def _notebook(self, page: str) -> str:
        notebook = nbformat.reads(self._read(page), as_version=4)
        opening, *blocks = self._blocks(page, notebook)
        text = "\n\n".join([opening, self._buttons(page, notebook), *blocks])
        return text.replace(f"{END_SET_UP}\n\n{SET_UP}", "")  # cells in a row share one fold

    def _buttons(self, page: str, notebook: NotebookNode) -> str:
        """Also writes the copies that they lead to, which are opened far from the files that they link to."""
        alone = copy.deepcopy(notebook)
        for cell in alone.cells:
            if cell.cell_type == "markdown":
                cell.source = self._relinked(
                    page, cell.source, lambda file: self.repository and f"{self.repository}/blob/HEAD/{file}"
                )
        self._write(f"files/{page}", nbformat.writes(alone))
        button = 'class="btn btn-sm btn-outline-primary"'
        buttons = f'<a {button} href="{_top(page)}files/{page}" download>Download the notebook</a>'
        if self.repository:
            install = nbformat.v4.new_code_cell(f'%pip install --quiet "w2s-helpers @ git+{self.repository}"')
            alone.cells.insert(1, install)
            self._write(f"colab/{Path(page).name}", nbformat.writes(alone))
            colab = self.repository.replace("github.com", "colab.research.google.com/github", 1)
            buttons += f' <a {button} href="{colab}/blob/gh-pages/colab/{Path(page).name}">Open in Colab</a>'
        return _raw(f"<p>{buttons}</p>")

    def _blocks(self, page: str, notebook: NotebookNode) -> Iterator[str]:
        section = ""
        for number, cell in enumerate(notebook.cells):
            tags = cell.metadata.get("tags", [])
            if cell.cell_type == "markdown":
                section = [section, *re.findall(r"^#{2,3} (.+)", cell.source.split("```")[0], re.MULTILINE)][-1]
                yield self._prose(page, cell.source)
                continue
            code = f"````python\n{cell.source}\n````"
            if "parameters" in tags or ("w2s.start(" in cell.source and not section):
                yield f"{SET_UP}\n\n{code}\n\n{END_SET_UP}"
            elif cell.metadata.get("jupyter", {}).get("source_hidden") or "run.answer(" in cell.source:
                yield f"<details><summary>Code</summary>\n\n{code}\n\n</details>"
            else:
                yield code
            for at, output in enumerate([] if "exercise" in tags else cell.get("outputs", [])):
                data = output.get("data", {"text/plain": output.get("text", "")})
                if output.output_type == "error":
                    sys.exit(f"{page} was saved with an error, {output.ename}. Run make notebooks.")
                if output.get("name") == "stderr" or "application/vnd.jupyter.widget-view+json" in data:
                    continue  # progress bars, and widgets that have no kernel
                if "image/png" in data:
                    yield self._figure(page, f"{number}-{at}", output, section)
                elif kind := book_explorers.live_kind(cell.source, data.get("text/html", "")):
                    lesson = " ".join(cell.source for cell in notebook.cells)
                    yield _raw(self._explorer(kind, data["text/html"], _top(page), lesson))
                else:
                    yield _raw(f'<div class="output">{_shown(data)}</div>')

    def _figure(self, page: str, number: str, output: NotebookNode, section: str) -> str:
        name, about = f"files/{_with_suffix(page, '')}/{number}.png", output.metadata.get("image/png", {})
        self._write(name, b64decode(output.data["image/png"]))
        alt = html.escape(about.get("alt", f"A figure for the section “{section}”"))
        width = f' width="{about["width"]}"' if "width" in about else ""
        image = f'<img src="{_top(page)}{name}" alt="{alt}"{width}>'
        return _raw(f'<div class="output picture"><a href="{_top(page)}{name}">{image}</a></div>')  # to enlarge it

    def _explorer(self, kind: str, still: str, top: str, lesson: str) -> str:
        self.stills.setdefault(kind, still)
        self.mentioned.update(re.findall(r"[a-z]+", f"{lesson} {still}".lower()))
        return (
            book_explorers.form(kind, still, top) + f'<script type="text/javascript" src="{top}explorers.js"></script>'
        )


def _for_quarto(link: re.Match) -> str:
    """Quarto shows an image's words only as a caption, and its anchors are in lower case, unlike Jupyter's."""
    if link[0].startswith("!"):
        return f'{link[0]}{{fig-alt="{html.escape(link["label"][2:-1])}"}}'
    if link["target"] and ":" not in link["target"]:
        path, mark, anchor = link["target"].partition("#")
        return f"{link['label']}({path}{mark}{anchor.lower()})"
    return link[0]


def _shown(data: dict[str, str]) -> str:
    if "text/html" in data:
        return re.sub(r"(?s)<style scoped>.*?</style>", "", data["text/html"])  # pandas's would reach every table
    text = data["text/plain"].rstrip()
    return f'<pre class="{"columns" if "  " in text else "prose"}">{html.escape(text)}</pre>'


def _raw(markup: str) -> str:
    return f"````{{=html}}\n{markup}\n````"


def _with_suffix(page: str, suffix: str) -> str:
    return posixpath.splitext(page)[0].replace("README", "readme") + suffix  # Quarto skips a README


def _top(page: str) -> str:
    """The way from a page to the top of the site."""
    return "" if page == FRONT else "../" * page.count("/")


def build(site: Path, repository: str = "") -> None:
    """Replaces the folder `site`, once the new one is whole."""
    quarto = shlex.split(os.environ.get("QUARTO", "quarto"))  # the command, which may enter an environment first
    with tempfile.TemporaryDirectory() as folder:
        book = Book(PROJECT, Path(folder), repository)
        book.prepare()
        book_explorers.write_data(book.folder, book.mentioned)
        subprocess.run([*quarto, "render"], cwd=folder, check=True)
        shutil.rmtree(site, ignore_errors=True)
        shutil.copytree(book.folder / "_site", site)


if __name__ == "__main__":
    build(PROJECT / "runs" / "book", *sys.argv[1:2])
    print("The book is in runs/book. To read it: python -m http.server --bind 127.0.0.1 --directory runs/book")

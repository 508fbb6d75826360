"""The site that `make book` built, read in headless Chromium from a sub-path of a server, and from its files."""

import functools
import json
import os
import random
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import lxml.html
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.evaluation.word_tasks import FORMULAS, Analogies

pytestmark = pytest.mark.book

SITE = Path(__file__).parents[2].resolve() / "runs" / "book"
FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync"
LAPTOP, PHONE = 1280, 360


@pytest.fixture(scope="module")
def pages():
    found = {path: lxml.html.parse(path) for path in sorted(SITE.rglob("*.html"))}
    assert len(found) > 20, "Run make book first."
    return found


@pytest.fixture(scope="module")
def address():
    handler = functools.partial(SimpleHTTPRequestHandler, directory=SITE.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/book/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    from selenium import webdriver

    assert shutil.which("chromedriver"), "Install chromium and chromedriver first."
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE", "performance": "ALL"})
    for flag in FLAGS.split() + ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        driver.implicitly_wait(30)
        yield driver


def resize(browser, width):
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)


def open_explorer(browser, pages, address, kind):
    page = [path for path, tree in pages.items() if tree.xpath(f"//*[@data-kind='{kind}']")][-1]
    resize(browser, PHONE)
    browser.get(address + page.relative_to(SITE).as_posix())


def ask(browser, *words):
    """Types the words, presses Enter, and gives the text of the answer."""
    browser.execute_script("document.querySelector('.explorer [aria-live]').replaceChildren()")
    for box, word in zip(browser.find_elements("css selector", ".explorer input"), words, strict=True):
        box.clear()
        box.send_keys(word)
    box.send_keys("\n")
    return browser.find_element("css selector", ".explorer [aria-live] > *").text


def test_every_link_and_anchor_leads_somewhere(pages):
    anchors = {path: set(tree.xpath("//@id")) | {""} for path, tree in pages.items()}
    dead = []
    for path, tree in pages.items():
        for link in map(urlsplit, tree.xpath("//@href | //@src")):
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            target = target / "index.html" if target.is_dir() else target
            is_there = target.is_relative_to(SITE) and target.is_file()
            if not link.scheme and not (is_there and unquote(link.fragment) in anchors.get(target, {""})):
                dead.append((path.name, link.geturl()))
    assert not dead


def test_every_figure_has_words_and_no_formula_is_left_as_tex(pages):
    for path, tree in pages.items():
        assert not tree.xpath("//img[not(normalize-space(@alt))]/@src"), path
        assert not tree.xpath("//span[contains(@class, 'math')]/text()"), path


def test_every_page_fits_the_screen_and_loads_nothing_from_outside(browser, pages, address):
    too_wide = """return [document.documentElement, ...document.querySelectorAll('div.sourceCode, pre.sourceCode')]
        .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.textContent.slice(0, 80))"""
    browser.get(address)
    browser.get_log("performance"), browser.get_log("browser")  # leave behind what came before the book
    for page in pages:
        browser.get(address + page.relative_to(SITE).as_posix())
        browser.execute_script("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        for width in LAPTOP, PHONE:
            resize(browser, width)
            assert not browser.execute_script(too_wide), (page, width)
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
    assert len(requests) > len(pages)
    assert not [url for url in requests if not url.startswith((address, "data:"))]
    assert not browser.get_log("browser")


def test_search_finds_a_chapter(browser, address):
    resize(browser, LAPTOP)
    browser.get(address)
    browser.find_element("css selector", "#quarto-search input").send_keys("Zipf")
    found = browser.find_element("css selector", ".aa-Panel a[href*='01_corpora']")
    assert found.get_attribute("href").startswith(address)


def test_an_answer_is_folded_until_it_is_asked_for(browser, address):
    browser.get(address + "notebooks/01_corpora.html")
    fold = browser.find_element("xpath", "//details[summary[normalize-space() = 'Answer']]")
    assert fold.text == "Answer"
    fold.find_element("tag name", "summary").send_keys("\n")
    assert len(fold.text) > 30


@pytest.mark.parametrize("is_served", [True, False])
def test_the_word_explorer_gives_the_neighbours_that_gensim_gives(browser, pages, address, is_served):
    open_explorer(browser, pages, address if is_served else f"{SITE.as_uri()}/", "words")
    models = [w2s.load_vectors(name) for name in ("wiki-bow5", "wiki-deps")]
    for word in "mouse", " Turing", "bank":
        lists = [model.most_similar(word.strip().lower(), topn=5) for model in models]
        rows = [" ".join(f"{near} ({cosine:.2f})" for near, cosine in row) for row in zip(*lists, strict=True)]
        assert ask(browser, word).splitlines()[1:] == [f"{rank} {row}" for rank, row in enumerate(rows, 1)]
    for word in "<i>tea</i>", "__proto__", "tezgüino":
        assert ask(browser, word).startswith(f"“{word}” is not among")
    assert ask(browser, " ").startswith("Type a word")


def test_the_analogies_are_those_of_the_package(browser, pages, address):
    open_explorer(browser, pages, address, "analogy")
    assert ask(browser, "man", "King", "woman").splitlines()[1].startswith("wiki queen ")
    assert ask(browser, "man", "qqq", "zzz").startswith("“qqq” and “zzz” are not among")
    words = browser.execute_script("return explorerData.analogy.words")
    rng = random.Random(0)
    questions = [rng.sample(words, 3) for _ in range(50)]
    answers = browser.execute_script(
        """const data = explorerData.analogy;
        return arguments[0].map(three => EXPLORERS.analogy(data, three.map(word => data.words.indexOf(word)))[1])""",
        questions,
    )
    vectors, questions = w2s.load_vectors("wiki").vectors_for_all(words), pd.DataFrame(questions, columns=[*"abc"])
    for column, formula in enumerate(FORMULAS, 1):
        agree = Analogies("", questions, formula).solve(vectors) == [answer[column] for answer in answers]
        assert agree.all(), (formula, agree.mean())

"""Real JupyterLab in headless Chromium. Screenshots go to runs/browser."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from w2s_helpers.machine.paths import PROJECT
from w2s_helpers.workbook import cli

pytestmark = pytest.mark.browser

FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync --window-size=1400,1300"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    cli.main(["new", str(folder)])
    for path in folder.glob("*.ipynb"):
        path.write_text(path.read_text("utf-8").replace(r"preset = \"classroom\"", r"preset = \"demo\""), "utf-8")
    settings = folder / "settings" / "@jupyterlab" / "notebook-extension" / "tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}')  # so that cells off the screen are in the page too
    own = {
        "JUPYTER_RUNTIME_DIR": "runtime",
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "spaces",
    }
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser", "--LabApp.news_url=None"]
    options += [
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    environment = os.environ | {name: str(folder / place) for name, place in own.items()} | {"JUPYTER_TOKEN": token}
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=folder, env=environment)
    try:
        while not list(folder.glob("runtime/jpserver-*.html")):
            assert server.poll() is None
            time.sleep(0.2)
        url = json.loads(next(folder.glob("runtime/jpserver-*.json")).read_text())["url"]
        yield lambda name: f"{url}lab/workspaces/{name[:2]}/tree/{name}.ipynb?token={token}"
    finally:
        server.terminate()
        server.wait()


@pytest.fixture
def browser():
    from selenium import webdriver

    assert shutil.which("chromedriver"), "Install chromium and chromedriver first."
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in FLAGS.split() + ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.mark.parametrize(
    ("name", "typed", "expected"),
    [
        ("04_contexts", "goverment", "Near spellings: government"),
        ("05_word_similarity", "<i>mann</i>", "“<i>mann</i>” is not in the vocabulary"),
        ("06_composition", "Mary laughed at John.", "structured 1.0"),
        ("07_paraphrase", "The firm acquired its garden last year.", "other words garden competitor -"),
    ],
)
def test_run_all_and_type_into_the_explorer(lab, browser, name, typed, expected):
    from selenium.webdriver import Keys
    from selenium.webdriver.support.wait import WebDriverWait

    def until(condition, seconds=60):
        return WebDriverWait(browser, seconds).until(lambda _: condition())

    def find(selector):
        return browser.find_elements("css selector", selector)

    browser.get(lab(name))
    status = "return window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus"
    until(lambda: browser.execute_script(status) == "idle", 300)
    browser.execute_script("jupyterapp.commands.execute('notebook:run-all-cells').then(() => window.finished = true)")
    until(lambda: browser.execute_script("return window.finished"), 900)
    problems = find(", ".join(f"[data-mime-type='application/vnd.jupyter.{kind}']" for kind in ("stderr", "error")))
    assert not problems, [problem.get_attribute("textContent") for problem in problems]

    box = until(lambda: find(".widget-text input"))[0]
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", box)
    (shots := PROJECT / "runs" / "browser").mkdir(parents=True, exist_ok=True)
    time.sleep(1)
    browser.save_screenshot(shots / f"{name}_before.png")
    assert expected not in find(".widget-vbox")[0].text
    box.send_keys(Keys.CONTROL, "a", Keys.NULL, typed, Keys.ENTER)
    until(lambda: expected in find(".widget-vbox")[0].text)
    browser.save_screenshot(shots / f"{name}_after.png")

    # Saved, and opened again with no kernel behind it, the notebook shows a still of the explorer and no error.
    browser.execute_script(
        "const panel = jupyterapp.shell.currentWidget;"
        "panel.context.save().then(() => panel.sessionContext.shutdown()).then(() => window.closed_down = true)"
    )
    until(lambda: browser.execute_script("return window.closed_down"))
    browser.refresh()
    until(lambda: browser.execute_script(status) == "idle", 300)
    time.sleep(3)
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", until(lambda: find(".w2s-still"))[0])
    until(lambda: find(".w2s-still")[0].is_displayed())
    assert not [output.text for output in find(".jp-OutputArea-output") if "widget" in output.text]


def test_slides_are_shown_from_the_keyboard(browser, tmp_path):
    from nbconvert import SlidesExporter
    from selenium.webdriver import Keys

    reveal = os.environ.get("REVEAL_JS") or pytest.skip(
        "Set REVEAL_JS to a folder with reveal.js 4, as npm installs it"
    )
    deck = SlidesExporter(reveal_url_prefix=Path(reveal).as_uri(), require_js_url="", mathjax_url="", jquery_url="")
    deck.template_file = str(PROJECT / "notebooks" / "slides.html.j2")
    page = deck.from_filename(str(PROJECT / "notebooks" / "02_counting.ipynb"))[0]
    # With no network there is no require.js, so reveal.js is started by hand.
    start = f'<script src="{Path(reveal).as_uri()}/dist/reveal.js"></script><script>Reveal.initialize()</script>'
    (tmp_path / "slides.html").write_text(re.sub(r"(?s)<script.*?</script>", "", page) + start, "utf-8")
    browser.get((tmp_path / "slides.html").as_uri())
    reached = """return [...document.querySelectorAll('section.present:not(.stack) .fragment.visible pre')]
        .find(code => code.textContent.includes('similarity = cosines(table)'))"""
    for _ in range(100):
        if answer := browser.execute_script(reached):
            break
        browser.find_element("tag name", "body").send_keys(Keys.SPACE)
    else:
        pytest.fail("The space bar never showed the first answer.")
    time.sleep(1)  # it fades in
    assert browser.execute_script("return arguments[0].checkVisibility({visibilityProperty: true})", answer)
    (shots := PROJECT / "runs" / "browser").mkdir(parents=True, exist_ok=True)
    browser.save_screenshot(shots / "slide.png")
    assert browser.execute_script("return parseFloat(getComputedStyle(document.querySelector('pre')).fontSize)") >= 17


def test_the_report_can_be_read_on_a_phone(browser, command, tmp_path):
    assert command("run", "02", "--preset", "demo", "--out", tmp_path).returncode == 0
    phone = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    browser.get((tmp_path / "report.html").as_uri())
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 390
    edges = "return [...document.images].map(i => i.getBoundingClientRect()).flatMap(box => [box.left, box.right])"
    assert all(0 <= edge <= 390 for edge in browser.execute_script(edges))
    # Figures have 150 pixels to the inch, so at half size a label of 9 points is 9 pixels high.
    scales = "return [...document.images].map(i => i.width / i.naturalWidth)"
    assert min(browser.execute_script(scales)) > 0.3
    browser.execute_script("[...document.images].forEach(i => i.click())")
    assert min(browser.execute_script(scales)) > 0.6
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 390
    moved = """const box = document.querySelector('div:has(> table)'), cell = box.querySelector('tbody th');
        const before = cell.getBoundingClientRect().left; box.style.width = "200px"; box.scrollLeft = 100;
        return [box.scrollLeft > 0, Math.round(cell.getBoundingClientRect().left - before)]"""
    assert browser.execute_script(moved) == [True, 0]

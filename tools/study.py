"""Run the whole `thesis` preset with every core at work, and time each stage.

python tools/study.py FOLDER [-p NAME VALUE]...

It gives what `w2s run --preset thesis` does, but first trains all the largest models in one queue, and then runs two
notebooks at a time. After a kill or a failure, the same command goes on where it stopped. A notebook that has finished
runs again only if it, the package or its data have changed, and then keeps the time that it first took.
"""

import argparse
import json
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import w2s_helpers as w2s
from w2s_helpers.machine import cache
from w2s_helpers.machine.paths import PROJECT
from w2s_helpers.workbook import outputs, report, runner
from w2s_helpers.workbook.parameters import Notebook

_LONGEST_FIRST = ["replication", "lecture"]
_HEARTBEAT = 10  # seconds


class Clock:
    """The seconds of each stage, added up over all the sittings that it took. They are kept in a file as they pass."""

    def __init__(self, file: Path, given: dict[str, str]) -> None:
        self._file, self._lock = file, threading.Lock()
        is_cold = cache.contents().empty
        self.log = json.loads(file.read_bytes()) if file.exists() else {}
        if is_cold or self.log.get("given") != given:
            self.log = {"given": given, "cold": is_cold, "seconds": {}, "finished": {}}

    @contextmanager
    def stage(self, name: str, version: str = "") -> Iterator[None]:
        stopped, started = threading.Event(), time.monotonic()
        earlier, is_first = self.log["seconds"].get(name, 0), name not in self.log["finished"]

        def note(**finished: str) -> None:
            with self._lock:
                self.log["seconds"][name] = round(earlier + is_first * (time.monotonic() - started), 1)
                self.log["finished"] |= finished
                outputs.write_text(self._file, json.dumps(self.log, indent=2))

        def beat() -> None:
            while not stopped.wait(_HEARTBEAT):
                note()

        note()
        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            stopped.set()
            note()
        note(**{name: version})
        print(f"{name}: {(time.monotonic() - started) / 60:.1f} min", file=sys.stderr)


def prepare(given: dict[str, str], clock: Clock) -> None:
    """Put into the cache what the notebooks will ask of the whole corpus."""
    with clock.stage("tokenising"):
        run = w2s.start("study", dict(given))
        corpus = run.load_corpus()
    with clock.stage("parsing"):
        corpus.parse()
    with clock.stage("roles"):
        w2s.Roles().prepare(corpus)
    with clock.stage("training on the whole corpus"):
        six = {"FastText5": w2s.Subword(5), "FastText2": w2s.Subword(2), "DEPS": w2s.Dependency()}
        six |= {f"BOW{size}": w2s.Window(size) for size in sorted(run.windows, reverse=True)}
        again = [*(run.second_models or six), "DEPS", "FastText2", f"BOW{min(run.windows)}"]
        models = {f"{name} again": w2s.Model(six[name], recipe=run.second_recipe) for name in six if name in again}
        run.train(corpus, models | six | {"Roles": w2s.Roles(), "PPMI-SVD": w2s.Model(w2s.Window(2), "count")})


def run_notebook(path: Path, given: dict[str, str], out: Path, clock: Clock) -> None:
    """In a folder of its own, since a run keeps other runs out of its folder."""
    notebook, stage, part = Notebook(path), f"notebooks/{path.stem}", out / "parts" / path.stem
    made_of = [*PROJECT.glob("w2s_helpers/**/*"), *PROJECT.glob("data/*/*.w2s"), *PROJECT.glob("data/*/*.npz")]
    digests = [cache.file_digest(file) for file in sorted(made_of) if file.is_file() and file.suffix != ".pyc"]
    version = cache.key(notebook.code, digests)
    if clock.log["finished"].get(stage) != version or not part.exists():
        options = [word for name in given if name in notebook.takes for word in ("-p", name, given[name])]
        with clock.stage(stage, version):
            subprocess.run([sys.executable, "-m", "w2s_helpers", "run", path, *options, "--out", part], check=True)


def run_notebooks(paths: list[Path], given: dict[str, str], out: Path, clock: Clock) -> None:
    """One that fails does not stop the others."""
    paths = sorted(paths, key=lambda path: [*_LONGEST_FIRST, path.stem].index(path.stem))
    with clock.stage("notebooks"), ThreadPoolExecutor(2) as lanes:
        tried = {path.stem: lanes.submit(run_notebook, path, given, out, clock) for path in paths}
        if failed := [f"{name}: {error}" for name, each in tried.items() if (error := each.exception())]:
            sys.exit("\n".join(["These failed. The same command goes on where it stopped.", *failed]))
    for path in paths:
        shutil.copytree(out / "parts" / path.stem, out, ignore=shutil.ignore_patterns(".lock"), dirs_exist_ok=True)
    outputs.write_scores(out)
    report.write_run_report(out, runner.TITLE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="FOLDER")
    parser.add_argument("-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter")
    options = parser.parse_args()
    given = {"preset": "thesis"} | dict(options.p)
    paths = runner.find_notebooks([], "thesis")
    try:
        runner.checked(list(map(Notebook, paths)), given)
        with outputs.claimed(options.out):
            clock = Clock(options.out / "times.json", given)
            prepare(given, clock)
            run_notebooks(paths, given, options.out, clock)
    except w2s.InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()

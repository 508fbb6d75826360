"""Show what a notebook finds, and keep it in the run's folder if there is one."""

import html
import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from IPython.display import HTML, Image, display
from matplotlib.figure import Figure

from ..evaluation.compare import BASELINE, PAIRED
from ..evaluation.summaries import wide, with_star_scores
from ..machine.display import note_html, page_table_html, table_html, text_html
from ..machine.errors import MissingDataError
from ..machine.progress import is_interactive
from ..plots.style import png
from ..vectors.provenance import TEXT
from ..vectors.saving import save_vectors
from . import outputs
from .measures import measures_of


class Recorder:
    """Keeps one notebook's record. `parameters` is saved as it stands at each moment, so its owner may add to it."""

    def __init__(self, chapter: str, out: Path | None, parameters: Mapping[str, Any]) -> None:
        self.out = out
        self._record: dict[str, Any] = {
            "format": outputs.RUN_FORMAT,
            "chapter": chapter,
            "parameters": parameters,
            "missing": {},
            "notes": [],
            "answer": [],
            "parts": [],
            "scores": [],
        }
        if out:
            outputs.forget(out, chapter)
            self._record |= outputs.environment()
            self._save()
            outputs.write_scores(out)

    def record(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Add `scores`, which are rows from `compare`, to scores.csv, and return them.

        Example:
            scores = run.record(w2s.compare(models, "simlex999"))
        """
        rows = scores.assign(track=scores.get("track", TEXT))[outputs.COLUMNS]
        self._record["scores"] += json.loads(rows.to_json(orient="values"))
        self._save()
        if self.out:
            outputs.write_scores(self.out)
        return scores

    def scores(
        self,
        name: str,
        scores: pd.DataFrame,
        caption: str,
        rows: str | Sequence[str] = "model",
        columns: str = "benchmark",
        thesis: str | bool = False,
    ) -> None:
        """Record `scores`, which are rows from `compare`, and show them as a table whose caption names the measure.

        `rows` and `columns` name the columns of `scores` that head the table. `name`, `caption` and `thesis` are as
        in `table`.

        Example:
            run.scores("words", w2s.compare(models, "simlex999"), "Agreement with people.")
        """
        self.record(scores)
        caption = f"{caption} {measures_of(scores)}".strip()
        if columns == "composition":  # a baseline composes nothing, and such a table is read along its rows
            is_baseline = scores["recipe"] == BASELINE
            for row in scores[is_baseline].itertuples():
                caption += f" The baseline '{row.model}' scores {row.score:.3f}."
            scores = scores[~is_baseline].drop(columns=PAIRED, errors="ignore")
        self.table(name, wide(with_star_scores(scores), rows, columns), caption, thesis)

    def table(self, name: str, table: pd.DataFrame, caption: str, thesis: str | bool = False) -> None:
        """Show a `table` that has any rows under its `caption`, and save it as tables/`name`.csv and .tex.

        `thesis` is the number of its counterpart in the thesis, such as "5.3".

        Example:
            run.table("counts", corpus.counts().head().to_frame(), "How often the commonest words occur.")
        """
        if table.empty:
            return
        if isinstance(thesis, str):
            name = f"table_{thesis.replace('.', '_')}_{name}"
            caption = f"{caption} Compare the thesis's Table {thesis}."
        self._show_table("tables", name, table, caption)

    def timing(self, name: str, table: pd.DataFrame, caption: str) -> None:
        """Show a `table` that rests on the clock under its `caption`, and save it as timings/`name`.csv and .tex.

        It is kept apart so that tables/ repeats exactly.

        Example:
            run.timing("training", pd.DataFrame({"seconds": [1.5]}, ["BOW5"]), "Time to train.")
        """
        self._show_table("timings", name, table, caption)

    def _show_table(self, folder: str, name: str, table: pd.DataFrame, caption: str) -> None:
        has_row_names = table.index.names != [None] or table.index.dtype != np.int64
        markup = table_html(table, float_format="{:.3f}".format, na_rep="", index=has_row_names)
        display(HTML(text_html([caption]) + markup))
        if self.out:
            files = outputs.write_table(self.out, f"{folder}/{name}", table)
            self._add_part(name=name, caption=caption, files=files, html=page_table_html(table, has_row_names))

    def figure(self, name: str, figure: Figure, caption: str = "") -> None:
        """Show a `figure`, and save it as figures/`name`.png and .pdf.

        The `caption` stands under it in the report, for a reader who lacks the notebook's prose. The default is the
        figure's title.

        Example:
            run.figure("scores", w2s.plots.scores(scores, "Scores"), "Each model's agreement with people.")
        """
        figure = figure.figure
        plt.close(figure)
        if not self.out:
            display(Image(png(figure)))
            return
        files = outputs.write_figure(self.out, name, figure)
        display(Image((self.out / files[0]).read_bytes(), width=round(100 * figure.get_figwidth())))
        self._add_part(name=name, caption=caption or " ".join(figure.get_suptitle().split()), files=files)

    def keep_table(self, name: str, table: pd.DataFrame) -> None:
        """Save a whole `table` as tables/`name`.csv, without showing it.

        Example:
            run.keep_table("hits", w2s.search(encoder, queries, texts))
        """
        if self.out:
            file = f"tables/{_file_name(name)}.csv"
            outputs.write_csv(self.out / file, outputs.flat(table))
            self._add_file("kept", file)

    def keep_vectors(self, name: str, vectors: KeyedVectors) -> None:
        """Save `vectors` whole, as vectors/`name`.w2s.

        Example:
            run.keep_vectors("mine", models["BOW5"])
        """
        if self.out:
            file = f"vectors/{_file_name(name)}.w2s"
            save_vectors(vectors, self.out / file)
            self._add_file("vectors", file)

    def keep_encoder(self, encoder: Any) -> None:
        """Save an `encoder`, which is anything with a method `save`, in the folder encoder/.

        Example:
            run.keep_encoder(w2s.Composer(w2s.load_vectors("wiki")))
        """
        if self.out:
            encoder.save(self.out / "encoder")

    def keep(self, name: str, model: Any) -> None:
        """Save anything with a method `save` in a folder."""
        if self.out:
            model.save(self.out / name)

    def keep_file(self, name: str, write: Callable[[Path], Any]) -> None:
        """Have `write` make a file."""
        if self.out:
            write(self.out / name)

    def answer(self, *paragraphs: str) -> None:
        """Show the `paragraphs` of the chapter's conclusion, which also heads its part of the report.

        Example:
            run.answer(f"The corpus has {corpus.words:,} words.")
        """
        self._record["answer"] = [paragraph for paragraph in paragraphs if paragraph]
        display(HTML(text_html(self._record["answer"])))
        self._save()

    def stop(self, *paragraphs: str) -> NoReturn:
        """End the chapter here, with these `paragraphs` as its answer. papermill counts that as success.

        Example:
            run.stop("There is nothing to score.")
        """
        self.answer(*paragraphs)
        warnings.filterwarnings("ignore", "To exit: use")
        raise SystemExit

    def note(self, message: str) -> None:
        """Show a warning, which the report repeats at its top."""
        is_new = message not in self._record["notes"]
        if is_new or is_interactive():
            display(HTML(note_html(message)))
        if is_new:
            self._record["notes"].append(message)
            self._save()

    def describe_text(self, name: str, words: int) -> None:
        """Keep the name and size of the corpus, for the opening of the report."""
        self._record["text"] = {"name": name, "words": words}

    def at_hand(self, names: Iterable[str], load: Callable[[str], Any]) -> dict[str, Any]:
        """What `load` gives for each name. Those that cannot be had are left out, and mentioned once."""
        found = {}
        missing = {}
        for name in names:
            try:
                found[name] = load(name)
            except MissingDataError as error:
                missing[name] = str(error)
        self._mention(missing)
        return found

    @contextmanager
    def optional(self, name: str) -> Iterator[None]:
        """Pass over the rest of a block if something that it needs cannot be had, and say that `name` is left out.

        Example:
            with run.optional("MSRP"):
                msrp = w2s.load_benchmark("msrp")
        """
        try:
            yield
        except MissingDataError as error:
            self._mention({name: str(error)})

    def _mention(self, missing: dict[str, str]) -> None:
        new = {name: why for name, why in missing.items() if name not in self._record["missing"]}
        if new:
            left_out, reason = missing_note(new)
            display(HTML(f"<details><summary>{html.escape(left_out)}</summary>{text_html([reason])}</details>"))
            self._record["missing"] |= new

    def _add_part(self, **part: Any) -> None:
        others = [other for other in self._record["parts"] if other["files"] != part["files"]]
        self._record["parts"] = [*others, part]
        self._save()

    def _add_file(self, kind: str, file: str) -> None:
        self._record[kind] = sorted({*self._record.get(kind, ()), file})
        self._save()

    def _save(self) -> None:
        if self.out:
            path = outputs.record_path(self.out, self._record["chapter"])
            outputs.write_text(path, json.dumps(self._record, ensure_ascii=False, default=str))


def _file_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name)


def missing_note(missing: Mapping[str, str]) -> tuple[str, str]:
    """What is left out, and why."""
    left_out = f"Left out, because they could not be had: {', '.join(missing)}."
    return left_out, f"For instance: {next(iter(missing.values()))}"

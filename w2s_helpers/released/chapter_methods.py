"""Methods and parameters that chapters 5 and 7 had before some of their sections became appendices."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..machine import cache
from ..machine.errors import choose
from ..machine.paths import APPENDICES

RUN_ANYWAY = "W2S_NOTEBOOKS"  # those of a `w2s run`, set for its kernels
_MOVED = {
    "05_word_similarity": {
        "replication": {"replicas", "seeds", "second_recipe", "second_models", "parallel_files"},
        "lecture": {"dimensions", "side_words"},
    },
    "07_paraphrase": {"replication": {"second_recipe", "second_models"}},
}


def appendices_after(chapter: str, given: Mapping[str, Any]) -> list[Path]:
    """Those that hold what a chapter once did with these parameters."""
    asked = {name for name, value in given.items() if value not in (None, "None")}
    moved = _MOVED.get(chapter, {})
    return [APPENDICES / f"{name}.ipynb" for name in moved if given.get("preset") == "thesis" or asked & moved[name]]


class ReleasedMethods:
    def train_again(self: Any, corpus: Any, models: Mapping[str, Any]) -> dict[str, Any]:
        """`train` in the second recipe: the models that `second_models` names, or else all of them."""
        chosen = {name: choose("model", name, models) for name in self.second_models}
        return self.train(corpus, chosen or models, recipe=self.second_recipe)

    def side_corpus(self: Any) -> Any:
        """The sample for side experiments: `side_words`, or else a tenth of the corpus but no less than 1.5 million."""
        return self.load_corpus(self.side_words or max(1_500_000, round(self.load_corpus().words // 10, -5)))

    def appendices_if_asked(self: Any) -> None:
        """Run an appendix, and show its tables, if this chapter was given one of the parameters that moved there."""
        for appendix in appendices_after(self.name, self.given):
            if appendix.name not in os.environ.get(RUN_ANYWAY, "").split("/"):
                given = {name: getattr(self, name) for name, value in self.given.items() if value is not None}
                with tempfile.TemporaryDirectory() as scratch:
                    _show(appendix, given, self._recorder.out or Path(scratch))


def _show(appendix: Path, given: Mapping[str, Any], out: Path) -> None:
    import logging

    import papermill
    from IPython.display import HTML, display

    from ..machine.display import text_html

    logging.getLogger("papermill").setLevel(logging.ERROR)
    papermill.execute_notebook(str(appendix), None, {**given, "out": str(out)}, progress_bar=False)
    for part in cache.read_json(out / "records" / f"{appendix.stem}.json")["parts"]:
        if "html" in part:
            display(HTML(text_html([part["caption"]]) + part["html"]))

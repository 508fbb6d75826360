"""Methods and parameters that chapters 5 and 7 had before the audit of the thesis became an appendix."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import choose
from ..paths import APPENDICES

REPLICATION = APPENDICES / "replication.ipynb"
RUNS_ANYWAY = "W2S_REPLICATION_FOLLOWS"  # set by `w2s run` for its kernels
_MOVED = {"replicas", "seeds", "second_recipe", "second_models"}


def asks_for_replication(given: Mapping[str, Any]) -> bool:
    return given.get("preset") == "thesis" or any(given.get(name) not in (None, "None") for name in _MOVED)


class ReleasedMethods:
    def train_again(self: Any, corpus: Any, models: Mapping[str, Any]) -> dict[str, Any]:
        """`train` in the second recipe: the models that `second_models` names, or else all of them."""
        chosen = {name: choose("model", name, models) for name in self.second_models}
        return self.train(corpus, chosen or models, recipe=self.second_recipe)

    def side_corpus(self: Any) -> Any:
        """The sample for side experiments: `side_words`, or else a tenth of the corpus but no less than 1.5 million."""
        return self.load_corpus(self.side_words or max(1_500_000, round(self.load_corpus().words // 10, -5)))

    def replicate_if_asked(self: Any) -> None:
        """Run the appendix, and show its tables, if this chapter was given one of the parameters that moved there."""
        import papermill
        from IPython.display import HTML, display

        from .. import cache
        from ..display import text_html

        if not asks_for_replication(self.given) or os.environ.get(RUNS_ANYWAY):
            return
        takes = papermill.inspect_notebook(str(REPLICATION))
        values = {
            name: getattr(self, name) for name, value in self.given.items() if name in takes and value is not None
        }
        with tempfile.TemporaryDirectory() as scratch:
            out = self._out or Path(scratch)
            papermill.execute_notebook(str(REPLICATION), None, values | {"out": str(out)}, progress_bar=False)
            for part in cache.read_json(out / "records" / "replication.json")["parts"]:
                if "html" in part:
                    display(HTML(text_html([part["caption"]]) + part["html"]))

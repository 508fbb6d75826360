"""Run the notebooks in place with their default parameters, which is how they are committed.

Arguments such as `05 extending` choose some of them. A notebook that shows the published study is left to
`make figures`.
"""

import os
import sys

import nbclient
import nbformat

from w2s_helpers.machine.paths import APPENDICES, NOTEBOOKS

NOTE = "These rows belong to the benchmark's authors, so they are not saved here. Run the notebook to see them."

os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"  # or a download's bars are saved among the outputs
for path in sorted([*NOTEBOOKS.glob("*.ipynb"), *APPENDICES.glob("*.ipynb")]):
    if sys.argv[1:] and not path.stem.startswith(tuple(sys.argv[1:])):
        continue
    notebook = nbformat.read(path, as_version=4)
    if any("published" in cell.metadata.get("tags", []) for cell in notebook.cells):
        print(f"{path.name} keeps the outputs of the published study")
        continue
    nbclient.execute(notebook, record_timing=False, store_widget_state=False, coalesce_streams=True)
    for cell in notebook.cells:
        if "quotes-data" in cell.metadata.get("tags", []):
            cell.outputs = [nbformat.v4.new_output("display_data", {"text/plain": NOTE})]
    nbformat.write(notebook, path)
    print(path.name)

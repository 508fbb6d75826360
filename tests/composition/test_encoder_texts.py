"""What the teachers of the built-in encoder may read."""

import runpy
from pathlib import Path

import pandas as pd

TOOL = Path(__file__).parents[2] / "tools" / "encoder_texts.py"


def test_a_tested_sentence_is_known_whatever_its_marks_case_and_punctuation():
    tool = runpy.run_path(str(TOOL))
    items = pd.DataFrame({"first": ["She <b>drew</b> the curtains ."], "second": ["It rains. <b> Drains </b> fill."]})
    held_out = tool["gists"](items.assign(word="draw", gold=1.0))
    for text in ["she drew the curtains", "It rains; drains fill!"]:
        assert tool["gist"](text) in held_out
    assert tool["gist"]("She drew the blinds.") not in held_out

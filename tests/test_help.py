"""`help` on a public call names each of its arguments and shows an example, and the examples give what they say."""

import doctest
import inspect
import re

import numpy as np
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.released.chapter_methods import ReleasedMethods
from w2s_helpers.workbook.chapter import Chapter


def public_calls():
    found = {}
    for name in w2s.__all__:
        thing = getattr(w2s, name)
        if inspect.ismodule(thing):
            found |= {f"{name}.{inner}": getattr(thing, inner) for inner in thing.__all__}
        else:
            found[name] = thing
    methods = [name for name in dir(Chapter) if not name.startswith("_") and not hasattr(ReleasedMethods, name)]
    found |= {f"run.{name}": getattr(Chapter, name) for name in methods}
    return {
        name: call
        for name, call in found.items()
        if callable(call) and not (inspect.isclass(call) and issubclass(call, Exception))
    }


CALLS = public_calls()


@pytest.mark.parametrize("name", CALLS)
def test_help_names_each_argument_and_shows_an_example(name):
    text = inspect.getdoc(CALLS[name]) or ""
    arguments = [argument for argument in inspect.signature(CALLS[name]).parameters if argument != "self"]
    assert [argument for argument in arguments if not re.search(rf"`{argument}[`=]|\b{argument}(, \w+)*:", text)] == []
    assert re.search(r">>> |Example:|\n\n *(\w+ = )?w2s\.", text), "There is no example."


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::w2s_helpers.machine.errors.InputWarning")
@pytest.mark.parametrize("name", [name for name, call in CALLS.items() if ">>> " in (call.__doc__ or "")])
def test_an_example_gives_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"w2s": w2s, "np": np, "pd": pd} | {public: getattr(w2s, public) for public in w2s.__all__}
    example = doctest.DocTestParser().get_doctest(CALLS[name].__doc__, names, name, None, None)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example).failed == 0

"""Every public call has help, and the examples in it give what they show."""

import doctest
import inspect

import numpy as np
import pandas as pd
import pytest

import w2s_helpers as w2s


def public_calls():
    found = {}
    for name in w2s.__all__:
        thing = getattr(w2s, name)
        if inspect.ismodule(thing):
            found |= {f"{name}.{inner}": getattr(thing, inner) for inner in thing.__all__}
        else:
            found[name] = thing
    return {name: call for name, call in found.items() if callable(call)}


CALLS = public_calls()


def test_every_public_call_has_help():
    assert [name for name, call in CALLS.items() if not call.__doc__] == []


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::w2s_helpers.machine.errors.InputWarning")
@pytest.mark.parametrize("name", [name for name, call in CALLS.items() if ">>> " in (call.__doc__ or "")])
def test_an_example_gives_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"w2s": w2s, "np": np, "pd": pd} | {public: getattr(w2s, public) for public in w2s.__all__}
    example = doctest.DocTestParser().get_doctest(CALLS[name].__doc__, names, name, None, None)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example).failed == 0

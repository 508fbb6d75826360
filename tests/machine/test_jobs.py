import os
import time
from types import SimpleNamespace

import psutil
import pytest
from numba.core import caching

import w2s_helpers as w2s
from w2s_helpers.machine import jobs


@pytest.mark.parametrize("workers", ["1", "2"])
def test_results_come_in_the_order_of_the_jobs(monkeypatch, workers):
    monkeypatch.setenv("W2S_WORKERS", workers)
    pauses = [0.3, 0, 0.1, 0]
    assert jobs.run(lambda pause: time.sleep(pause) or pause, pauses, "Waiting") == pauses
    assert jobs.run(abs, (-number for number in range(50)), "Counting") == list(range(50))
    assert not jobs.progress("Afterwards").disable


def test_a_worker_gets_the_callers_cache_as_it_is_now(empty_cache):
    assert jobs.run(lambda _: os.environ["W2S_CACHE"], [1, 2], "Asking") == [str(empty_cache)] * 2


def test_an_error_in_a_job_or_late_in_the_stream_reaches_the_caller():
    def stream():
        yield from range(20)
        raise w2s.InputError("a bad line")

    with pytest.raises(w2s.InputError, match="a bad line"):
        jobs.run(abs, stream(), "Reading")
    with pytest.raises(ZeroDivisionError):
        jobs.run(lambda number: 1 / number, [1, 0, 2], "Dividing")


def test_a_notebooks_bar_is_no_widget_and_is_left_empty(monkeypatch):
    shown = []

    class Place:
        update = staticmethod(shown.append)

    monkeypatch.setattr(jobs, "is_interactive", lambda: True)
    monkeypatch.setattr("IPython.display.display", lambda page, display_id: shown.append(page) or Place)
    assert list(jobs.progress("<b>", range(3), delay=0)) == [0, 1, 2]
    assert shown[0].data.startswith("&lt;b&gt; <progress") and shown[-1].data == ""


def test_work_that_cannot_fit_is_refused():
    with pytest.raises(w2s.InputError, match=r"The table would need about 4,000,000\.0 GB"):
        jobs.require_memory(1e15, "The table")


def test_code_is_compiled_where_numba_can_store_nothing(monkeypatch):
    monkeypatch.setattr(caching.CacheImpl, "_locator_classes", [])
    assert jobs.compiled(lambda number: number + 1)(1) == 2


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_AS"), reason="this system has no such cap")
def test_a_batch_jobs_cap_counts_less_what_is_in_use(monkeypatch):
    monkeypatch.setattr(psutil.Process, "rlimit", lambda *_: (300, 300))
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: SimpleNamespace(vms=200, data=100))
    assert jobs.room() == 100

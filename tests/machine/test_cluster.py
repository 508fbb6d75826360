import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from distributed import Client

import w2s_helpers as w2s
from w2s_helpers.corpora import shard
from w2s_helpers.machine import jobs


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def cluster(tmp_path):
    def dask(*arguments):
        options = [
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            file,
        ]
        return subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *options], cwd=tmp_path, stderr=subprocess.DEVNULL
        )

    file = tmp_path / "scheduler.json"
    processes = [dask("scheduler", "--port", "0"), *(dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2))]
    try:
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        with Client(address := json.loads(file.read_text())["address"], set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(cluster, tmp_path, monkeypatch):
    address, workers = cluster
    monkeypatch.setattr(shard, "SHARD_CHARACTERS", 2000)
    texts = np.random.default_rng(0).choice(list("abcdefghij"), (300, 8)).tolist()
    designs = {
        "window": w2s.Model(w2s.Window(2), "count"),
        "own": w2s.Model(lambda words: zip(words, words[::-1], strict=True), "count"),
        "weighted": w2s.Model(w2s.Window(2), "count", weighting=lambda counts: counts.sqrt()),
    }

    def train(folder):
        monkeypatch.setenv("W2S_CACHE", str(tmp_path / folder))
        return {name: model.vectors.tobytes() for name, model in w2s.train_all(texts, designs, vector_size=4).items()}

    def held_up(job):
        """The first worker stays in its job until it is killed."""
        if os.getpid() == doomed:
            (tmp_path / "busy").touch()
            time.sleep(600)
        return os.getpid(), job.sum()

    monkeypatch.setenv("W2S_WORKERS", "1")
    local = train("local")
    monkeypatch.setenv("W2S_SCHEDULER", address)
    assert train("remote") == local

    doomed, survivor = (worker.pid for worker in workers)
    with ThreadPoolExecutor(1) as thread:
        results = thread.submit(jobs.run, held_up, [np.full(1000, number) for number in range(20)], "Adding")
        wait_for(lambda: results.done() or (tmp_path / "busy").exists())
        workers[0].kill()
        assert results.result(timeout=120) == [(survivor, 1000 * number) for number in range(20)]
    assert (tmp_path / "busy").exists()


def test_a_scheduler_that_is_no_address_is_named(monkeypatch):
    monkeypatch.setenv("W2S_SCHEDULER", "nonsense://127.0.0.1")
    with pytest.raises(w2s.InputError, match="No Dask scheduler answers at nonsense"):
        jobs.run(abs, [1], "Asking")

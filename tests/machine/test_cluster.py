import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client

import w2s_helpers as w2s
from w2s_helpers.corpora import shard
from w2s_helpers.machine import cache, jobs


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
def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(cluster, brown, tmp_path, monkeypatch):
    address, workers = cluster
    monkeypatch.setattr(shard, "SHARD_CHARACTERS", 20_000)
    texts = [" ".join(words) for words in brown.sample(12_000).sentences()]

    designs = {
        "deps": w2s.Dependency(),
        "bow": w2s.Window(2),
        "own": lambda words: zip(words, words[::-1], strict=True),
    }
    designs["weighted"] = w2s.Model(w2s.Window(2), "count", weighting=lambda counts: counts.sqrt())

    def train(folder):
        monkeypatch.setenv("W2S_CACHE", str(tmp_path / folder))
        models = w2s.train_all(texts, designs, vector_size=16, min_count=3)
        return {name: model.vectors.tobytes() for name, model in models.items()}

    local = train("local")
    monkeypatch.setenv("W2S_SCHEDULER", address)
    assert set(jobs.run(lambda _: os.getpid(), range(20), "Asking")) <= {worker.pid for worker in workers}
    with ThreadPoolExecutor(1) as thread:
        remote = thread.submit(train, "shared")
        wait_for(lambda: remote.done() or len(list(tmp_path.glob("shared/parses/*.partial"))) == 2)
        assert not remote.done(), remote.result()
        workers[0].kill()  # both are in the middle of a shard
        assert remote.result(timeout=300) == local
    assert set(cache.contents()["kind"]) == {"corpora", "parses", "recordings", "vectors"}

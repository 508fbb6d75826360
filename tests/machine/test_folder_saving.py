import itertools
import json
import multiprocessing
import os
import shutil
import sys

import pytest

from w2s_helpers.machine import saving
from w2s_helpers.machine.errors import InputError

OLD = "composer.json", {"vectors.w2s": "old", "learned.npz": "old", "deep/er/file": "old"}
NEW = "index.json", {"vectors.w2s": "new", "rows.npy": "new", "encoder/network.npz": "new"}
USERS = {"notes.txt": "mine", "deep/notes.txt": "mine"}
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def save(folder, about, files):
    with saving.writing(folder, about) as draft:
        fill(draft, files | {about: '{"format": 1}'})


def load(folder):
    with saving.reading(folder) as whole:
        (about,) = (path.name for path in whole.glob("*.json"))
        return about, {name: (whole / name).read_text() for name in json.loads((whole / about).read_text())["files"]}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".w2s-lock")
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files if path.suffix != ".json"}


def save_and_die(folder, step):
    steps = itertools.count()

    def die(event, _):
        if (event == "open" or event.startswith(("os.", "shutil."))) and next(steps) == step:
            os._exit(9)

    sys.addaudithook(die)
    save(folder, *NEW)
    os._exit(0)


def refuse(*_, **__):
    raise PermissionError


@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.slow
def test_a_kill_at_any_file_operation_leaves_one_whole_model(tmp_path, monkeypatch):
    found = []
    for step in itertools.count():
        folder = tmp_path / str(step)
        save(folder, *OLD)
        fill(folder, USERS)
        process = multiprocessing.get_context("fork").Process(target=save_and_die, args=(folder, step))
        process.start()
        process.join()
        copy = shutil.copytree(folder, tmp_path / f"copy-{step}")
        with monkeypatch.context() as read_only:
            read_only.setattr(saving, "FileLock", refuse)
            found.append(load(folder))
        assert load(copy) == found[-1]
        save(folder, *OLD)
        assert contents(folder) == OLD[1] | USERS
        if process.exitcode == 0:
            break
    assert step > 30
    assert [model for model, _ in itertools.groupby(found)] == [OLD, NEW]


def save_and_load(folder, model):
    for _ in range(15):
        save(folder, *model)
        assert load(folder) in (OLD, NEW)


@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_two_processes_save_and_load_in_one_folder(tmp_path):
    fork = multiprocessing.get_context("fork")
    processes = [fork.Process(target=save_and_load, args=(tmp_path / "model", model)) for model in (OLD, NEW)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0, 0]
    assert contents(tmp_path / "model") in (OLD[1], NEW[1])


def test_a_model_that_does_not_list_its_files_is_replaced_without_hard_links(tmp_path, monkeypatch):
    fill(tmp_path, {"composer.json": '{"format": 1}', "vectors.w2s": "", f"pipeline-{'a' * 32}/vocab/x": ""} | USERS)
    monkeypatch.setattr(os, "link", refuse)
    save(tmp_path, *NEW)
    assert contents(tmp_path) == NEW[1] | USERS
    assert not list(tmp_path.glob("pipeline-*"))


@pytest.mark.parametrize("name", ["rows.npy", "index.json", "encoder"])
def test_a_file_of_the_users_is_never_replaced(tmp_path, name):
    save(tmp_path, *OLD)
    fill(tmp_path, {name: '{"files": ["mine"]}'})
    with pytest.raises(InputError, match="something else"):
        save(tmp_path, *NEW)
    assert (tmp_path / name).read_text() == '{"files": ["mine"]}'
    (tmp_path / name).unlink()
    assert load(tmp_path) == OLD


def test_a_list_of_files_reaches_nothing_outside_the_folder(tmp_path):
    fill(tmp_path, {"mine": "mine", "model/index.json": '{"format": 1, "files": ["../mine"]}'})
    save(tmp_path / "model", *OLD)
    assert (tmp_path / "mine").exists()


def test_a_save_that_fails_changes_nothing(tmp_path):
    save(tmp_path, *OLD)
    with pytest.raises(KeyboardInterrupt), saving.writing(tmp_path, NEW[0]) as draft:
        fill(draft, NEW[1])
        assert load(tmp_path) == OLD  # as when a model is copied over itself
        raise KeyboardInterrupt
    assert contents(tmp_path) == OLD[1]

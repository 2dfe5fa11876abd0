"""Compiled programs on disk: what is kept, and that a bad folder or file costs only time."""

import json
import os
import pickle

import jax
import numpy as np
import pytest

import talweg
from support import command
from talweg.core import program_files
from talweg.core.program_files import program_path, stored
from talweg.optimizers import OPTIMIZERS
from talweg.problems.network.plan import plan_of
from talweg.problems.surface.catalogue import ADDED, named_surface
from talweg.problems.surface.grid import height_program
from talweg.problems.surface.inputs import PathConfig, loss_of
from talweg.problems.surface.paths import chunk_program

LOSS = np.arange(9.0).reshape(3, 3)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TALWEG_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("JAX_ENABLE_COMPILATION_CACHE", "false")
    return tmp_path / "programs"


def path_of(scene):
    scene = talweg.load(scene)
    return program_path(chunk_program, PathConfig.of(loss_of(scene), scene.runs[0]))


def test_a_second_process_compiles_nothing_and_gives_the_same_numbers(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("JAX_LOG_COMPILES", "1")
    # Newton's step calls LAPACK.
    given = {"network": {"dataset": "moons", "hidden": [2]}, "steps": 3, "runs": ["newton"]}
    (scene := tmp_path / "scene.json").write_text(json.dumps(given))
    first, second = (command("run", scene) for _ in range(2))
    assert "Compiling jit(chunk" in first.stderr
    assert ("Compiling jit(chunk" in second.stderr, second.stdout) == (False, first.stdout)
    assert {file.stat().st_mode & 0o777 for file in folder.iterdir()} == {0o600}
    assert folder.stat().st_mode & 0o777 == 0o700


def test_what_is_compiled_in_tells_programs_apart_and_data_does_not(folder, monkeypatch):
    runs = [*({"optimizer": name} for name in ("adam", "nadam", "lbfgs")), {"optimizer": "lbfgs", "memory": 3}]
    paths = [path_of({"surface": name, "runs": [run]}) for name in ("booth", "matyas") for run in runs]
    assert len({*paths} - {None}) == len(paths)
    assert path_of({"surface": "booth", "runs": [{"optimizer": "adam", "lr": 3}]}) == paths[0]
    assert path_of({"surface": {"formula": "x^2 + y"}}) == path_of({"surface": {"formula": "a sin(x y)"}})
    assert all(program_path(chunk_program, optimizer) for optimizer in OPTIMIZERS.values())
    monkeypatch.setenv("TALWEG_PLAIN_XLA", "1")
    assert path_of({"surface": "booth", "runs": ["adam"]}) != paths[0]


def test_what_a_program_is_built_from_reaches_a_compiler_whole(folder):
    scene = talweg.load({"network": {}, "runs": ["adam", "lbfgs"]})
    keys = [
        *OPTIMIZERS.values(),
        *(plan_of(scene, run).config for run in scene.runs),
        named_surface("hinge").loss_function,
    ]
    for key in keys:
        assert program_path(np.ones, pickle.loads(pickle.dumps(key))) == program_path(np.ones, key) is not None


def test_the_users_own_code_is_never_kept(folder):
    talweg.add_surface("mine", lambda x, y: x * y)
    try:
        assert program_path(chunk_program, named_surface("mine").loss_function) is None
    finally:
        del ADDED["mine"]
    assert program_path(lambda: 1) is None


@pytest.mark.parametrize(
    "spoil",
    [
        lambda file, other: file.write_bytes(file.read_bytes()[:-100]),
        lambda file, other: file.write_bytes(b""),
        lambda file, other: file.write_bytes(other.read_bytes()),
    ],
    ids=["cut", "empty", "another's"],
)
def test_a_damaged_file_is_compiled_again(folder, spoil):
    stored(np.ones, 2), stored(np.ones, 3)
    spoil(program_path(np.ones, 2), program_path(np.ones, 3))
    assert stored(np.ones, 2).tolist() == [1, 1]
    assert program_files._read(program_path(np.ones, 2)).tolist() == [1, 1]


def test_a_program_keeps_its_precision_through_the_file(folder):
    built, loaded = (stored(height_program, 3) for _ in range(2))
    np.testing.assert_array_equal(loaded(LOSS), built(LOSS))
    assert not jax.config.jax_enable_x64


def test_a_folder_that_others_can_write_to_or_that_cannot_be_made_is_not_used(folder, monkeypatch):
    stored(np.ones, 2)
    file = program_path(np.ones, 2)
    file.chmod(0o666)
    with pytest.raises(PermissionError):
        program_files._read(file)
    folder.chmod(0o777)
    assert program_path(np.ones, 2) is None
    monkeypatch.setenv("TALWEG_CACHE_DIR", str(file))
    assert stored(np.ones, 2).tolist() == [1, 1]


def test_the_least_recently_used_go_when_the_folder_is_full(folder, monkeypatch):
    for age, size in enumerate((1000, 1001)):
        stored(np.ones, size)
        os.utime(program_path(np.ones, size), (age, age))
    monkeypatch.setattr(program_files, "MAX_BYTES", 2.5 * program_path(np.ones, 1000).stat().st_size)
    stored(np.ones, 1000), stored(np.ones, 1002)
    assert [program_path(np.ones, size).exists() for size in (1000, 1001, 1002)] == [True, False, True]

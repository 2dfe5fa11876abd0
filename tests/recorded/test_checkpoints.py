"""The forms that checkpoints come in, the recorder that makes them, and JAX's pytrees."""

import copy
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from safetensors.torch import save_model
from torch import nn

import talweg
from own_models import trained

pytestmark = pytest.mark.usefixtures("one_thread")


def test_files_and_wrappers_give_the_same_landscape(tmp_path, caplog):
    model, loss, runs = trained("transformer", 32)
    steps, states = [0, 2, 10], list(runs["SGD"].values())[:3]
    expected = talweg.landscape(model, loss, states, 2)
    for step, state in zip(steps, states, strict=True):
        torch.save({"epoch": step, "model": state, "ema": states[0]}, tmp_path / f"epoch_{step}.pt")
        (loaded := copy.deepcopy(model)).load_state_dict(state)
        # It keeps only one name of tied weights.
        save_model(loaded, tmp_path / f"{step:02}.tensors")
    (tmp_path / "safe").mkdir()
    safe = [file.rename(tmp_path / f"safe/{file.stem}.safetensors") for file in sorted(tmp_path.glob("*.tensors"))]

    def renamed(prefix):
        return [{prefix + name: value for name, value in state.items()} for state in states]

    lightning = [{"state_dict": state, "optimizer_states": [{0: torch.ones(3)}]} for state in renamed("model.")]
    for given in (safe, renamed("module."), renamed("_orig_mod."), lightning, iter(states), tmp_path):
        found = talweg.landscape(model, loss, given, 2)
        np.testing.assert_allclose(found.loss, expected.loss, rtol=1e-6)
    assert (found.runs[0].step.tolist(), found.scene.recorded.unit, caplog.text) == (steps, "epoch", "")
    talweg.landscape(model, loss, sorted(tmp_path.glob("*.pt")), 2)
    assert "puts 10 before 2" in caplog.text

    # Tied weights count once and stay tied, and a wrapped model gets its own names back.
    assert expected.scene.recorded.parameters == sum(one.numel() for one in model.parameters())
    weights = talweg.landscape(parallel := nn.DataParallel(model), loss, states, 2, plane="random").weights_at(1, 1)
    assert weights["module.head.weight"] is weights["module.embedding.weight"]
    assert weights.keys() == parallel.state_dict().keys()


class Touching:
    """Unpickling it makes a file."""

    def __init__(self, file):
        self.file = file

    def __reduce__(self):
        return open, (str(self.file), "w")


def test_a_checkpoint_that_does_not_fit_is_named_and_no_file_runs_code(tmp_path):
    model, loss, runs = trained("2-16-16-2")
    state = runs["SGD"][0]
    torch.save({"model": state, "more": Touching(tmp_path / "ran")}, tmp_path / "code.pt")
    torch.save(state, tmp_path / "whole.pt")
    (tmp_path / "cut.pt").write_bytes((tmp_path / "whole.pt").read_bytes()[:500])
    for given, remedy in [
        (tmp_path / "code.pt", "code.pt is refused"),
        (tmp_path / "cut.pt", "cut.pt cannot be read"),
        ({name: value for name, value in state.items() if name != "2.bias"}, r"\[1\]: it lacks the model's '2.bias'"),
        (state | {"6.weight": torch.ones(2, 2)}, "it has '6.weight', which the model lacks"),
        (state | {"0.bias": torch.ones(3)}, r"'0.bias' has shape \(3,\) here, and \(16,\) in the model"),
        ({"teacher": state, "student": state}, "under each of"),
    ]:
        with pytest.raises(ValueError, match=remedy):
            talweg.landscape(model, loss, [state, given])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("on_disk", [False, True])
def test_the_recorder_keeps_a_bounded_number_of_copies(on_disk, tmp_path):
    model = nn.Linear(2, 1, bias=False)
    model.weight.data.zero_()
    recorder = talweg.Recorder(model, most=10, folder=tmp_path if on_disk else None)
    for step in range(1, 1001):
        model.weight.data[0] = torch.tensor([step, step**0.5])
        recorder.record()
        assert len(recorder) == min(step + 1, 10)
    steps, gaps = list(recorder), np.diff(list(recorder))
    assert (steps[0], steps[-1], len(list(tmp_path.iterdir()))) == (0, 1000, 9 * on_disk)
    assert 0 < gaps[0] < 50 < gaps.max() < 350
    # The model goes on to other things.
    model.weight.data.zero_()
    if on_disk:
        recorder.save()
        with pytest.raises(ValueError, match="another run's checkpoints"):
            talweg.Recorder(model, folder=tmp_path)
    (run,) = talweg.landscape(model, lambda model: model.weight[0, 0], tmp_path if on_disk else recorder, 2).runs
    assert run.loss.tolist() == run.step.tolist() == steps


def test_a_pytree(tmp_path):
    x = np.random.default_rng(0).normal(size=(40, 3)).astype(np.float32)

    def loss(tree):
        ((kernel, bias),) = tree["layers"]
        return jnp.mean((tree["activation"](x - tree["batch_stats"]["mean"]) @ kernel + bias - x[:, :2]) ** 2)

    def tree_of(layers):
        return {"layers": layers, "activation": jnp.abs, "batch_stats": {"mean": jnp.zeros(3)}}

    layers = [(jnp.arange(6.0).reshape(3, 2), jnp.zeros(2))]
    held, saved = talweg.Recorder(tree_of(layers), 6), talweg.Recorder(tree_of(layers), 6, tmp_path)
    slope = jax.jit(jax.grad(lambda layers: loss(tree_of(layers))))
    for _ in range(20):
        layers = jax.tree.map(lambda value, along: value - 0.1 * along, layers, slope(layers))
        held.record(tree_of(layers)), saved.record(tree_of(layers))
    found = talweg.landscape(tree_of(layers), loss, {"held": held, "saved": saved}, 5, sharpness=1)
    assert loss(found.weights_at(found.x[4], found.y[1])) == pytest.approx(found.loss[1, 4], rel=1e-5)
    for run in found.runs:
        np.testing.assert_allclose(run.loss, [loss(tree) for tree in held.values()], rtol=1e-5)
    inputs = np.column_stack([np.abs(x), np.ones(40)])
    assert found.sharpness[0][-1] == pytest.approx(np.linalg.eigvalsh(inputs.T @ inputs / 40)[-1], rel=1e-3)
    # A kernel's filters are its columns, and a loss that cannot be compiled is called as it is.
    moved = talweg.landscape(tree_of(layers), lambda tree: float(loss(tree)), held, 2, plane="random").weights_at(1, 0)
    lengths = (np.linalg.norm(one, axis=0) for one in (moved["layers"][0][0] - layers[0][0], layers[0][0]))
    np.testing.assert_allclose(*lengths, rtol=1e-5)
    assert not moved["batch_stats"]["mean"].any()


def test_a_pytree_needs_no_pytorch():
    code = (
        "import sys, numpy as np, talweg; found = talweg.landscape(np.ones(3), lambda w: w @ w, np.eye(3) * 2, 2);"
        "assert found.runs[0].loss.tolist() == [4, 4, 4] and 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)

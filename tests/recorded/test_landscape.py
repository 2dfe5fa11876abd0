"""`talweg.landscape` on PyTorch models, against PyTorch itself."""

import copy
import json
import random
from itertools import count

import numpy as np
import pytest
import torch
from sklearn.decomposition import PCA
from torch import nn
from torch.nn.functional import cross_entropy, mse_loss
from torch.nn.utils import parameters_to_vector

import talweg
from own_models import colour_error, loss_of, trained
from talweg.problems.recorded import checkpoints

pytestmark = pytest.mark.usefixtures("one_thread")


def flat(model, state):
    (loaded := copy.deepcopy(model)).load_state_dict(state)
    return parameters_to_vector(loaded.parameters()).detach().double().numpy()


@pytest.mark.parametrize("name", ["cnn", "transformer"])
def test_every_loss_is_the_models_own_at_the_weights_that_are_given(name):
    model, loss, runs = trained(name, 32)
    found = talweg.landscape(model, loss, runs, 7)
    assert (found.loss.shape, found.interpolated.any()) == ((7, 7), False)
    for row, column in [(0, 6), (2, 1), (6, 3)]:
        weights = found.weights_at(found.x[column], found.y[row])
        assert loss_of(model, loss, weights) == pytest.approx(found.loss[row, column], rel=1e-4)
    for run, (label, recorder) in zip(found.runs, runs.items(), strict=True):
        assert (run.label, run.step.tolist()) == (label, list(recorder))
        np.testing.assert_allclose(run.loss, [loss_of(model, loss, state) for state in recorder.values()], rtol=1e-4)
        assert run.plane_loss[3] == pytest.approx(loss_of(model, loss, found.weights_at(*run.path[3])), rel=1e-4)
    assert ("Batch norm uses the batch’s statistics" in found.note) == (name == "cnn")
    assert [np.isfinite(own).sum() for own in found.sharpness] == [8, 8]


@pytest.mark.parametrize("held", [2**30, 4000], ids=["in memory", "read in blocks"])
def test_the_plane_is_scikit_learns(held, monkeypatch):
    monkeypatch.setattr(checkpoints, "HELD_BYTES", 3 * held // 2)
    model, loss, runs = trained("2-16-16-2")
    weights = np.array([flat(model, state) for run in runs.values() for state in run.values()])
    found, pca = talweg.landscape(model, loss, runs, 3), PCA(2, svd_solver="full").fit(weights)
    np.testing.assert_allclose(found.explained, pca.explained_variance_ratio_, rtol=1e-4)
    path, expected = np.vstack([run.path for run in found.runs]), pca.transform(weights)
    # The start is at the lower left.
    np.testing.assert_allclose(path, expected * -np.sign(expected[0]), atol=1e-4)
    ends = [flat(model, run[max(run)]) for run in runs.values()]
    between = copy.deepcopy(model)
    torch.nn.utils.vector_to_parameters(torch.tensor(0.75 * ends[0] + 0.25 * ends[1]).float(), between.parameters())
    assert np.interp(0.25, found.line_position, found.lines[0, 1]) == pytest.approx(loss(between).item(), rel=1e-4)


def test_random_directions_are_normalised_for_each_filter_and_leave_the_rest_alone():
    model, loss, runs = trained("cnn", 32)
    found, end = talweg.landscape(model, loss, runs, 5, plane="random"), runs["SGD"][60]
    assert found.runs[0].plane_loss[-1] == pytest.approx(found.runs[0].loss[-1], rel=1e-5)
    assert "statistics of SGD’s last checkpoint" in found.note
    across, up = found.weights_at(1, 0), found.weights_at(0, 1)
    for name, value in end.items():
        if value.ndim < 2:
            assert torch.equal(across[name], value)
            continue
        first, second = ((moved[name] - value).flatten(1) for moved in (across, up))
        for direction in (first, second):
            torch.testing.assert_close(direction.norm(dim=1), value.flatten(1).norm(dim=1), rtol=1e-4, atol=0)
        assert (first * second).sum().abs() < 1e-4


def test_sharpness_is_the_hessians_top_eigenvalue_over_what_is_trained():
    x = torch.randn(30, 5, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    model = nn.Linear(5, 1).double()
    model.bias.requires_grad_(False)
    # A checkpoint may leave out what is frozen.
    states = [{"weight": x[row : row + 1]} for row in range(3)]
    found = talweg.landscape(model, lambda model: mse_loss(model(x), x[:, :1]), states, 3, sharpness=2)
    top = torch.linalg.eigvalsh(2 * x.T @ x / 30)[-1].item()
    np.testing.assert_allclose(found.sharpness[0], [top, np.nan, top], rtol=1e-4)
    assert torch.equal(found.weights_at(1, 1)["bias"], model.bias)


def test_interpolated_points_are_declared_and_within_a_hundredth_of_the_colours():
    model, loss, runs = trained("2-16-16-2")
    x = torch.linspace(-2, 2, 16).view(8, 2)
    creased, rough = (lambda model: (model(x) - x).abs().mean()), (lambda model: (model(x).diff() > 0).float().mean())
    for own, plane, size in [(loss, "pca", 51), (creased, "pca", 51), (creased, "random", 64), (rough, "pca", 51)]:
        found, full = (talweg.landscape(model, own, runs, size, plane=plane, interpolate=on) for on in (True, False))
        assert not full.interpolated.any()
        np.testing.assert_allclose(found.loss[~found.interpolated], full.loss[~found.interpolated], rtol=1e-5)
        assert colour_error(found.loss, full.loss) < 0.01
        if own is loss:
            assert found.interpolated.mean() > 0.6
            assert f"{found.interpolated.sum():,} of the 2,601 points are interpolated" in found.note


def trace_of(model):
    tensors = [*model.state_dict().values(), *(one.grad for one in model.parameters()), torch.get_rng_state()]
    flags = [one.training for one in model.modules()], [one.requires_grad for one in model.parameters()]
    generators = random.getstate(), str(np.random.get_state()[1].tolist()), np.random.get_state()[2:]
    return [one.numpy().tobytes() for one in tensors], flags, generators, torch.is_grad_enabled()


def failing(loss, error, call):
    calls = count()

    def wrapped(model):
        torch.rand(1), np.random.rand(), random.random()
        if next(calls) == call:
            raise error
        return loss(model)

    return wrapped


def test_the_model_and_the_generators_are_left_as_they_were():
    model, loss, runs = trained("cnn", 32)
    (model := copy.deepcopy(model))[1].eval()
    loss(model).backward()
    before = trace_of(model)
    found = talweg.landscape(model, failing(loss, None, -1), runs, 3, sharpness=1)
    found.weights_at(0, 0), found.sharpness
    assert trace_of(model) == before
    for error, call in [(ZeroDivisionError, 1), (ZeroDivisionError, 30), (KeyboardInterrupt, 5)]:
        with pytest.raises(error):
            talweg.landscape(model, failing(loss, error, call), runs, 5)
        assert trace_of(model) == before
    assert talweg.landscape(model, failing(loss, KeyboardInterrupt, 40), runs, 5).interrupted
    with pytest.raises(ValueError, match="must use the model that it is given"):
        talweg.landscape(model, lambda _: loss(model), runs, 3)
    assert trace_of(model) == before


def test_ctrl_c_keeps_what_is_done():
    model, loss, runs = trained("2-16-16-2")
    full = talweg.landscape(model, loss, runs, 25, interpolate=False)
    for call in (25, 100):
        found = talweg.landscape(model, failing(loss, KeyboardInterrupt, call), runs, 25)
        done = ~found.interpolated
        assert f"Interrupted: only {done.sum()} of the 625 points" in found.scene.recorded.note
        np.testing.assert_allclose(found.loss[done], full.loss[done], rtol=1e-5)
        # Coarse first: it spans the whole plane.
        assert done[::24, ::24].all()
        assert np.abs(found.loss - full.loss).max() < 0.2 * np.ptp(full.loss)
    np.testing.assert_allclose(found.runs[1].loss, full.runs[1].loss, rtol=1e-5)


def test_losses_that_draw_batches_read_values_or_take_derivatives(caplog):
    model, loss, runs = trained("2-16-16-2")
    x, y = torch.linspace(-2, 2, 64).view(32, 2), torch.arange(32) % 2

    def sampled(model):
        rows = torch.randint(32, (8,))
        return cross_entropy(model(x[rows]), y[rows])

    def physical(model):
        (slope,) = torch.autograd.grad(model(at := x.clone().requires_grad_()).sum(), at, create_graph=True)
        return slope.square().mean()

    for own in (sampled, physical):
        found = talweg.landscape(model, own, runs["SGD"], 3)
        assert loss_of(model, own, found.weights_at(found.x[2], found.y[0])) == pytest.approx(found.loss[0, 2], 1e-4)
    assert not caplog.text
    assert np.isnan(talweg.landscape(model, lambda model: loss(model).item(), runs, 3).sharpness).all()
    assert "sharpness is left out" in caplog.text
    calls = count()
    talweg.landscape(model, lambda model: loss(model) + next(calls) % 2, runs, 3)
    assert "Use one fixed batch" in caplog.text


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
def test_models_that_are_awkward_to_copy_or_call():
    x = torch.linspace(-1, 2, 48).view(4, 3, 4)

    def loss(model):
        return model(x.to(next(model.parameters()).dtype))[0].float().sin().mean()

    for make in (
        lambda: nn.LSTM(4, 2),
        lambda: nn.utils.weight_norm(nn.Linear(4, 2)),
        lambda: nn.Sequential(nn.Linear(4, 2), nn.BatchNorm1d(3)).bfloat16(),
        lambda: nn.Sequential(nn.ConvTranspose1d(3, 2, 2), nn.LayerNorm([2, 5])),
        lambda: torch.jit.script(nn.Sequential(nn.Linear(4, 2), nn.BatchNorm1d(3))),
    ):
        with torch.random.fork_rng():
            torch.manual_seed(0)
            model, *others = (make().eval() for _ in range(4))
        with torch.inference_mode():
            found = talweg.landscape(model, loss, others, 2, sharpness=1)
            assert np.isfinite(found.sharpness[0][-1])
        model.load_state_dict(found.weights_at(found.x[1], found.y[0]))
        assert loss(model).item() == pytest.approx(found.loss[0, 1], abs=0.01)


def test_few_or_equal_or_diverged_checkpoints(caplog):
    model, loss, runs = trained("2-16-16-2")
    states = list(runs["SGD"].values())
    one, two = (talweg.landscape(model, loss, some, 3) for some in (states[-1:], states[::7]))
    assert (one.scene.recorded.plane, one.loss[1, 1]) == ("random", pytest.approx(one.runs[0].loss[0]))
    assert "second direction is a random one" in two.note
    np.testing.assert_allclose(two.runs[0].plane_loss, two.runs[0].loss, rtol=1e-5)
    talweg.landscape(model, loss, [model.state_dict(), model.state_dict()], 3)
    assert "does not copy them" in caplog.text
    blown = [*states[:2], {name: value * np.nan for name, value in states[2].items()}]
    found = talweg.landscape(model, loss, {"sound": states, "blown": blown}, 3)
    assert [(run.status, len(run.loss)) for run in found.runs] == [("recorded", 8), ("diverged", 2)]
    np.testing.assert_allclose(found.loss, talweg.landscape(model, loss, states, 3).loss, rtol=1e-5)
    # Its one filter spans no plane.
    line = nn.Linear(1, 1)
    assert np.isfinite(talweg.landscape(line, lambda line: line(torch.ones(1)) ** 2, [line], 3).loss).all()


def test_its_scene_holds_the_figure_and_no_weights():
    model, loss, runs = trained("64-64-10")
    long = {label: {100_000 * step: state for step, state in run.items()} for label, run in runs.items()}
    found = talweg.landscape(model, loss, long, 9, sharpness=1)
    assert (found.runs[0].steps, found.scene.steps, found.scene.recorded.unit) == (6_000_000, 60_000, "100 steps")
    text = found.scene.model_dump_json()
    assert len(text) < 2 * found.scene.recorded.parameters
    assert talweg.load(talweg.link(found)) == talweg.load(text) == found.scene
    assert talweg.load(found.view("3d", diagnostics=True)).view.network.diagnostics
    again = talweg.run(text)
    np.testing.assert_array_equal(again.grid().loss, found.loss)
    np.testing.assert_allclose(again.grid([found.x[[0, 4]], found.y[[4, 8]]]).loss[::2, ::2], found.loss[4:, :5])
    assert len(again.to_csv().splitlines()) == 17
    np.testing.assert_array_equal(found.plot().lines[1].get_xydata(), found.runs[1].path)
    np.testing.assert_array_equal(found.figure("loss").data[0].y, found.runs[0].loss)
    with pytest.raises(ValueError, match="holds no model to train"):
        talweg.load(json.loads(text) | {"runs": ["adam"]})


def test_bad_arguments_are_named():
    model, loss, runs = trained("2-16-16-2")
    for change, remedy in [
        ({"resolution": 5000}, "resolution"),
        ({"plane": "pac"}, "plane"),
        ({"model": "model.pt"}, "model: give a torch.nn.Module or a pytree"),
        ({"loss": 0.5}, "loss: give a function"),
        ({"loss": torch.nn.CrossEntropyLoss()}, "of the model alone"),
        ({"loss": lambda: 0.5}, "of the model alone"),
        ({"loss": lambda model: model(torch.ones(3, 2))}, r"shape \(3, 2\). Take the mean"),
        ({"loss": lambda model: model.double()(torch.ones(2).double()).sum()}, "moves or casts the model"),
        ({"checkpoints": []}, "there are none"),
        ({"checkpoints": {}}, "there are none"),
        ({"checkpoints": dict.fromkeys("abcdefghijklm", runs["SGD"])}, "at most 12 runs"),
    ]:
        with pytest.raises(ValueError, match=remedy):
            talweg.landscape(**{"model": model, "loss": loss, "checkpoints": runs} | change)

"""A PyTorch optimizer as a run's, on each kind of problem."""

from functools import partial

import numpy as np
import pytest

import talweg
from support import run_one
from talweg.api.scenes import problem_of
from torch_networks import as_module, flat, steps_of, trainings

torch = pytest.importorskip("torch")

from hand_loops import START, by_hand, rosenbrock  # noqa: E402

MOONS = {"dataset": "moons", "hidden": [4]}
Adam, SGD = torch.optim.Adam, torch.optim.SGD


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-8)


def test_its_path_is_that_of_a_hand_written_loop():
    # Past the end of a chunk, and up to it exactly.
    for kind, steps, options in (
        (Adam, 1100, {"lr": 0.002, "betas": (0.8, 0.99), "amsgrad": True, "weight_decay": 0.1}),
        (SGD, 1024, {"lr": 1e-4, "momentum": 0.9, "nesterov": True}),
        (torch.optim.Rprop, 30, {"etas": (0.4, 1.1)}),
    ):
        run = run_one("rosenbrock", kind, START, steps, **options)
        close(run.path, by_hand(partial(kind, **options), rosenbrock, START, steps))
        close(run.loss, rosenbrock(run.path.T))
        assert run.evaluations.tolist() == list(range(steps + 1))


def test_on_a_curve_and_in_many_dimensions():
    def bumpy(x):
        return (x**4 - 3 * x**3 + 2).sum()

    for surface, start in (("x^4 - 3x^3 + 2", [3.0]), (bumpy, np.linspace(1, 3, 200))):
        run = run_one(surface, Adam, start, 300, lr=0.002)
        close(run.path, by_hand(partial(Adam, lr=0.002), bumpy, start, 300))


def test_sliders_come_from_the_signature():
    talweg.add_optimizer("mine", Adam, sliders={"eps": {"default": 1e-3, "scale": "log"}})
    problem = problem_of({"surface": "bowl", "runs": [{"optimizer": "mine", "betas": [0.5, 0.6]}, Adam, SGD]})
    mine, adam, sgd = ({option.name: option for option in problem.offered(run)} for run in problem.scene.runs)
    assert [problem.scene.runs[0].options[name] for name in ("beta1", "beta2", "eps")] == [0.5, 0.6, 1e-3]
    assert [name for name, option in adam.items() if option.group == "main"] == ["lr", "beta1"]
    assert (mine["eps"].group, adam["beta2"].scale, adam["amsgrad"].kind) == ("main", "complement", "toggle")
    assert (adam["lr"].default, sgd["momentum"].kind) == (0.001, "number")
    assert not adam.keys() & {"foreach", "maximize", "params"}
    for options, remedy in (
        ({"btas": 1}, "Did you mean 'beta"),
        ({"betas": 0.9}, r"two numbers, such as \[0.9, 0.999"),
    ):
        with pytest.raises(ValueError, match=remedy):
            run_one("bowl", Adam, **options)


def test_a_closure_is_evaluated_where_it_asks_and_each_evaluation_counts():
    run = run_one("rosenbrock", torch.optim.LBFGS, START, 3, line_search_fn="strong_wolfe", max_iter=8)
    make, counts = partial(torch.optim.LBFGS, line_search_fn="strong_wolfe", max_iter=8), [0]

    def count(optimizer):
        counts.append(next(iter(optimizer.state.values()))["func_evals"])

    close(run.path, by_hand(make, rosenbrock, START, 3, closure=True, after_step=count))
    assert run.evaluations.tolist() == counts


class Newton(torch.optim.Optimizer):
    """Along the gradient, to the bottom of the parabola. It differentiates the closure's loss itself."""

    def __init__(self, params):
        super().__init__(params, {})

    def step(self, closure):
        params = self.param_groups[0]["params"]
        slopes = torch.autograd.grad(closure(), params, create_graph=True)
        bends = torch.autograd.grad(slopes, params, [slope.detach() for slope in slopes])
        rate = sum((g * g).sum() for g in slopes) / sum((g * b).sum() for g, b in zip(slopes, bends, strict=True))
        for param, slope in zip(params, slopes, strict=True):
            param.data = param.data - (rate * slope).detach()


def test_second_derivatives_are_the_problems_own_and_a_missing_rate_scales_the_steps():
    # A typed formula is interpreted, and a catalogue's is compiled.
    hessian, start = np.array([[2.0, 1], [1, 6]]), np.array([1.0, 2])
    step = -(g := hessian @ start) * (g @ g) / (g @ hessian @ g)
    for factor in (1, 0.5):
        close(run_one("x^2 + x y + 3 y^2", Newton, start.tolist(), 1, lr=factor).path[1], start + factor * step)


def test_schedules_clipping_noise_batches_and_averages_are_those_of_any_run():
    options = {"lr": 0.02, "momentum": 0.5, "schedule": "cosine", "clip": 1.0, "weight_decay": 0.1, "average": True}
    scene = {"surface": "line_fit", "steps": 60, "noise": 0.3, "batch_size": 3, "seed": 4}
    own, built_in = talweg.run(scene | {"runs": [{"optimizer": each, **options} for each in (SGD, "momentum")]}).runs
    for name in ("path", "lr", "average_path", "gradient_norm"):
        close(getattr(own, name), getattr(built_in, name))


def test_it_ends_as_the_built_in_rule_does():
    for surface, start, options in (
        ("bowl", [1, 2], {"lr": 0.2}),
        ("bowl", [1, 2], {"lr": 5}),
        ("saddle", [1, 0], {"lr": 0.2}),
        ("rosenbrock", START, {"lr": 1e-3, "weight_decay": 50}),
    ):
        own, built_in = (run_one(surface, each, start, 400, **options) for each in (SGD, "sgd"))
        assert (own.status, own.steps, own.settled) == (built_in.status, built_in.steps, built_in.settled)


def test_a_wrapper_a_subclass_and_a_hook():
    class Halved(Adam):
        def __init__(self, params, share=0.5, **keywords):
            super().__init__(params, eps=1e-3, **{"betas": (0.7, 0.8), **keywords})
            self.register_step_post_hook(lambda *_: params[0].data.mul_(share))

    options = talweg.load({"surface": "bowl", "runs": [Halved]}).runs[0].options
    assert (options["beta1"], options["share"], "eps" in options) == (0.7, 0.5, False)
    for make in (Halved, partial(SGD, momentum=0.5), lambda params, lr: torch.optim.NAdam(params, lr, (0.5, 0.5))):
        close(
            run_one("rosenbrock", make, START, 9, lr=1e-3).path, by_hand(partial(make, lr=1e-3), rosenbrock, START, 9)
        )


def test_a_network_trains_as_a_module_does_with_its_matrices_the_way_round_that_pytorch_has_them():
    def mixed(params):
        params = list(params)
        muon = torch.optim.Muon([each for each in params if each.ndim == 2], 0.02)
        adam = Adam([each for each in params if each.ndim == 1], 0.02)
        muon.register_step_post_hook(lambda *_: (adam.step(), adam.zero_grad()))
        return muon

    # Muon's rate depends on which side of a matrix is the longer. It computes in half precision.
    for kind, make, within in ((Adam, partial(Adam, lr=0.02), 1e-5), (torch.optim.Muon, mixed, 5e-3)):
        (trained,) = trainings(MOONS, {"optimizer": kind, "lr": 0.02}, steps=30)
        module = as_module(trained.plan.config.model, trained.plan.start)
        list(steps_of(trained.plan, module, make(module.parameters()), 30))
        np.testing.assert_allclose(trained.weights[-1], flat(module), atol=within)


def test_what_cannot_run_is_refused_with_the_reason():
    for runs, remedy in (
        ([torch.optim.Muon], "Muon .PyTorch. works on weight matrices"),
        (["sgd", torch.optim.SparseAdam], r"runs\[1\].optimizer: SparseAdam.*does not support dense gradients"),
        ([Adam([torch.nn.Parameter(torch.ones(1))])], "its class, not an instance"),
    ):
        with pytest.raises(ValueError, match=remedy):
            talweg.run({"surface": "bowl", "runs": runs})
    run = run_one("bowl", Adam, beta1=1.5)
    assert (run.status, run.steps) == ("failed", 0)
    assert run.error.startswith("ValueError: Invalid beta parameter")

"""`talweg.compare`, on rules as students write them."""

import re
from functools import partial

import numpy as np
import pytest
import torch

import talweg
from talweg.analysis.compare.slips import FAMILIES
from talweg.analysis.compare.trials import TRIALS, built_in_steps
from talweg.optimizers import OPTIMIZERS

ADAM = """
def rule(w, dw, config):
    b1, b2, eps = config.setdefault("beta1", 0.9), config.setdefault("beta2", 0.999), config.setdefault("epsilon", 1e-8)
    t = config.get("t", 0) + 1
    m = b1 * config.get("m", np.zeros_like(w)) + (1 - b1) * dw
    v = b2 * config.get("v", np.zeros_like(w)) + (1 - b2) * dw**2
    config.update(m=m, v=v, t=t)
    w -= config["learning_rate"] * m / (1 - b1**t) / (np.sqrt(v / (1 - b2**t)) + eps)
    return w, config
"""
MOMENTUM = """
def rule(w, dw, config):
    mu, last = config.setdefault("momentum", 0.8), config.get("velocity", np.zeros_like(w))
    v = config["velocity"] = mu * last - config["learning_rate"] * dw
    return w + v, config
"""
RMSPROP = """
def rule(w, dw, config):
    rho = config.setdefault("decay_rate", 0.9)
    config["cache"] = rho * config.get("cache", 0) + (1 - rho) * dw**2
    return w - config["learning_rate"] * dw / (np.sqrt(config["cache"]) + config.get("epsilon", 1e-6)), config
"""
NESTEROV = MOMENTUM.replace("w + v", "w - mu * last + (1 + mu) * v")


def written(source, *changes):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    exec(source, names := {"np": np})
    return names["rule"]


UNCORRECTED = (" / (1 - b1**t)", "", " / (1 - b2**t)", "")
EPS_INSIDE = (")) + eps)", ") + eps))")


@pytest.mark.parametrize(
    ("rule", "name", "options"),
    [
        (written(ADAM), "adam", {"beta2": 0.999, "eps": 1e-8}),
        (written(ADAM, "0.999", "0.95", "1e-8", "1e-5"), "adam", {"beta2": 0.95, "eps": 1e-5}),
        (written(ADAM, 'setdefault("beta1", 0.9)', '__getitem__("b1")', "learning_rate", "lr"), "adam", {"beta1": 0.9}),
        (written(ADAM, "return w,", "return w.astype(np.float32),"), "adam", {}),
        (written(ADAM, "config):", "config, beta_2=0.9):", 'config.setdefault("beta2", 0.999)', "beta_2"), "adam", {}),
        (written(MOMENTUM), "momentum", {"momentum": 0.8}),
        (written(NESTEROV), "nesterov", {"momentum": 0.8}),
        (written(RMSPROP), "rmsprop", {"decay": 0.9, "eps": 1e-6}),
        (lambda w, dw, config: (w - config["learning_rate"] * dw, config), "sgd", {}),
        (torch.optim.SGD, "nesterov", {"momentum": 0.9}),
        (torch.optim.AdamW, "adamw", {"weight_decay": 0.01}),
        (torch.optim.Adagrad, "adagrad", {}),
        (torch.optim.NAdam, "nadam", {}),
    ],
)
def test_a_correct_rule_is_the_same_with_its_own_defaults(rule, name, options):
    found = talweg.compare(rule, name)
    assert found
    assert (found.same, found.step, found.hint) == (True, None, "")
    assert options.items() <= found.options.items()


@pytest.mark.parametrize(
    ("rule", "name", "step", "words"),
    [
        (written(ADAM, *UNCORRECTED), "adam", 1, ["no bias correction"]),
        (written(ADAM, *UNCORRECTED[2:]), "adam", 1, ["squared gradient's average has no bias"]),
        (written(ADAM, *EPS_INSIDE), "adam", 1, ["inside the square root"]),
        (written(ADAM, "w -=", "w +="), "adam", 1, ["sign"]),
        (written(ADAM, "config.update(m=m, v=v, t=t)", ""), "adam", 2, ["The state is not kept"]),
        (written(ADAM, ", t=t", ""), "adam", 2, ["t is not kept"]),
        (written(ADAM, "m=m, ", ""), "adam", 2, ["the gradient's average is zero"]),
        (written(ADAM, '"t", 0) + 1', '"t", 0)', "t=t", "t=t + 1"), "adam", 1, ["begins at 0"]),
        (written(ADAM, "b1, b2, eps =", "b2, b1, eps ="), "adam", 2, ["swapped"]),
        (written(ADAM, *EPS_INSIDE, *UNCORRECTED, "w -=", "w +="), "adam", 1, ["sign", "no bias", "inside"]),
        (written(ADAM, 'config.setdefault("epsilon", 1e-8)', "1e-7"), "adam", 1, ["eps=1e-07 fixed"]),
        (written(ADAM, "* dw\n", "* (dw + config.get('wd', 0.1) * w)\n"), "adam", 2, []),
        (written(ADAM, "dw**2", "dw**2 * 1.01"), "adam", 1, []),
        (written(ADAM, "dw**2", "dw**2 * w.ndim"), "adam", 1, ["not on a matrix"]),
        (written(ADAM, 'config.get("t", 0) + 1', "rule.t = getattr(rule, 't', 0) + 1"), "adam", 1, ["shared"]),
        (written(ADAM, "dw**2", "dw"), "adam", 1, ["not squared"]),
        (written(ADAM, "dw**2", "np.sum(dw**2)"), "adam", 1, ["summed over all entries"]),
        (written(ADAM, "b2**t", "b1**t"), "adam", 1, ["corrected with β₁"]),
        (written(ADAM, "**t", " * t"), "adam", 2, ["to the power t"]),
        (written(RMSPROP, "= rho *", "= (1 + rho) *"), "rmsprop", 2, ["not +="]),
        (
            written(RMSPROP, "    rho =", '    old = config.get("cache", 0)\n    rho =', '(config["cache"])', "(old)"),
            "rmsprop",
            1,
            ["old squared gradients"],
        ),
        (written(NESTEROV, "w - mu", "w + mu"), "nesterov", 2, ["old velocity is added"]),
        (written(ADAM), "adamw", 1, ["no weight decay"]),
        (partial(torch.optim.Adam, amsgrad=False), "adamw", 1, ["added to the gradient"]),
        (written(MOMENTUM, "* dw", "* (1 - mu) * dw"), "momentum", 1, ["other form of momentum"]),
        (written(MOMENTUM, ' = config["velocity"]', ""), "momentum", 2, ["The state is not kept"]),
        (written(NESTEROV), "momentum", 1, ["Nesterov's form"]),
        (written(MOMENTUM), "nesterov", 1, ["plain momentum"]),
        (
            written(RMSPROP, '"]) + config.get("epsilon", 1e-6))', '"] + config.get("e", 1e-8)))'),
            "rmsprop",
            1,
            ["inside"],
        ),
        (lambda w, dw, config: (w + config["learning_rate"] * dw, config), "sgd", 1, ["sign"]),
        (lambda w, dw, config: (w, config), "sgd", 1, ["never moves"]),
        (lambda w, dw, config: (w - dw, config), "sgd", 1, ["lr=1 fixed"]),
    ],
)
def test_a_slip_is_named_and_nothing_else_is(rule, name, step, words):
    found = talweg.compare(rule, name)
    assert not found
    assert found.step <= step if not words else found.step == step
    assert all(word in found.hint for word in words), found.hint
    assert bool(found.hint) == bool(words), found.hint


class Textbook(torch.optim.Optimizer):
    """Nesterov's method, with the gradient taken ahead."""

    def __init__(self, params, lr=0.1, mu=0.9):
        super().__init__(params, {"lr": lr, "mu": mu})

    @torch.no_grad()
    def step(self, closure):
        [group] = self.param_groups
        for p in group["params"]:
            p += group["mu"] * self.state[p].setdefault("v", torch.zeros_like(p))
        closure()
        for p in group["params"]:
            p -= group["lr"] * p.grad
            self.state[p]["v"].mul_(group["mu"]).sub_(group["lr"] * p.grad)


def test_the_two_forms_of_nesterov():
    assert talweg.compare(Textbook, "nesterov", form="textbook")
    assert "other form of Nesterov, with the gradient taken ahead" in talweg.compare(Textbook, "nesterov").hint
    assert 'form="framework"' in talweg.compare(written(NESTEROV), "nesterov", form="textbook").hint


@pytest.mark.parametrize("name", FAMILIES)
def test_with_no_slip_a_family_is_the_built_in(name):
    options = {option.name: option.default for option in OPTIMIZERS[name].options} | {"weight_decay": 0.1}
    for trial in TRIALS.values():
        points, updates, _ = built_in_steps(OPTIMIZERS[name], options, trial)
        np.testing.assert_allclose([*FAMILIES[name].rule(options, (), trial, points)], updates, rtol=1e-8, atol=1e-14)


def test_it_shows_both_updates_with_their_numbers():
    found = talweg.compare(written(ADAM, *UNCORRECTED), "adam", lr=0.1)
    downhill = -np.sign(found.gradient)
    np.testing.assert_allclose(
        [found.update, found.expected], [0.1 * 0.1 / 0.001**0.5 * downhill, 0.1 * downhill], 1e-6
    )
    with pytest.raises(
        AssertionError, match=r"step 1, on a ravine. Yours \(0.3162, 0.3162\), not \(0.1, 0.1\). There is no"
    ):
        assert found
    shown = found._repr_html_()
    assert all(text in shown and text in str(found) for text in ("(0.3162, 0.3162)", "(0.1, 0.1)", "bias correction"))
    x, _ = map(float, re.search(r'<path d="M([\d.]+) ([\d.]+)L', shown).groups())
    theirs, yours = (float(tip) - x for tip in re.findall(r'<polygon points="([\d.]+)', shown))
    assert yours / theirs == pytest.approx(3.162, abs=0.01)


def test_an_error_shows_its_line_as_text():
    def broken(w, dw, config):
        config["t"] = config.get("t", 0) + 1
        if config["t"] == 7:
            raise ValueError("<b>oops</b>")
        return w - config["learning_rate"] * dw, config

    found = talweg.compare(broken, "sgd")
    assert (found.same, found.step, found.hint) == (False, 7, "")
    assert "test_compare.py, line" in repr(found)
    assert "&lt;b&gt;oops" in found._repr_html_()
    assert "must return (next_w, config)" in repr(talweg.compare(lambda w, dw, config: w - dw, "sgd"))


def test_what_cannot_be_compared_is_refused():
    rule = written(MOMENTUM)
    assert talweg.compare(rule, "sgd", momentum=0.5).options["momentum"] == 0.5
    for given, options, words in [
        ((rule, "newton"), {}, "more than a gradient. Choose from: sgd, momentum"),
        ((rule, "adma"), {}, "Did you mean 'adam'"),
        ((rule, "momentum"), {"momentun": 0.5}, "Did you mean 'momentum'"),
        ((rule, "momentum"), {"lr": 50}, "itself diverges"),
        (("adam", rule), {}, "give rule"),
        ((rule, rule), {}, "the name of a built-in"),
    ]:
        with pytest.raises(ValueError, match=words):
            talweg.compare(*given, **options)


def test_pytorchs_muon_differs_only_by_its_half_precision(monkeypatch):
    assert not talweg.compare(torch.optim.Muon, "muon", bias_correction=False)
    monkeypatch.setattr(torch.Tensor, "bfloat16", torch.Tensor.clone)
    assert talweg.compare(torch.optim.Muon, "muon", bias_correction=False)

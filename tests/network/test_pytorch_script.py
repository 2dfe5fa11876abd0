"""Copy as PyTorch: its scripts are run, and must train as Talweg does."""

import re
from itertools import cycle

import numpy as np
import pytest

import talweg
from support import CASES
from talweg.core.stream import items
from talweg.jobs import perform
from talweg.problems.network.losses import LOSSES
from talweg.problems.network.model import ACTIVATIONS

torch = pytest.importorskip("torch")

MOONS = {"dataset": "moons", "size": 120, "hidden": [6, 5]}
WAVE = {"dataset": "regression", "hidden": [4]}
DEEP = {"table": CASES / "tables/penguins.csv", "target": "species", "hidden": [5, 5], "residual": True}


def adam(**options):
    return {"optimizer": "adam", **options}


def script(scene):
    [message] = items(perform("pytorch", talweg.load(scene).model_dump(), {}))
    return message


def executed(scene):
    exec(script(scene)["code"], names := {})
    return names


# Each run compiles, so one set of runs goes through all of these at once.
RULES = ("sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adadelta", "adamw", "nadam", "radam")
SCHEDULES = ("step", "exponential", "inverse_time", "cosine", "warmup", "cyclic")
CHOICES = [
    {"optimizer": rule, "schedule": schedule, "period": 7, "activation": activation, "loss": loss}
    for rule, schedule, activation, loss in zip(RULES, cycle(SCHEDULES), cycle(ACTIVATIONS), cycle(LOSSES[:4]))
]
SCENES = {
    "choices": (MOONS, *CHOICES),
    "options": (
        MOONS,
        adam(l1=0.01, l2=0.02, clip=0.05, weight_decay=0.03, beta1=0.7, eps=1e-3, seed=9, init="he"),
        adam(max_norm=0.8, label_smoothing=0.2, batch_size=19, data_size=50),
        adam(pretrain="xor", pretrain_steps=20, freeze=1, freeze_rate=0.1),
    ),
    "layers": (DEEP | {"batch_norm": True}, adam(loss="squared_hinge")),
    "numbers": (WAVE, *(adam(loss=name) for name in ("mse", "l1", "huber", "gaussian"))),
}


@pytest.mark.parametrize("name", SCENES)
def test_it_ends_at_the_same_losses(name, capsys):
    network, *runs = SCENES[name]
    scene = {"network": network, "steps": 30, "seed": 3, "runs": runs}
    assert not script(scene)["differences"]
    executed(scene)
    printed = [float(number) for number in re.findall(r"loss (\S+)$", capsys.readouterr().out, re.MULTILINE)]
    expected = [loss[-1] for run in talweg.run(scene).runs for loss in (run.loss, run.test_loss)]
    np.testing.assert_allclose(printed, expected, rtol=2e-4)


def test_it_runs_with_noise_and_says_what_it_leaves_out():
    noisy = adam(dropout=0.2, input_dropout=0.1, mixup=0.4, input_noise=0.1)
    runs = [noisy, adam(early_stopping=True, drop_connect=0.1), {"optimizer": "lion", "label": "Mine"}]
    scene = {"network": MOONS, "steps": 5, "noise": 0.01, "runs": runs}
    left_out, stand_in = script(scene)["differences"]
    assert "Weight drop probability, Early stopping" in left_out
    assert stand_in == "Mine: torch.optim has no rule equal to Lion, so Adam stands in."
    model, *_ = executed(scene)["models"]
    assert [layer.p for layer in model if isinstance(layer, torch.nn.Dropout)] == [0.1, 0.2, 0.2]


def test_the_users_text_stays_text(capsys):
    text = '\'"""{rows}\nmarked = 1\r#\\'
    columns = [{"name": text + name, "values": [0, 1] * 5, "labels": [text, "b"]} for name in "xy"]
    scene = {"network": {"table": {"columns": columns}}, "steps": 1, "runs": [adam(label="'{x}\\\"")]}
    assert "marked" not in executed(scene)
    assert capsys.readouterr().out.startswith("'{x}\\\": training loss")

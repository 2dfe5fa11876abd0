"""Writes pytorch_options.json: AMSGrad, NAdam, schedules, clipping, decay and averaging, by PyTorch."""

import json
from pathlib import Path

import torch
from torch import optim
from torch.optim import lr_scheduler

START, STEPS, PERIOD, FACTOR = [0.5, -0.5], 30, 7, 0.6
RULES = {
    "sgd": optim.SGD,
    "momentum": optim.SGD,
    "nesterov": lambda *args, **options: optim.SGD(*args, nesterov=True, **options),
    "adagrad": optim.Adagrad,
    "rmsprop": optim.RMSprop,
    "adadelta": optim.Adadelta,
    "adam": optim.Adam,
    "adamw": optim.AdamW,
    "nadam": optim.NAdam,
    "radam": optim.RAdam,
}
SCHEDULES = {
    "constant": lambda rule: lr_scheduler.LambdaLR(rule, lambda done: 1),
    "step": lambda rule: lr_scheduler.StepLR(rule, PERIOD, FACTOR),
    "exponential": lambda rule: lr_scheduler.ExponentialLR(rule, FACTOR ** (1 / PERIOD)),
    "inverse_time": lambda rule: lr_scheduler.LambdaLR(rule, lambda done: PERIOD / (PERIOD + done)),
    "cosine": lambda rule: lr_scheduler.CosineAnnealingLR(rule, STEPS),
    "warmup": lambda rule: lr_scheduler.LinearLR(rule, 1 / PERIOD, total_iters=PERIOD - 1),
    "cyclic": lambda rule: lr_scheduler.CosineAnnealingWarmRestarts(rule, PERIOD),
}
GROUPS = {
    "amsgrad": [{"optimizer": name, "lr": 0.3, "betas": [0.8, 0.7], "amsgrad": True} for name in ("adam", "adamw")],
    "nadam": [{"optimizer": "nadam", "lr": 0.05}, {"optimizer": "nadam", "lr": 0.05, "eps": 0.1, "weight_decay": 1}],
    "schedules": [
        {"optimizer": "momentum", "lr": 0.002, "momentum": 0.8, "schedule": name, "period": PERIOD, "factor": FACTOR}
        for name in SCHEDULES
    ],
    "clipping and decay": [
        {"optimizer": "sgd", "lr": 0.01, "clip": 5, "weight_decay": 0.7},
        {"optimizer": "nesterov", "lr": 0.003, "momentum": 0.9, "clip": 20, "weight_decay": 0.7},
        *({"optimizer": name, "lr": 0.1, "weight_decay": 2} for name in ("adagrad", "rmsprop", "adadelta")),
        {"optimizer": "radam", "lr": 0.01, "eps": 0.5, "weight_decay": 2},
    ],
    "averaging": [{"optimizer": "sgd", "lr": 0.01, "average": True}],
}


def path(run):
    point = torch.nn.ParameterList([torch.tensor(START, dtype=torch.float64)])
    options = {name: run[name] for name in ("lr", "momentum", "eps", "weight_decay", "betas", "amsgrad") if name in run}
    rule = RULES[run["optimizer"]](point.parameters(), **options)
    schedule = SCHEDULES[run.get("schedule", "constant")](rule)
    average = optim.swa_utils.AveragedModel(point)
    average.update_parameters(point)
    points = [START]
    for _ in range(STEPS):
        rule.zero_grad()
        x, y = point[0]
        ((x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2).backward()
        if "clip" in run:
            # clip_grad_norm_ adds 1e-6 to the norm that it divides by.
            torch.nn.utils.clip_grads_with_norm_(point.parameters(), run["clip"], point[0].grad.norm() - 1e-6)
        rule.step()
        schedule.step()
        average.update_parameters(point)
        points.append((average.module if run.get("average") else point)[0].tolist())
    return points


torch.set_default_dtype(torch.float64)
cases = [
    {
        "name": name,
        "scene": {"surface": "himmelblau", "start": START, "steps": STEPS, "runs": runs},
        "paths": [path(run) for run in runs],
    }
    for name, runs in GROUPS.items()
]
document = {"source": f"torch.optim {torch.__version__}, float64", "cases": cases}
Path(__file__).with_name("pytorch_options.json").write_text(json.dumps(document) + "\n")

"""The fair race's trials on a network."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from talweg.analysis.network_map import NetworkMapper
from talweg.analysis.tuning import HOME_STRETCH, STEADY, Attempt, Trials
from talweg.problems.network.plan import Plan
from talweg.problems.network.plane import plans
from talweg.problems.network.training import Training
from talweg.scene import Run
from talweg.core.stream import Slow

# A training is in sight while its loss stays below this many times its first.
_HEADROOM = 3
# Below this, float32 does not tell losses apart.
_LEAST_LOSS = 1e-7
_INTERVALS = 12


def _trial(plan: Plan, run: Run, budget: int) -> Work[tuple[float, float, bool]]:
    # A costly rule spends its budget long before its last step, and early stopping judges at checkpoints.
    dense = optimizer_of(run).spends_evaluations or run.options["early_stopping"]
    training = Training(plan if dense else replace(plan, most_intervals=_INTERVALS))
    while not training.progress.ending and not (training.series()["evaluations"] > budget).any():
        yield from training.advance()
    series, ending = training.series(), training.progress.ending
    within = series["evaluations"] <= budget
    loss, spent = np.maximum(series["loss"][within], _LEAST_LOSS), series["evaluations"][within]
    if ending and ending["status"] == "diverged":
        return np.inf, budget, False
    settled = np.flatnonzero(np.abs(loss - loss[-1]) > STEADY * loss[-1]).max(initial=-1) + 1
    stretch = np.flatnonzero(spent <= HOME_STRETCH * budget)[-1]
    return loss[stretch:].max(), spent[settled], loss.max() <= _HEADROOM * loss[0]


def network_attempt(mapper: NetworkMapper) -> Attempt:
    def attempt(settings: np.ndarray) -> Work[Trials]:
        rows = []
        for setting in settings.T.tolist():
            (plan,) = yield from plans(mapper.alone(tuple(setting)))
            rows.append((yield from _trial(plan, mapper.run, mapper.scene.steps)))
        return Trials(*map(np.array, zip(*rows, strict=True)))

    return attempt

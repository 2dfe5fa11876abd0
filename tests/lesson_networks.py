"""Looks inside the networks that a lesson's scene trains."""

import numpy as np
from scipy.special import expit

from lesson_steps import scene
from talweg.core.stream import finish, items
from talweg.jobs import perform
from talweg.problems.network.plane import trained

GUESSING = np.log(2)


def sent(job, kind, lesson, step, **changes):
    """The messages of one kind that the page gets for the step."""
    given = scene(lesson, step, **changes).model_dump()
    return [message for message in items(perform(job, given, {})) if message["type"] == kind]


def diagnostics(lesson, step, **changes):
    return sent("diagnostics", "diagnostics", lesson, step, **changes)


def diagrams(lesson, step, **changes):
    return sent("diagram", "diagram", lesson, step, **changes)


def boundaries(lesson, step, **changes):
    """Each run's last picture, as the probability of the second class."""
    pictures = sent("predictions", "boundary", lesson, step, **changes)
    odds = [each["unit"][-1] * np.sinh(6 * (each["value"][-1] / 127.5 - 1)) for each in pictures]
    return [expit(own).reshape(each["size"], -1) for own, each in zip(odds, pictures, strict=True)]


def trainings(lesson, step, **changes):
    given = scene(lesson, step, **changes)
    return [finish(trained(given, run)) for run in given.runs]


def layers(training, checkpoint=-1):
    return training.plan.config.model.split(training.weights[checkpoint])


def training_inputs(training):
    return training.plan.data.inputs[: training.plan.data.train]


def last(results, series):
    """The final value of a series as [run, seed], from `over_seeds`."""
    return np.array([[getattr(run, series)[-1] for run in runs] for runs in results]).T


def boundary_length(picture):
    """The number of cell edges with a different class on each side."""
    return sum(np.diff(picture > 0.5, axis=axis).sum() for axis in (0, 1))

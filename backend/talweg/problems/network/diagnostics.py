"""Looks inside a run: each layer's gradient and activations, and the sharpness."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np
from jax.core import max_dim, min_dim
from typing_extensions import TypedDict

from talweg.core.arrays import Floats, Integers
from talweg.core.stream import SLOW, Work
from talweg.core.tracing import plain, xp
from talweg.problems.lanczos import top_eigenvalue
from talweg.problems.network.compiling import CALL_WORK, compiled
from talweg.problems.network.data import Sample
from talweg.problems.network.landscape import sample_for
from talweg.problems.network.losses import data_loss
from talweg.problems.network.model import Model
from talweg.problems.network.padding import Form, form_of
from talweg.problems.network.plan import Plan
from talweg.problems.network.plane import trained
from talweg.problems.network.regularisers import REGULARISERS
from talweg.problems.network.seeding import stream
from talweg.problems.network.training import Trained
from talweg.scene import Run, Scene

FRAMES, BINS = 26, 24


class RunDiagnostics(TypedDict):
    """At up to 26 of a run's checkpoints, for its own model's data loss on `rows` of its training rows."""

    step: Floats
    rows: int
    # Hidden layers.
    depth: int
    bins: int
    # [frame, depth + 1], the output layer last.
    gradient_norm: Floats
    # [frame, depth] counts of the activations that are exactly zero, [frame, depth, bins] of the others,
    # and [frame, depth, 2] for the span of those bins.
    off: Integers
    histogram: Integers
    span: Floats
    # The Hessian's top eigenvalue, and the 2 / lr above which plain gradient descent is unstable: NaN for other runs.
    sharpness: Floats
    stability_limit: Floats


def derivatives_and_activations(model: Model, weights: jax.Array, sample: Sample, direction: jax.Array) -> Any:
    """The gradient, the Hessian times the direction, and the activations."""
    gradient, product = jax.jvp(jax.grad(lambda point: data_loss(model, point, *sample)), (weights,), (direction,))
    return gradient, product, model.forward(weights, sample.inputs, counted=sample.counted).activations


def _product(form: Form, inspect: Callable[..., Any], direction: np.ndarray) -> np.ndarray:
    return form.trimmed(inspect(form.padded(direction.astype(np.float32)))[1])


def _is_gradient_descent(plan: Plan) -> Any:
    """Whether the run is plain gradient descent on the loss whose sharpness is shown. Only then is 2/η its limit."""
    values = plan.values
    # Under averaging the sharpness is measured at the average, and not where the steps are taken.
    changes = (
        "weight_decay",
        "clip",
        "average",
        "freeze",
        "resample",
        *(each.name for each in REGULARISERS if each.changes_the_step),
    )
    is_plain = sum(values[name] for name in changes) == 0
    return is_plain & (values["stability"] == 2) & (values["batch_size"] == values["train_end"])


def _histogram(activations: np.ndarray, counted: np.ndarray) -> tuple[Any, np.ndarray, np.ndarray]:
    """The count of zeros, those of the rest, and their span: at least 0 to 1, so that a saturated layer looks so."""
    shown = xp.isfinite(activations) & counted[:, None]
    values = xp.where(shown, activations, 0).astype(float)
    span: Any = xp.where(values.min() < 0, values.min(initial=-1), 0), values.max(initial=1)
    counts = xp.histogram(values, BINS, span, weights=(values != 0).astype(float))[0]
    return (shown & (values == 0)).sum(), counts, xp.stack(span)


def diagnosed_frames(count: int) -> np.ndarray:
    """Which of so many checkpoints are looked at."""
    frames = min_dim(count, FRAMES)
    return xp.rint(xp.arange(frames) * xp.divide(count - 1, max_dim(1, frames - 1))).astype(int)


def diagnose(scene: Scene, run: Run) -> Work[RunDiagnostics]:
    whole = yield from trained(scene, run)
    return (yield from diagnostics_of(whole.only(diagnosed_frames(len(whole.steps)))))


def diagnostics_of(run: Trained, with_sharpness: bool = True) -> Work[RunDiagnostics]:
    plan, model = run.plan, run.plan.config.model
    sample = sample_for(model, plan.data)
    # A run may train on fewer rows than the scene has.
    sample = sample._replace(counted=sample.counted & (np.arange(len(sample.counted)) < plan.values["train_end"]))
    form = form_of(model, run.checkpoints)
    start = form.padded(plan.start)
    inspect = yield from compiled(derivatives_and_activations, (), form.model, start, sample, start)
    probe = stream(plan.seed, "sharpness").standard_normal(model.size)
    # A product costs about three gradients.
    work = 3 * form.model.size * len(sample.inputs)
    norms, histograms, sharpness = [], [], []
    for weights in form.padded(run.weights):
        yield SLOW
        here = partial(inspect, form.model, weights, sample)
        gradient, _, activations = here(weights)
        layers = model.split(form.trimmed(xp.asarray(gradient)).astype(float))
        norms.append([xp.sqrt(sum((part**2).sum() for part in layer.values())) for layer in layers])
        histograms += [
            _histogram(xp.asarray(activations[depth])[:, :width], sample.counted)
            for depth, width in enumerate(model.hidden)
        ]
        sharpness.append(
            (yield from top_eigenvalue(partial(_product, form, here), probe, max(1, CALL_WORK // work)))
            if with_sharpness
            else np.nan
        )
    with np.errstate(divide="ignore"):
        limit = xp.where(_is_gradient_descent(plan), 2 / run.series()["lr"], np.nan)
    return RunDiagnostics(
        step=run.steps.astype(np.float32),
        rows=plain(sample.counted.sum()),
        depth=len(model.hidden),
        bins=BINS,
        gradient_norm=xp.array(norms, np.float32),
        off=xp.array([off for off, _, _ in histograms], np.int32),
        histogram=xp.array([counts for _, counts, _ in histograms], np.int32),
        span=xp.array([span for _, _, span in histograms], np.float32),
        sharpness=xp.array(sharpness, np.float32),
        stability_limit=limit,
    )

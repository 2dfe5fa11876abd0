"""Looks inside a run: each layer's gradient and activations, and the sharpness."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np
from typing_extensions import TypedDict

from talweg.core.arrays import Floats, Integers
from talweg.core.programs import program
from talweg.core.stream import SLOW, Work
from talweg.problems.network.compiling import CALL_WORK, compile_float32, floats, sample_shapes
from talweg.problems.network.data import Sample
from talweg.problems.network.landscape import sample_for
from talweg.problems.network.losses import data_loss
from talweg.problems.network.model import Model
from talweg.problems.network.plan import Plan
from talweg.problems.network.plane import trained
from talweg.problems.network.regularisers import REGULARISERS
from talweg.problems.network.seeding import stream
from talweg.problems.runs import optimizer_of
from talweg.scene import Run, Scene

FRAMES, BINS = 26, 24
_LANCZOS_STEPS = 40
# Lanczos stops once its answer is surely within this share of an eigenvalue. The true error is about its square.
_RESIDUAL = 3e-3


class RunDiagnostics(TypedDict):
    """At up to 26 of a run's checkpoints, for its own model's data loss on `rows` of its training rows."""

    step: Floats
    rows: int
    # Hidden layers.
    depth: int
    bins: int
    # [frame, depth + 1], the output layer last.
    gradient_norm: Floats
    # [frame, depth, bins] counts of activations, and [frame, depth, 2] for the span of those bins.
    histogram: Integers
    span: Floats
    # The Hessian's top eigenvalue and, for plain gradient descent, the 2 / lr above which it is unstable.
    sharpness: Floats
    stability_limit: Floats | None


def _top_eigenvalue(times_hessian: Callable[[np.ndarray], np.ndarray], probe: np.ndarray, work: int) -> Work[float]:
    """By Lanczos, which unlike power iteration finds it even where a negative one is larger in size."""
    count = min(_LANCZOS_STEPS, len(probe))
    basis, reduced = np.empty((count, len(probe))), np.zeros((count, count))
    rest = probe
    for size in range(1, count + 1):
        if size % max(1, CALL_WORK // work) == 0:
            yield SLOW
        basis[size - 1] = rest / np.linalg.norm(rest)
        product = times_hessian(basis[size - 1].astype(np.float32)).astype(float)
        if not np.isfinite(product).all():
            return np.nan
        along = reduced[size - 1, :size] = np.einsum("kp,p->k", basis[:size], product)
        rest = product - np.einsum("k,kp->p", along, basis[:size])
        values, vectors = np.linalg.eigh(reduced[:size, :size])
        if np.linalg.norm(rest) * abs(vectors[-1, -1]) <= _RESIDUAL * abs(values[-1]):
            break
    return float(values[-1])


def _inspection_program(model: Model, rows: int) -> Callable[..., Any]:
    """(weights, sample, direction) -> the gradient, the Hessian times the direction, and the activations."""

    def inspect(weights: jax.Array, sample: Sample, direction: jax.Array) -> Any:
        gradient, product = jax.jvp(jax.grad(lambda point: data_loss(model, point, *sample)), (weights,), (direction,))
        return gradient, product, model.forward(weights, sample.inputs, counted=sample.counted).activations

    return compile_float32(inspect, floats(model.size), sample_shapes(model, rows), floats(model.size))


def _product(inspect: Callable[..., Any], direction: np.ndarray) -> np.ndarray:
    return np.asarray(inspect(direction)[1])


def _is_gradient_descent(run: Run, plan: Plan) -> bool:
    """Whether the run is plain gradient descent on the loss whose sharpness is shown. Only then is 2/η its limit."""
    values, stability = plan.values, optimizer_of(run).stability
    return (
        stability is not None
        and stability(values) == 2
        and values["batch_size"] == values["train_end"]
        # Under averaging the sharpness is measured at the average, and not where the steps are taken.
        and not any(values[name] for name in ("weight_decay", "clip", "average"))
        and not any(values[each.name] for each in REGULARISERS if each.changes_the_step)
    )


def diagnose(scene: Scene, run: Run) -> Work[RunDiagnostics]:
    training = yield from trained(scene, run)
    plan = training.plan
    model = plan.config.model
    sample = sample_for(model, plan.data)
    # A run may train on fewer rows than the scene has.
    sample = sample._replace(counted=sample.counted & (np.arange(len(sample.counted)) < plan.values["train_end"]))
    inspect = yield from program(_inspection_program, model, len(sample.inputs))
    probe = stream(plan.seed, "sharpness").standard_normal(model.size)
    # A product costs about three gradients.
    work = 3 * model.size * len(sample.inputs)
    frames = np.unique(np.linspace(0, len(training.steps) - 1, FRAMES).round().astype(int))
    norms, histograms, sharpness = [], [], []
    for weights in training.weights[frames]:
        yield SLOW
        here = partial(inspect, weights, sample)
        gradient, _, activations = jax.device_get(here(weights))
        layers = model.split(gradient.astype(float))
        norms.append([np.sqrt(sum(np.square(part).sum() for part in layer.values())) for layer in layers])
        histograms += [_histogram(layer[sample.counted]) for layer in activations]
        sharpness.append((yield from _top_eigenvalue(partial(_product, here), probe, work)))
    with np.errstate(divide="ignore"):
        limit = 2 / training.series()["lr"][frames] if _is_gradient_descent(run, plan) else None
    return RunDiagnostics(
        step=training.steps[frames].astype(np.float32),
        rows=int(sample.counted.sum()),
        depth=len(model.hidden),
        bins=BINS,
        gradient_norm=np.array(norms, np.float32),
        histogram=np.array([counts for counts, _ in histograms], np.int32),
        span=np.array([edges[[0, -1]] for _, edges in histograms], np.float32),
        sharpness=np.array(sharpness, np.float32),
        stability_limit=limit,
    )


def _histogram(activations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Over at least 0 to 1, or -1 to 1, so that saturated and dead layers look as they are."""
    finite = activations[np.isfinite(activations)].astype(float)
    low = finite.min(initial=0)
    return np.histogram(finite, BINS, (min(low, -1) if low < 0 else 0, finite.max(initial=1)))

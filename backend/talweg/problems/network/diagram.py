"""What a run's diagram shows at each checkpoint: its units' pictures, and its links' weights, gradients and updates."""

import math
from dataclasses import replace
from typing import Any, Literal

import jax
import jax.numpy as jnp
import numpy as np
from typing_extensions import TypedDict

from talweg.core.arrays import Bytes, Floats
from talweg.core.stream import SLOW, Work
from talweg.core.tracing import plain, xp
from talweg.problems.network import excerpt
from talweg.problems.network.chunk import excerpt_columns
from talweg.problems.network.compiling import CALL_WORK, compiled
from talweg.problems.network.data import Data, Sample
from talweg.problems.network.losses import class_scores, row_losses
from talweg.problems.network.model import ACTIVATIONS, Model, mean_of
from talweg.problems.network.padding import PaddedForm, form_of
from talweg.problems.network.pictures import DataPoints, DataView, data_points, plane_rows
from talweg.problems.network.training import Trained
from talweg.scene.base import Window

# The pixels in all the pictures of one frame, roughly, and the least and most along one's side.
_PIXELS, _SIDES = 20_000, (14, 32)
_CURVE_POINTS = 48
ARGUMENTS = np.linspace(-4, 4, 81, dtype=np.float32)


class Sampled(TypedDict):
    """A function, at even steps from -4 to 4."""

    name: str
    value: tuple[float, ...]
    slope: tuple[float, ...]


class RunDiagram(TypedDict):
    step: Floats
    # Inputs, hidden layers and outputs: the units in each, and how many of those have their links here.
    layers: list[int]
    shown: list[int]
    # For each hidden layer, whether a residual connection leads round it.
    skipped: list[bool]
    input_names: list[str]
    # Whether it is the first member of an ensemble.
    is_member: bool
    activation: Sampled
    # Of the right class's score, or of a regression's error.
    loss: Sampled
    # [frame, link] as `excerpt.links_of` lays them out. The last three are of the step that led to the frame; in
    # frame 0, of the first step. The gradient is that step's own: of its batch, with dropout and penalties.
    weight: Floats
    gradient: Floats
    update: Floats
    links_kept: Bytes
    # [frame, every input and then every hidden unit]: 0 if that step dropped it for the batch's first row.
    units_kept: Bytes
    # [frame, every hidden unit]: the share of the training rows for which its output is not zero.
    active: Floats
    # A picture is of a shown unit's output, over `window` or along its first axis. An output unit's is a class's
    # probability, or a standardised number. On images it is each pixel's covariance with that output, and one
    # image stands for all the inputs.
    view: Literal["boundary", "curve", "features", "gallery"]
    window: Window
    axes: tuple[str, str]
    # Rows from the top, columns, and colour channels.
    picture_shape: tuple[int, int, int]
    # [frame, unit, pixel], and [frame, unit, 2] for what 0 and 255 stand for.
    pictures: Bytes
    span: Floats


def activation_and_loss(model: Model, z: jax.Array) -> list[jax.Array]:
    outputs, targets = excerpt.widths_of(model)[-1], model.classes or 1

    def loss(z: jax.Array) -> jax.Array:
        target = jnp.zeros((len(z), targets)).at[:, 0].set(1 if model.classes else 0)
        # The one output of two classes is the second's lead.
        return row_losses(model, jnp.zeros((len(z), outputs)).at[:, 0].set(-z if model.classes == 2 else z), target)

    return [jnp.stack(jax.jvp(each, (z,), (jnp.ones_like(z),))) for each in (ACTIVATIONS[model.activation], loss)]


def _sampled(model: Model) -> Work[list[Sampled]]:
    sample = yield from compiled(activation_and_loss, (replace(model, inputs=1, hidden=()),), ARGUMENTS)
    curves = [plain(np.asarray(each).astype(float).round(6)) for each in sample(ARGUMENTS)]
    names = model.activation, model.loss
    return [Sampled(name=name, value=value, slope=slope) for name, (value, slope) in zip(names, curves, strict=True)]


def unit_pictures(images: bool, model: Model, member: jax.Array, sample: Sample, canvas: jax.Array) -> Any:
    """`canvas` holds the inputs at each pixel of a picture or, for images, the sample's own pixels."""
    weights, statistics = member[: model.size], member[model.size :]
    on_rows = model.forward(weights, sample.inputs, statistics=statistics)
    seen = on_rows if images else model.forward(weights, canvas, statistics=statistics)
    output = jax.nn.softmax(class_scores(seen.output))[:, -seen.output.shape[1] :] if model.classes else seen.output
    values = jnp.hstack([layer[:, : excerpt.MOST_UNITS] for layer in (*seen.activations, output)])
    if images:
        centred = jnp.where(sample.counted[:, None], values - mean_of(values, sample.counted), 0)
        pictures = jnp.vstack([canvas[0], centred.T @ canvas / sample.counted.sum()])
    else:
        pictures = jnp.hstack([canvas[:, : excerpt.MOST_UNITS], values]).T
    low, high = pictures.min(axis=1, keepdims=True), pictures.max(axis=1, keepdims=True)
    shades = jnp.round(255 * jnp.nan_to_num((pictures - low) / (high - low)))
    active = [mean_of((layer != 0) * 1.0, sample.counted) for layer in on_rows.activations]
    return shades.astype(np.uint8), jnp.hstack([low, high]), jnp.concatenate([jnp.zeros(0), *active])


def _input_names(data: Data) -> list[str]:
    names = list(data.rows.names)
    extra = {
        "squares": [f"{name}²" for name in names],
        "product": ["·".join(names[:2])],
        "polar": ["r", "cos θ", "sin θ"],
    }
    return [*names, *(name for feature in data.features for name in extra.get(feature, ()))][: excerpt.MOST_UNITS]


def _canvas(
    data: Data, view: DataView, points: DataPoints, units: int, rows: int
) -> tuple[tuple[int, int, int], np.ndarray]:
    """A picture's shape, and what `unit_pictures` paints it from."""
    if data.rows.images:
        pixels = data.raw_inputs[:rows].astype(np.float32)
        height, width, channels = data.rows.image_shape
        return (height, width, channels), xp.pad(pixels, ((0, rows - len(pixels)), (0, 0)))
    across, up = points["window"]
    if points["view"] == "curve":
        return (1, _CURVE_POINTS, 1), data.encode(xp.linspace(*across, _CURVE_POINTS)[:, None])
    side = int(np.clip(np.sqrt(_PIXELS / units), *_SIDES))
    return (side, side, 1), data.encode(plane_rows(data, (across, up[::-1]), view, side))


def diagram_of(run: Trained, view: DataView) -> Work[RunDiagram]:
    plan, model, images = run.plan, run.plan.config.model, run.plan.data.rows.images
    shown, points = excerpt.shown_widths(model, images), data_points(plan.data, view)
    sample = plan.data.sample(plan.data.train)
    sample = sample._replace(counted=np.arange(len(sample.counted)) < plan.values["train_end"])
    shape, canvas = _canvas(plan.data, view, points, sum(shown), len(sample.inputs))
    form = form_of(model, run.checkpoints)
    members, pixels = form.padded(run.checkpoints[:, 0]), math.prod(shape)
    if isinstance(form, PaddedForm) and points["view"] == "boundary":
        # A picture's size depends on the number of units. Repeated pixels leave its span as it is.
        canvas = np.pad(canvas, ((0, _SIDES[1] ** 2 - pixels), (0, 0)), "edge")
    units = yield from compiled(unit_pictures, (images,), form.model, members[0], sample, canvas)
    activation, loss = yield from _sampled(model)
    frames = []
    for index, member in enumerate(members):
        if index % max(1, CALL_WORK // (form.model.size * (len(sample.inputs) + len(canvas)))) == 0:
            yield SLOW
        pictures, span, active = map(xp.asarray, units(form.model, member, sample, canvas))
        frames.append((pictures[:, :pixels], span, active))
    pictures, span, active = (xp.stack(each) for each in zip(*frames, strict=True))
    pictures, span = (
        form.trimmed_units(each, 1 if images else shown[0], excerpt.MOST_UNITS) for each in (pictures, span)
    )
    cuts = excerpt.links_size(model, images) * np.arange(1, 4)
    gradient, update, links_kept, units_kept = xp.split(run.table[:, excerpt_columns(plan.config)], cuts, axis=1)
    with np.errstate(over="ignore"):
        weight = xp.stack([excerpt.links_of(model, images, weights) for weights in run.weights])
    return RunDiagram(
        step=run.steps.astype(np.float32),
        layers=excerpt.widths_of(model),
        shown=shown,
        skipped=[model.is_skipped(depth) for depth in range(len(model.hidden))],
        input_names=_input_names(plan.data),
        is_member=plan.config.ensemble > 1,
        activation=activation,
        loss=loss,
        weight=weight,
        gradient=gradient,
        update=update,
        links_kept=(links_kept != 0).astype(np.uint8),
        units_kept=(units_kept != 0).astype(np.uint8),
        active=form.trimmed_units(active),
        view=points["view"],
        window=points["window"],
        axes=points["axes"],
        picture_shape=shape,
        pictures=pictures,
        span=span,
    )

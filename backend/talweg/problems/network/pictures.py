"""What each run has learned, at every checkpoint: its boundary, its curve, or its first layer."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from typing_extensions import TypedDict

from talweg.core.arrays import Bytes, Floats
from talweg.core.stream import SLOW, Work
from talweg.core.tracing import plain, xp
from talweg.problems.network.compiling import CALL_WORK, compiled
from talweg.problems.network.data import Data
from talweg.problems.network.data_plane import data_plane
from talweg.problems.network.losses import class_scores, variance_of
from talweg.problems.network.model import Model
from talweg.problems.network.padding import form_of
from talweg.problems.network.plan import TrainingConfig, data_of, network_of
from talweg.problems.network.prediction import combined, member_outputs, values_of
from talweg.problems.network.training import Trained
from talweg.problems.subspace import mesh
from talweg.scene import Scene
from talweg.scene.base import Window
from talweg.scene.network_view import Axes

BOUNDARY_SIZE, CURVE_SIZE, MEMBER_SIZE = 48, 128, 32
_MOST_POINTS, _MOST_IMAGES, _MOST_UNITS = 1000, 40, 24
# Taking the likeliest class costs about as much, for each class, as this many parameters.
_CLASS_WORK = 100
_STRETCH = 6
_LEAST_SHARE = 1e-37


class DataView(NamedTuple):
    """How a scene's data is drawn."""

    axes: Axes
    marks_errors: bool

    @classmethod
    def of(cls, scene: Scene) -> "DataView":
        return cls(scene.view.network.axes, bool(network_of(scene).table and data_of(scene).rows.classes))


class DataPoints(TypedDict):
    """The data, in its own units, to draw predictions over: up to 1,000 rows, or 40 images."""

    view: Literal["boundary", "curve", "features", "gallery"]
    # What a boundary or curve spans. A curve of class probabilities runs from 0 to 1.
    window: Window
    axes: tuple[str, str]
    # Whether the axes are x and y, the coordinates of one plane, and so are drawn at equal scales.
    same_units: bool
    # With more than two inputs, a boundary is a slice: at each point, the others are what the axes predict of them.
    is_slice: bool
    is_projection: bool
    # Whether the frames say which rows are `wrong`.
    marks_errors: bool
    # Empty for images. On a curve of classes, y is 1 for every class but the first.
    x: Floats
    y: Floats
    # A class's index, or a regression's target from 0 to 1 as in `BoundaryFrames.value`.
    target: Floats
    is_test: Bytes
    # [row, *image_shape], from 0 to 255, top row first.
    images: Bytes
    image_shape: tuple[int, ...]


class BoundaryFrames(TypedDict):
    """[frame, size, size] over `DataPoints.window`, ends included, a row for each y from the lowest."""

    step: Floats
    size: int
    # From 0 to 255. A regression: the prediction, between the lowest and highest target.
    # Classes: the log odds of the second of two, or of `label` against the runner-up. Unlike a probability, these
    # change evenly across an edge, so they place it between nodes. They are `unit` × sinh(6 (value / 127.5 − 1)).
    value: Bytes
    unit: Floats
    # The likeliest class, if there are more than two.
    label: Bytes | None
    # [frame, row of `DataPoints`]: 1 where the run gets the class wrong. Only for a table of classes.
    wrong: Bytes | None
    # Of an ensemble that classifies, [frame, member, member_size, member_size]: each member's likeliest class, and
    # 255 tanh(odds / 8) for the log odds by which that leads.
    member_size: int
    member_label: Bytes | None
    member_lead: Bytes | None


class CurveFrames(TypedDict):
    """[frame, line, size] across `DataPoints.window`, for data with one input."""

    step: Floats
    size: int
    # `fit`, with `low` and `high` at one standard deviation under a Gaussian loss; or the classes.
    lines: tuple[str, ...]
    y: Floats
    wrong: Bytes | None
    # Of an ensemble, [frame, member, size]: each member's fit, or its probability of the last class.
    members: Floats | None


class FeatureFrames(TypedDict):
    """[frame, unit, 8, 8]: the weights into the first layer's first units. 128 is zero; each unit fills 1 to 255."""

    step: Floats
    units: int
    weights: Bytes


class GalleryFrames(TypedDict):
    """[frame, image of `DataPoints`]: the class that the run takes each for."""

    step: Floats
    guess: Bytes


def _bytes(shares: np.ndarray) -> np.ndarray:
    return xp.round(255 * xp.nan_to_num(shares).clip(0, 1)).astype(np.uint8)


def _span(values: np.ndarray) -> tuple[float, float]:
    margin = xp.where(xp.ptp(values), 0.08 * xp.ptp(values), xp.maximum(1, abs(values[0]) / 10))
    return plain(values.min() - margin), plain(values.max() + margin)


def _share_of_range(data: Data, values: np.ndarray) -> np.ndarray:
    return (values - data.raw_target.min()) / xp.where(xp.ptp(data.raw_target), xp.ptp(data.raw_target), 1)


def _is_gallery(data: Data) -> bool:
    """Weights make a picture only if they are those of grey pixels."""
    return data.rows.images and data.pixels[2:] != (1,)


def _shown_rows(data: Data) -> np.ndarray:
    if _is_gallery(data):
        return np.arange(data.size)[data.train if data.train < data.size else 0 :][:_MOST_UNITS]
    most = _MOST_IMAGES if data.rows.images else _MOST_POINTS
    return np.linspace(0, data.size - 1, min(data.size, most)).round().astype(int)


def data_points(data: Data, view: DataView) -> DataPoints:
    rows, inputs, target = data.rows, data.raw_inputs, data.raw_target.astype(float)
    shown, plane, is_curve = _shown_rows(data), data_plane(rows, view.axes), inputs.shape[1] == 1
    points = plane.points(inputs)
    x, y = points[:, 0], points[:, 1] if not is_curve else xp.sign(target) if rows.classes else target
    placed = shown[:0] if rows.images else shown
    return DataPoints(
        view="gallery" if _is_gallery(data) else "features" if rows.images else "curve" if is_curve else "boundary",
        window=(_span(x), _span(y)),
        axes=plane.names,
        same_units=not is_curve and plane.names == ("x", "y"),
        is_slice=inputs.shape[1] > 2 and not rows.images,
        is_projection=plane.is_projection,
        marks_errors=view.marks_errors,
        x=x[placed],
        y=y[placed],
        target=(target if rows.classes else _share_of_range(data, target))[shown].astype(np.float32),
        is_test=(shown >= data.train).astype(np.uint8),
        images=_bytes(inputs[shown if rows.images else shown[:0]] / rows.brightest),
        image_shape=rows.image_shape,
    )


def answer_at(config: TrainingConfig, of_members: bool, model: Model, numbers: Any, *given: Any) -> jax.Array:
    """Class probabilities, or the standardised fit and, for a Gaussian, its standard deviation."""
    config = config._replace(model=model)
    outputs = member_outputs(config, values_of(config, numbers), *given)
    output = outputs.reshape(-1, outputs.shape[2]) if of_members else combined(config, outputs)
    if config.model.classes:
        return jax.nn.softmax(class_scores(output).T, axis=0)
    return jnp.stack([output[:, 0], jnp.sqrt(variance_of(output))]) if config.model.loss == "gaussian" else output.T


def answers(
    training: Trained, raw: np.ndarray, keep: Callable[[np.ndarray], np.ndarray] = xp.asarray, of_members: bool = False
) -> Work[np.ndarray]:
    """For each checkpoint, what `keep` makes of its [answer, point], in the data's own units.

    With `of_members` the points come once for each member of an ensemble, in turn.
    """
    plan, steps = training.plan, training.taken_at.astype(np.int32)
    form = form_of(plan.config.model, training.checkpoints)
    config, scaling = plan.config.for_prediction()._replace(model=form.model), plan.data.target_scaling
    given, inputs = (form.model, *plan.arguments(config)), plan.data.encode(raw)
    checkpoints = form.padded(training.checkpoints)
    answer = yield from compiled(answer_at, (config, of_members), *given, checkpoints[0], steps[0], inputs)
    work = (config.passes * config.model.size + _CLASS_WORK * config.model.classes) * len(raw)
    frames: list[np.ndarray] = []
    for checkpoint, step in zip(checkpoints, steps, strict=True):
        if len(frames) % max(1, CALL_WORK // work) == 0:
            yield SLOW
        frame = xp.asarray(answer(*given, checkpoint, step, inputs))
        if not config.model.classes:
            frame = frame.astype(float) * scaling.spread + np.eye(len(frame), 1) * scaling.mean
        frames.append(keep(frame))
    return xp.array(frames)


def _errors(training: Trained, view: DataView) -> Work[np.ndarray | None]:
    data, shown = training.plan.data, _shown_rows(training.plan.data)
    if not view.marks_errors:
        return None
    guesses = yield from answers(training, data.given_inputs[shown], lambda shares: shares.argmax(axis=0))
    return (guesses != data.raw_target[shown]).astype(np.uint8)


def _odds_and_label(shares: np.ndarray) -> np.ndarray:
    label, floored = shares.argmax(axis=0), xp.maximum(shares, _LEAST_SHARE)
    if len(shares) == 2:
        return xp.log(floored[1:] / floored[:1])
    others = xp.where(np.arange(len(shares))[:, None] == label, 0, floored)
    return xp.array([xp.log(floored.max(axis=0) / others.max(axis=0)), label], np.float32)


def _label_and_lead(shares: np.ndarray) -> np.ndarray:
    lead = _bytes(xp.tanh(xp.abs(_odds_and_label(shares)[0]) / 8))
    return xp.array([shares.argmax(axis=0), lead], np.uint8)


def plane_rows(data: Data, window: Window, view: DataView, size: int) -> np.ndarray:
    """In the data's own units, the row at each of size × size points that span the window."""
    return data_plane(data.rows, view.axes).rows(mesh(window, size))


def boundary(training: Trained, window: Window, view: DataView) -> Work[BoundaryFrames]:
    data, classes = training.plan.data, training.plan.config.model.classes
    raw = plane_rows(data, window, view, BOUNDARY_SIZE)
    frames = yield from answers(training, raw, _odds_and_label if classes else xp.asarray)
    value = xp.nan_to_num(frames[:, 0])
    unit = xp.maximum(xp.abs(value).max(axis=1), 1e-6) / np.sinh(_STRETCH)
    shares = (1 + xp.arcsinh(value / unit[:, None]) / _STRETCH) / 2 if classes else _share_of_range(data, value)
    members = None
    if classes and training.plan.config.ensemble > 1:
        members = yield from answers(training, plane_rows(data, window, view, MEMBER_SIZE), _label_and_lead, True)
    return BoundaryFrames(
        step=training.steps.astype(np.float32),
        size=BOUNDARY_SIZE,
        value=_bytes(shares),
        unit=unit.astype(np.float32),
        label=frames[:, 1].astype(np.uint8) if classes > 2 else None,
        wrong=(yield from _errors(training, view)),
        member_size=MEMBER_SIZE,
        member_label=None if members is None else members[:, 0],
        member_lead=None if members is None else members[:, 1],
    )


def curve(training: Trained, window: Window, view: DataView) -> Work[CurveFrames]:
    x, config, members = xp.linspace(*window[0], CURVE_SIZE)[:, None], training.plan.config, None
    y = yield from answers(training, x)
    if config.ensemble > 1:
        line = -1 if config.model.classes else 0
        members = yield from answers(training, x, lambda each: each[line].astype(np.float32), True)
    lines = training.plan.data.rows.classes or ("fit",)
    if training.plan.config.model.loss == "gaussian":
        lines, y = ("fit", "low", "high"), y[:, :1] + y[:, 1:] * np.array([[0], [-1], [1]])
    step = training.steps.astype(np.float32)
    wrong = yield from _errors(training, view)
    return CurveFrames(step=step, size=CURVE_SIZE, lines=lines, y=y.astype(np.float32), wrong=wrong, members=members)


def gallery(training: Trained, window: Window, view: DataView) -> Work[GalleryFrames]:
    data = training.plan.data
    guess = yield from answers(training, data.raw_inputs[_shown_rows(data)], lambda shares: shares.argmax(axis=0))
    return GalleryFrames(step=training.steps.astype(np.float32), guess=guess.astype(np.uint8))


def features(training: Trained, window: Window, view: DataView) -> Work[FeatureFrames]:
    yield SLOW
    model, pixels = training.plan.config.model, len(training.plan.data.rows.names)
    tiles = xp.array([model.split(weights)[0]["weight"][:pixels, :_MOST_UNITS].T for weights in training.weights])
    scaled = tiles / xp.maximum(xp.abs(tiles).max(axis=2, keepdims=True), 1e-30)
    weights = xp.round(128 + 127 * scaled).astype(np.uint8)
    return FeatureFrames(step=training.steps.astype(np.float32), units=tiles.shape[1], weights=weights)

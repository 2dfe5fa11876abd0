"""A problem's loss and runs in two dimensions, and the small picture that is made from them."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from typing_extensions import TypedDict

from talweg.core.arrays import Floats
from talweg.core.stream import Work, finish
from talweg.scene import Scene
from talweg.scene.base import Point, Window

# A sketch's shape, and the most points in one of its strokes.
WIDE, HIGH = 4, 3
MOST_POINTS = 400
_CURVE_INK = "#8b949e"
StrokeKind = Literal["line", "dotted", "dots"]


class LossGrid(TypedDict):
    """The loss at size × size points that span the window, a row for each y."""

    window: Window
    size: int
    loss: Floats
    # The loss, mapped to 0..1 so that valleys show.
    height: Floats


class Plane(NamedTuple):
    window: Window
    axes: tuple[str, str]
    start: Point
    # By the index of each run that lies in it: [point, (x, y, the true loss)].
    paths: dict[int, np.ndarray]
    # (window, whether to sample it finely) -> the loss over it.
    grid: Callable[[Window, bool], Work[LossGrid]]
    # Of a function of one number, whose y is its loss: [point, (x, y)].
    curve: np.ndarray | None = None


class Stroke(TypedDict):
    """A path, or the points of one class. x and y run from 0 to 1, and y points up."""

    kind: StrokeKind
    color: int | str
    x: Floats
    y: Floats


class Sketch(NamedTuple):
    # A square grid of heights, which is stretched to the picture's shape.
    ground: np.ndarray | None
    strokes: list[Stroke]


def widened(window: Window, shape: float) -> Window:
    """The least window around this one whose width is `shape` times its height."""
    (x0, x1), (y0, y1) = window
    across, up = max(0, (y1 - y0) * shape - (x1 - x0)) / 2, max(0, (x1 - x0) / shape - (y1 - y0)) / 2
    return (x0 - across, x1 + across), (y0 - up, y1 + up)


def framed(window: np.ndarray) -> np.ndarray:
    """Widened to a sketch's shape, so that a round bowl looks round, unless the axes have different scales."""
    unit = np.ptp(window, axis=1) / (WIDE, HIGH)
    reach = (unit.max() if 0 < unit.max() < 4 * unit.min() else np.where(unit > 0, unit, 1)) * np.array((WIDE, HIGH))
    return window.mean(axis=1)[:, None] + np.outer(reach, (-0.5, 0.5))


def stroke(kind: StrokeKind, color: int | str, points: np.ndarray, window: np.ndarray) -> Stroke:
    x, y = ((points - window[:, 0]) / np.ptp(window, axis=1)).astype(np.float32).T
    return Stroke(kind=kind, color=color, x=x, y=y)


def plane_sketch(scene: Scene, plane: Plane | None) -> Sketch:
    if plane is None:
        return Sketch(None, [])
    window, strokes = np.array(scene.view.window or plane.window), []
    window = framed(window) if plane.curve is None else window
    for index, path in plane.paths.items():
        # Every early step is kept, since a run moves most at first.
        early, later = np.split(path[:, :2], [MOST_POINTS])
        points = np.vstack([early, later[:: 1 + len(later) // MOST_POINTS], path[-1:, :2]])
        strokes += [] if scene.runs[index].hidden else [stroke("line", scene.runs[index].color, points, window)]
    if plane.curve is not None:
        return Sketch(None, [stroke("line", _CURVE_INK, plane.curve[np.isfinite(plane.curve[:, 1])], window), *strokes])
    return Sketch(finish(plane.grid(window.tolist(), False))["height"], strokes)

"""A lesson's picture in the gallery, from its first scene: the paths on a surface, or a network's data."""

import json
from threading import Lock

import numpy as np
from cachetools import LRUCache

from talweg.api import running
from talweg.lessons.lesson import Lesson
from talweg.messages.core import GridAsk, Thumbnail
from talweg.messages.lessons import LessonPicture, Stroke
from talweg.problems.network.datasets import IMAGE_SIDE
from talweg.problems.network.plan import data_of
from talweg.scene import Scene, validated
from talweg.core.stream import SLOW, Slow, Work
from talweg.problems.surface.grid import grid

# The picture's shape. Images are laid out in as many columns and rows.
_WIDE, _HIGH = 4, 3
_MOST_POINTS = 400

_Drawing = tuple[Thumbnail | None, list[Stroke]]
_drawn: LRUCache[str, _Drawing] = LRUCache(maxsize=128)
_lock = Lock()


def picture(lesson: Lesson) -> Work[LessonPicture]:
    draft = lesson.steps[0].scene
    key = json.dumps(draft)
    with _lock:
        drawing = _drawn.get(key)
    if drawing is None:
        yield SLOW
        scene = validated(Scene, draft)
        drawing = (yield from _surface(scene)) if scene.surface else _data(scene)
        with _lock:
            _drawn[key] = drawing
    return LessonPicture(type="picture", lesson=lesson.id, ground=drawing[0], strokes=drawing[1])


def _framed(window: np.ndarray) -> np.ndarray:
    """Widened to the picture's shape, so that a round bowl looks round, unless the axes have different scales."""
    unit = np.ptp(window, axis=1) / (_WIDE, _HIGH)
    reach = (unit.max() if 0 < unit.max() < 4 * unit.min() else np.where(unit > 0, unit, 1)) * np.array((_WIDE, _HIGH))
    return window.mean(axis=1)[:, None] + np.outer(reach, (-0.5, 0.5))


def _shares(points: np.ndarray, window: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x, y = ((points - window[:, 0]) / np.ptp(window, axis=1)).astype(np.float32).T
    return x, y


def _ground(height: np.ndarray) -> Thumbnail:
    return Thumbnail(type="thumbnail", name="", size=len(height), height=height.astype(np.float32))


def _surface(scene: Scene) -> Work[_Drawing]:
    assert scene.surface
    window = _framed(np.array(scene.view.window or scene.surface.domain))
    ground = None
    for item in grid(scene, GridAsk(window=window.tolist(), fine=False)):
        if isinstance(item, Slow):
            yield item
        else:
            ground = _ground(item["height"].reshape(item["size"], -1))
    result = yield from running(scene)
    strokes = []
    for run, ran in zip(scene.runs, result.runs, strict=True):
        # Every early step is kept, since a run moves most at first.
        early, later = np.split(ran.path, [_MOST_POINTS])
        x, y = _shares(np.vstack([early, later[:: 1 + len(later) // _MOST_POINTS], ran.path[-1:]]), window)
        strokes += [] if run.hidden else [Stroke(kind="line", color=run.color, x=x, y=y)]
    return ground, strokes


def _data(scene: Scene) -> _Drawing:
    data = data_of(scene)
    inputs, target = data.raw_inputs[:_MOST_POINTS], data.raw_target[:_MOST_POINTS]
    if data.rows.images:
        return _ground(_mosaic(inputs)), []
    points = np.column_stack([inputs, target])[:, :2]
    margin = 0.08 * np.ptp(points, axis=0)
    window = _framed(np.column_stack([points.min(axis=0) - margin, points.max(axis=0) + margin]))
    classes = target if data.rows.classes else np.zeros(len(target), int)
    groups = ((int(label), _shares(points[classes == label], window)) for label in np.unique(classes))
    return None, [Stroke(kind="dots", color=label, x=x, y=y) for label, (x, y) in groups]


def _mosaic(inputs: np.ndarray) -> np.ndarray:
    """The first images as one square grid, bottom row first, which the page stretches to the picture's shape."""
    images = np.resize(inputs / inputs.max(), (_HIGH, _WIDE, IMAGE_SIDE, IMAGE_SIDE))
    spaced = np.pad(images, ((0, 0), (0, 0), (1, 1), (1, 1)))
    return np.kron(np.vstack([np.hstack(row) for row in spaced]), np.ones((_WIDE, _HIGH)))[::-1]

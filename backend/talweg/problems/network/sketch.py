"""A small picture of a network's data."""

import numpy as np

from talweg.problems.network.data import Data
from talweg.problems.plane import HIGH, MOST_POINTS, WIDE, Sketch, framed, stroke


def data_sketch(data: Data) -> Sketch:
    inputs, target = data.raw_inputs[:MOST_POINTS], data.raw_target[:MOST_POINTS]
    if data.rows.images:
        return Sketch(_mosaic(inputs.reshape(-1, *data.rows.image_shape).mean(axis=3)), [])
    points = np.column_stack([inputs, target])[:, :2]
    margin = 0.08 * np.ptp(points, axis=0)
    window = framed(np.column_stack([points.min(axis=0) - margin, points.max(axis=0) + margin]))
    classes = target if data.rows.classes else np.zeros(len(target), int)
    return Sketch(None, [stroke("dots", int(label), points[classes == label], window) for label in np.unique(classes)])


def _mosaic(inputs: np.ndarray) -> np.ndarray:
    """The first images as one square grid, bottom row first."""
    images = np.resize(inputs / inputs.max(), (HIGH, WIDE, *inputs.shape[1:]))
    spaced = np.pad(images, ((0, 0), (0, 0), (1, 1), (1, 1)))
    return np.kron(np.vstack([np.hstack(row) for row in spaced]), np.ones((WIDE, HIGH)))[::-1]

"""Reads the diagram's messages, as the page does."""

from itertools import pairwise

import numpy as np

from talweg.core.stream import items
from talweg.jobs import perform


def diagrams(scene, **ask):
    return list(items(perform("diagram", scene, ask)))


def layers_of(message, quantity, frame):
    """For each layer: its shown weights, their biases, and the RMS of all its weights."""
    values, found = message[quantity][frame].astype(float), []
    for before, after in pairwise(message["shown"]):
        matrix, bias, (rms,), values = np.split(values, np.cumsum([before * after, after, 1]))
        found.append((matrix.reshape(before, after), bias, rms))
    assert not len(values)
    return found


def sizes_of(message, quantity, frame):
    """The numbers under the layers."""
    return np.array([rms for *_, rms in layers_of(message, quantity, frame)])


def pictures_of(message, frame):
    """[unit, row, column] or [unit, row, column, channel], in the units' own values."""
    low, high = message["span"][frame].T[..., None]
    values = low + message["pictures"][frame] / 255 * (high - low)
    return values.reshape(-1, *message["picture_shape"]).squeeze()

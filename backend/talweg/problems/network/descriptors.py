"""Features that stand in for an image's pixels. Images are [image, row, column, channel], from 0 to 1."""

import numpy as np

from talweg.core.tracing import xp

LEVELS = 3
ORIENTATIONS, CELLS = 9, 2
WORDS, PATCH = 32, 3
# The vocabulary is learnt from this many images, in this many rounds of k-means.
VOCABULARY_IMAGES, ROUNDS = 48, 8
# A patch with less contrast than this stays faint.
_FAINT = 0.2


def _shares(choices: np.ndarray, count: int) -> np.ndarray:
    """How often each of `count` choices is made, along the last axis."""
    return (choices[..., None] == np.arange(count)).mean(axis=-2, dtype=float)


def histogram(images: np.ndarray) -> np.ndarray:
    """The share of the pixels in each box of the colour cube."""
    channels, level = images.shape[3], xp.clip(xp.floor(LEVELS * images), 0, LEVELS - 1)
    return _shares((level @ LEVELS ** np.arange(channels)[::-1]).reshape(len(images), -1), LEVELS**channels)


def hog(images: np.ndarray) -> np.ndarray:
    """Dalal and Triggs's histograms of oriented gradients, as `skimage.feature.hog` with one L2-normalised block."""
    count, cell = len(images), images.shape[1] // CELLS
    down = xp.pad(images[:, 2:] - images[:, :-2], ((0, 0), (1, 1), (0, 0), (0, 0)))
    across = xp.pad(images[:, :, 2:] - images[:, :, :-2], ((0, 0), (0, 0), (1, 1), (0, 0)))
    is_steepest = xp.hypot(down, across).argmax(axis=3)[..., None] == np.arange(images.shape[3])
    down, across = ((is_steepest * each).sum(axis=3, keepdims=True) for each in (down, across))
    direction = xp.floor(xp.arctan2(down, across) / np.pi * ORIENTATIONS) % ORIENTATIONS
    votes = (direction == np.arange(ORIENTATIONS)) * xp.hypot(down, across)
    cells = votes.reshape(count, CELLS, cell, CELLS, cell, ORIENTATIONS).mean(axis=(2, 4)).reshape(count, -1)
    return cells / xp.sqrt((cells**2).sum(axis=1, keepdims=True) + 1e-10)


def patches(images: np.ndarray) -> np.ndarray:
    """[image, patch, pixel]: every small square, with its mean colour taken out and its contrast evened."""
    count, side, _, channels = images.shape
    pixels = np.lib.stride_tricks.sliding_window_view(np.arange(side**2).reshape(side, side), (PATCH, PATCH))
    squares = xp.take(images.reshape(count, -1, channels), pixels.reshape(-1, PATCH**2), axis=1)
    centred = squares - squares.mean(axis=2, keepdims=True)
    # Of the channel that varies most, and with its first pixel low, so that neither colour nor ground matters.
    is_strongest = (centred**2).sum(axis=2).argmax(axis=2)[..., None, None] == np.arange(channels)
    patch = (is_strongest * centred).sum(axis=3)
    return xp.where(patch[..., :1] > 0, -patch, patch) / (xp.sqrt((patch**2).sum(axis=2, keepdims=True)) + _FAINT)


def _nearest(points: np.ndarray, words: np.ndarray) -> np.ndarray:
    return ((words**2).sum(axis=1) - 2 * points @ words.T).argmin(axis=-1)


def first_words(points: np.ndarray) -> np.ndarray:
    return points[np.linspace(0, len(points) - 1, WORDS).astype(int)]


def vocabulary(images: np.ndarray, count: int) -> np.ndarray:
    """[word, pixel]: Lloyd's k-means on patches of the first images, of which `count` are for training."""
    points = patches(images[: min(count, VOCABULARY_IMAGES)]).reshape(-1, PATCH**2)
    words = first_words(points)
    for _ in range(ROUNDS):
        belongs = (_nearest(points, words)[:, None] == np.arange(WORDS)) * 1.0
        size = belongs.sum(axis=0)[:, None]
        words = xp.where(size > 0, belongs.T @ points / xp.maximum(size, 1), words)
    return words


def described(name: str, images: np.ndarray, words: np.ndarray | None) -> np.ndarray:
    """By one of the `FEATURES` other than pixels."""
    if words is not None:
        return _shares(_nearest(patches(images), words), WORDS)
    return {"histogram": histogram, "hog": hog}[name](images)

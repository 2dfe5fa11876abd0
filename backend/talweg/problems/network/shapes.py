"""Small pictures of one coloured shape on a grey ground."""

import numpy as np

from talweg.core.tracing import xp

SIDE = 12
SHAPES = ("disc", "square", "triangle", "cross")
COLOURS = {"red": (0.9, 0.15, 0.15), "green": (0.15, 0.75, 0.2), "blue": (0.15, 0.3, 0.95), "yellow": (0.95, 0.85, 0.1)}


def _distance(shape: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Roughly how far each point lies outside its shape, which has a radius of about 1. Down is positive y."""
    across, down = xp.abs(x), xp.abs(y)
    longer, shorter = xp.maximum(across, down), xp.minimum(across, down)
    outlines = (
        xp.hypot(x, y) - 1,
        longer - 0.85,
        xp.maximum(y - 0.8, (2 * across - y - 1.1) / np.sqrt(5)),
        xp.maximum(longer - 1.1, shorter - 0.35),
    )
    return sum((shape == index) * outline for index, outline in enumerate(outlines))  # type: ignore[return-value]


def painted(shape: np.ndarray, colour: np.ndarray, noise: float, random: np.random.RandomState) -> np.ndarray:
    """[picture, row × column × channel], from 0 to 1. Place, size, tint and ground vary."""
    count, pixel = len(shape), np.arange(SIDE) - (SIDE - 1) / 2
    x, y, size, ground = random.uniform(-1, 1, (4, count, 1, 1))
    radius = 3.6 + 0.5 * size
    outside = _distance(shape[:, None, None], (pixel - 1.5 * x) / radius, (pixel[:, None] - 1.5 * y) / radius)
    cover = xp.clip(0.5 - radius * outside, 0, 1)[..., None]
    ink = xp.take(np.array(list(COLOURS.values())), colour, axis=0) + random.uniform(-0.15, 0.15, (count, 3))
    images = cover * ink[:, None, None] + (1 - cover) * (0.5 + 0.45 * ground[..., None])
    return xp.clip(images.reshape(count, -1) + noise * random.standard_normal((count, 3 * SIDE**2)), 0, 1)

"""What hyperparameter maps and the fair race need to know about a scene's problem."""

import math
from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from talweg.problems.surface.minima import answer
from talweg.jobs.shades import Shades
from talweg.messages.core import GridAsk
from talweg.scene import Scene
from talweg.core.stream import Slow
from talweg.problems.surface.grid import floor, grid
from talweg.problems.surface.inputs import surface_of

# Losses closer to the floor than this share of the surface's relief are equally good.
PRECISION = 1e-12


class LossScale(NamedTuple):
    floor: float
    # The span over which the loss above the floor is told apart.
    gaps: Shades


def yardstick(scene: Scene) -> Work[LossScale]:
    lowest = (yield from answer(floor(scene)))["loss"]
    sampled = (yield from answer(grid(scene, GridAsk(window=spec_of(scene).domain, fine=False))))["loss"]
    if not math.isfinite(lowest):
        return LossScale(0.0, Shades(PRECISION, 1))
    relief = float(np.quantile(sampled[np.isfinite(sampled)], 0.9)) - lowest
    # Below this, differences from the floor are its rounding.
    least = max(PRECISION * relief, 1e-14 * abs(lowest), 1e-280)
    return LossScale(lowest, Shades(least, max(relief, 100 * least)))

"""Log scales of 256 levels, on which a map's values travel as bytes."""

from typing import NamedTuple

import numpy as np


class Shades(NamedTuple):
    low: float
    high: float

    @classmethod
    def of_steps(cls, steps: int) -> "Shades":
        return cls(1, max(steps, 2))

    @property
    def levels(self) -> np.ndarray:
        return np.geomspace(self.low, self.high, 256)

    def of(self, values: np.ndarray) -> np.ndarray:
        """The nearest level to each value. NaN gets the highest."""
        inside = np.maximum(np.fmin(values, self.high), self.low)
        return np.rint(np.log(inside / self.low) * (255 / np.log(self.high / self.low))).astype(np.uint8)

"""Data as programs take it: shuffled, split, filled, standardised, and padded so that nearby sizes share a program."""

from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from talweg.problems.network.datasets import Rows
from talweg.problems.network.seeding import stream

# A standardised test value is cut off here, where float32 can still square it.
_FARTHEST = 1e12


def bucket(count: int, least: int = 8) -> int:
    """The next power of two."""
    return max(least, 1 << (count - 1).bit_length())


def padded(array: np.ndarray, length: int) -> np.ndarray:
    whole = np.zeros((length, *array.shape[1:]), array.dtype)
    whole[: len(array)] = array
    return whole


class Sample(NamedTuple):
    """Training rows, with their padding."""

    inputs: Any
    target: Any
    counted: Any


class Scaling:
    """Standardises columns as the training rows were. A constant column becomes zero."""

    def __init__(self, training: np.ndarray, axis: int | None = 0) -> None:
        self.mean = training.mean(axis=axis)
        self.spread = np.where(np.ptp(training, axis=axis) > 0, training.std(axis=axis), 0)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        scaled = (values - self.mean) / np.where(self.spread > 0, self.spread, np.inf)
        return scaled.clip(-_FARTHEST, _FARTHEST)


def _known_means(values: np.ndarray) -> np.ndarray:
    """Each column's mean without its gaps. Clipped, so that rounding cannot make a constant column vary."""
    known = np.ma.masked_invalid(values)
    return np.ma.filled(np.ma.clip(known.mean(axis=0), known.min(axis=0), known.max(axis=0)), 0.0)


class Data:
    """The first `train` rows are for training, and the rest of the `size` for testing.

    Scales, and the means that fill gaps, come from the first `fitted` rows alone: by default all the training rows.
    """

    def __init__(
        self, rows: Rows, size: int, test_share: float, features: tuple[str, ...], seed: int, fitted: int | None = None
    ) -> None:
        self.rows, self.size, self.features = rows, size, features
        self._arguments = rows, size, test_share, features, seed
        self.train = max(1, size - round(size * test_share))
        order = stream(seed, "split").permutation(rows.candidates(size))[:size]
        fit = order[: fitted or self.train]
        self._means = _known_means(rows.inputs[fit])
        self.raw_inputs, self.raw_target = self._filled(rows.inputs[order]), rows.target[order]
        # Pixels share one scale, so that an image can be shifted and a rarely inked pixel is not blown up.
        self._input_scaling = Scaling(self.raw_inputs[: len(fit)], None if rows.images else 0)
        self._feature_scaling = Scaling(self._features(self._input_scaling(self.raw_inputs[: len(fit)])))
        self.target_scaling = Scaling(rows.target[fit])
        self.inputs = padded(self.encode(self.raw_inputs), bucket(size, 64))

    def fitted_on(self, count: int) -> "Data":
        """The same rows, for a run that trains on the first `count` and validates on others."""
        return prepared(*self._arguments, count)

    @property
    def unit(self) -> float:
        """One unit of a regression's standardised target, in the units that all the training rows would give it."""
        own, shared = self.target_scaling.spread, Scaling(self.raw_target[: self.train]).spread
        return float(own / shared) if own and not self.rows.classes else 1.0

    @cached_property
    def target(self) -> np.ndarray:
        classes = len(self.rows.classes)
        target = np.eye(classes)[self.raw_target] if classes else self.target_scaling(self.raw_target)[:, None]
        return padded(target.astype(np.float32), len(self.inputs))

    @property
    def blank(self) -> float:
        """A pixel with no ink."""
        return float(self._input_scaling(np.zeros(1))[0])

    def encode(self, raw: np.ndarray) -> np.ndarray:
        """What the network is given for points in the data's own units."""
        plain = self._input_scaling(self._filled(raw))
        return np.hstack([plain, self._feature_scaling(self._features(plain))]).astype(np.float32)

    def sample(self, most: int) -> Sample:
        count = min(most, self.train)
        length = bucket(count, 64)
        return Sample(self.inputs[:length], self.target[:length], np.arange(length) < count)

    def _filled(self, raw: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(raw), self._means, raw)

    def _features(self, plain: np.ndarray) -> np.ndarray:
        columns = [plain**2 if "squares" in self.features else plain[:, :0]]
        if "product" in self.features:
            columns.append(plain.prod(axis=1))
        if "polar" in self.features:
            angle = np.arctan2(plain[:, 1], plain[:, 0])
            columns += [np.hypot(*plain.T), np.cos(angle), np.sin(angle)]
        return np.column_stack(columns)


prepared = lru_cache(maxsize=16)(Data)

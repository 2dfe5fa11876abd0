"""Data as programs take it: shuffled, split, filled, standardised, and padded so that nearby sizes share a program."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from jax.tree_util import register_dataclass

from talweg.core.tracing import cached, first_rows, is_traced, plain, xp
from talweg.problems.network.datasets import Rows
from talweg.problems.network.descriptors import described, vocabulary
from talweg.problems.network.seeding import stream
from talweg.scene.network import FEATURES

# A standardised test value is cut off here, where float32 can still square it.
_FARTHEST = 1e12
_LEAST_ROWS = 64
# Marks a field that stays as it is when the others are traced.
STATIC = {"static": True}


def bucket(count: int, least: int = 8) -> int:
    """The next power of two."""
    return max(least, 1 << (count - 1).bit_length())


def padded(array: np.ndarray, length: int) -> np.ndarray:
    if len(array) == length:
        return array
    whole = np.zeros((length, *array.shape[1:]), array.dtype)
    whole[: len(array)] = array
    return whole


class Sample(NamedTuple):
    """Training rows, with their padding."""

    inputs: Any
    target: Any
    counted: Any


def _bounds(values: np.ndarray, where: Any, axis: int | None = 0) -> tuple[np.ndarray, np.ndarray]:
    return xp.min(values, axis, initial=np.inf, where=where), xp.max(values, axis, initial=-np.inf, where=where)


class Scaling(NamedTuple):
    """Standardises columns as the training rows were. A constant column becomes zero."""

    mean: Any
    spread: Any

    @classmethod
    def of(cls, values: np.ndarray, count: int, axis: int | None = 0) -> "Scaling":
        """Fitted on the first `count` rows."""
        training, where = first_rows(values.astype(float, copy=False), count)
        low, high = _bounds(training, where, axis)
        return cls(xp.mean(training, axis, where=where), xp.where(high > low, xp.std(training, axis, where=where), 0))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return xp.clip((values - self.mean) / xp.where(self.spread > 0, self.spread, np.inf), -_FARTHEST, _FARTHEST)


def known_means(values: np.ndarray, count: int) -> np.ndarray:
    """Each column's mean without its gaps. Clipped, so that rounding cannot make a constant column vary."""
    training, where = first_rows(values, count)
    known = where & ~xp.isnan(training)
    mean = xp.where(known, training, 0).sum(axis=0) / xp.maximum(1, known.sum(axis=0))
    return xp.where(known.any(axis=0), xp.clip(mean, *_bounds(training, known)), 0)


def filled(raw: np.ndarray, means: np.ndarray) -> np.ndarray:
    return xp.where(xp.isnan(raw), means, raw)


def _descriptor(features: tuple[str, ...]) -> str | None:
    return next((name for name in features if name in FEATURES.choices), None)


def _as_images(rows: Rows, raw: np.ndarray) -> np.ndarray:
    return raw.reshape(-1, *rows.image_shape) / rows.brightest


def _described(rows: Rows, features: tuple[str, ...], words: np.ndarray | None, raw: np.ndarray) -> np.ndarray:
    name = _descriptor(features)
    return described(name, _as_images(rows, raw), words) if name else raw


def _extra_inputs(features: tuple[str, ...], scaled: np.ndarray) -> np.ndarray:
    columns = [scaled**2 if "squares" in features else scaled[:, :0]]
    if "product" in features:
        columns.append(scaled.prod(axis=1))
    if "polar" in features:
        angle = xp.arctan2(scaled[:, 1], scaled[:, 0])
        columns += [xp.hypot(*scaled.T), xp.cos(angle), xp.sin(angle)]
    return xp.column_stack(columns)


@register_dataclass
@dataclass(frozen=True, eq=False)
class Data:
    """The first `train` rows are for training, and the rest for testing."""

    rows: Rows = field(metadata=STATIC)
    train: int = field(metadata=STATIC)
    features: tuple[str, ...] = field(metadata=STATIC)
    # In the data's own units: with the gaps, and with `means` in their place.
    given_inputs: np.ndarray
    raw_inputs: np.ndarray
    raw_target: np.ndarray
    means: np.ndarray
    input_scaling: Scaling
    feature_scaling: Scaling
    target_scaling: Scaling
    # The vocabulary, if images are given as visual words.
    words: np.ndarray | None = None
    # As the network is given them.
    inputs: Any = None
    target: Any = None

    @property
    def size(self) -> int:
        return len(self.raw_target)

    def fitted_on(self, count: int) -> "Data":
        """The same rows, for a run that trains on the first `count` and validates on others."""
        return self if not is_traced(count) and count == self.train else _refitted(self, count)

    @property
    def unit(self) -> float:
        """One unit of a regression's standardised target, in the units that all the training rows would give it."""
        if self.rows.classes:
            return 1.0
        own, shared = self.target_scaling.spread, Scaling.of(self.raw_target, self.train).spread
        return plain(xp.where(own > 0, own, 1) / xp.where(own > 0, shared, 1))

    @property
    def pixels(self) -> tuple[int, ...]:
        """The shape of the image that the first inputs make up, if they are its pixels."""
        return () if _descriptor(self.features) else self.rows.image_shape

    @property
    def blank(self) -> float:
        """A pixel with no ink."""
        return plain(self.input_scaling(np.zeros(1))[0]) if self.pixels else 0.0

    def encode(self, raw: np.ndarray) -> np.ndarray:
        """What the network is given for points in the data's own units."""
        return self.standardised(_described(self.rows, self.features, self.words, filled(raw, self.means)))

    def standardised(self, inputs: np.ndarray) -> np.ndarray:
        scaled = self.input_scaling(inputs)
        return xp.hstack([scaled, self.feature_scaling(_extra_inputs(self.features, scaled))]).astype(np.float32)

    def room_for(self, count: int) -> int:
        """The rows of an array that holds so many. A translated program serves one size, so it needs no padding."""
        return count if is_traced(self.raw_inputs) else bucket(count, _LEAST_ROWS)

    def sample(self, most: int) -> Sample:
        length = self.room_for(count := min(most, self.train))
        return Sample(self.inputs[:length], self.target[:length], np.arange(length) < count)


def _fitted(rows: Rows, train: int, features: tuple[str, ...], inputs: Any, target: Any, count: int) -> Data:
    """Scales, and the means that fill gaps, come from the first `count` rows alone."""
    means = known_means(inputs, count)
    raw = filled(inputs, means) if rows.gaps else inputs
    words = vocabulary(_as_images(rows, raw), train) if "words" in features else None
    given = _described(rows, features, words, raw)
    # Pixels share one scale, so that an image can be shifted and a rarely inked pixel is not blown up.
    scaling = Scaling.of(given, count, None if rows.images and given is raw else 0)
    scalings = scaling, Scaling.of(_extra_inputs(features, scaling(given)), count), Scaling.of(target, count)
    data = Data(rows, train, features, inputs, raw, target, means, *scalings, words)
    wanted = target[:, None] == np.arange(len(rows.classes)) if rows.classes else data.target_scaling(target)[:, None]
    length = data.room_for(data.size)
    return replace(
        data, inputs=padded(data.standardised(given), length), target=padded(wanted.astype(np.float32), length)
    )


@cached(16)
def _refitted(data: Data, count: int) -> Data:
    return _fitted(data.rows, data.train, data.features, data.given_inputs, data.raw_target, count)


@cached(16)
def prepared(rows: Rows, size: int, test_share: float, features: tuple[str, ...], seed: int) -> Data:
    train, candidates = max(1, size - round(size * test_share)), rows.candidates(size)
    order = stream(seed, "split").permutation(len(candidates))[:size]
    chosen = xp.take(candidates, order) if rows.gaps else order
    return _fitted(rows, train, features, xp.take(rows.inputs, chosen, axis=0), xp.take(rows.target, chosen), train)

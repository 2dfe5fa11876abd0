"""The data sets, each with a network that suits it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from talweg.core.limits import MAX_CELLS, MAX_ROWS
from talweg.core.tracing import cached, xp
from talweg.problems.network import shapes
from talweg.problems.network.seeding import stream

_DIGIT_SIDE = 8


@dataclass(frozen=True, eq=False)
class Rows:
    """Data in its own units, before it is split."""

    # NaN marks a gap.
    inputs: np.ndarray
    # A number, or an index into `classes`.
    target: np.ndarray
    classes: tuple[str, ...] = ()
    names: tuple[str, ...] = ("x", "y")
    target_name: str = "class"
    # For images: rows, columns and channels, and the value of a full pixel.
    image_shape: tuple[int, ...] = ()
    brightest: float = 1
    # The mean target at given inputs, if that is known.
    truth: Callable[[np.ndarray], np.ndarray] | None = None
    # What a table lost on the way.
    rows_left_out: int = 0
    # Each column that is neither an input nor the target, with the reason if it was not the user's choice.
    ignored: Mapping[str, str] = field(default_factory=dict)
    # How many values each input column lacks, if any.
    gaps: Mapping[str, int] = field(default_factory=dict)

    @property
    def images(self) -> bool:
        return bool(self.image_shape)

    @property
    def most(self) -> int:
        """The largest size that a scene can use."""
        return min(len(self.inputs), MAX_CELLS // len(self.names))

    def candidates(self, size: int) -> np.ndarray:
        """The rows from which `size` are drawn: those with no gap, if there are enough."""
        everyone = np.arange(len(self.inputs))
        complete = everyone[~np.isnan(self.inputs).any(axis=1)] if self.gaps else everyone
        return complete if size <= len(complete) else everyone


Generator = Callable[[int, float, np.random.RandomState], Rows]


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    title: str
    teaches: str
    # None where the rows are given, not generated.
    generate: Generator | None
    hidden: tuple[int, ...] = (8, 8)
    activation: str = "tanh"
    size: int = 500
    noise: float = 0.0
    steps: int = 1000
    race: tuple[str, ...] = ("sgd", "momentum", "adam")
    credit: str = ""
    # The most rows that it generates.
    most: int = MAX_ROWS

    def rows(self, size: int, noise: float, seed: int) -> Rows:
        return _generated(self.generate, min(size, self.most), noise, seed) if self.generate else _digits()


@cached(32)
def _generated(generate: Generator, size: int, noise: float, seed: int) -> Rows:
    return generate(size, noise, stream(seed, "data"))


@cache
def _digits() -> Rows:
    with np.load(Path(__file__).with_name("digits.npz")) as file:
        pixels, labels = file["pixels"].astype(float), file["labels"].astype(int)
    names = tuple(f"pixel {index}" for index in range(_DIGIT_SIDE**2))
    return Rows(pixels, labels, tuple("0123456789"), names, "digit", (_DIGIT_SIDE, _DIGIT_SIDE, 1), brightest=16)


def _in_plane(classes: int, place: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]) -> Generator:
    """`place` gives the x and y of each row, from its class and two uniform numbers."""

    def generate(size: int, noise: float, random: np.random.RandomState) -> Rows:
        label = np.arange(size) % classes
        inputs = place(label, *random.random_sample((2, size))).T + noise * random.standard_normal((size, 2))
        return Rows(inputs, label, tuple("ABCD"[:classes]))

    return generate


def _turn(share: np.ndarray) -> np.ndarray:
    return xp.stack([xp.cos(2 * np.pi * share), xp.sin(2 * np.pi * share)])


def _spiral(label: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    radius = 0.1 + 0.9 * u**0.7
    return radius * _turn(1.5 * radius + label / 2)


def _xor(label: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    x = 2 * u - 1
    return xp.stack([x + 0.05 * xp.sign(x), xp.sign(x) * (1 - 2 * label) * (v + 0.05)])


def _wave(outlier_share: float) -> Generator:
    def curve(inputs: np.ndarray) -> np.ndarray:
        return xp.sin(4 * inputs[:, 0]) + 0.5 * inputs[:, 0]

    def truth(inputs: np.ndarray) -> np.ndarray:
        return curve(inputs) + 2.5 * outlier_share

    def generate(size: int, noise: float, random: np.random.RandomState) -> Rows:
        inputs = random.uniform(-1, 1, size)[:, None]
        outliers = (random.random_sample(size) < outlier_share) * random.uniform(1.5, 3.5, size)
        y = curve(inputs) + noise * random.standard_normal(size) + outliers
        return Rows(inputs, y, names=("x",), target_name="y", truth=truth)

    return generate


def _arm(arm: np.ndarray, u: np.ndarray, turned: float = 0) -> np.ndarray:
    radius = 0.15 + 0.85 * u**0.7
    return radius * _turn(0.6 * radius + arm / 4 + turned)


def _pictures(target: str) -> Generator:
    """Of which either the shape or the colour is to be told."""

    def generate(size: int, noise: float, random: np.random.RandomState) -> Rows:
        colour, shape = np.divmod(np.arange(size) % (len(shapes.COLOURS) * len(shapes.SHAPES)), len(shapes.SHAPES))
        label, classes = {"shape": (shape, shapes.SHAPES), "colour": (colour, tuple(shapes.COLOURS))}[target]
        names = tuple(f"pixel {index} {channel}" for index in range(shapes.SIDE**2) for channel in "RGB")
        inputs = shapes.painted(shape, colour, noise, random)
        return Rows(inputs, label, classes, names, target, (shapes.SIDE, shapes.SIDE, 3))

    return generate


DATASETS = {
    dataset.name: dataset
    for dataset in (
        Dataset(
            "spirals",
            "Spirals",
            "A long plateau, which some optimizers leave much sooner than others.",
            _in_plane(2, _spiral),
            hidden=(16, 16, 16),
            noise=0.03,
            steps=2000,
        ),
        Dataset(
            "moons",
            "Moons",
            "A straight line gets most rows right; the rest need a bend.",
            _in_plane(2, lambda label, u, v: (1 - 2 * label) * (_turn(u / 2) - np.array([[0.5], [0.25]]))),
            noise=0.15,
        ),
        Dataset(
            "circles",
            "Circles",
            "No line separates them, until the inputs are squared.",
            _in_plane(2, lambda label, u, v: (1 - 0.55 * label) * _turn(u)),
            noise=0.1,
        ),
        Dataset("xor", "XOR", "It needs a hidden layer, or the product of its inputs.", _in_plane(2, _xor), noise=0.03),
        Dataset(
            "blobs",
            "Blobs",
            "Three classes that need no hidden layer, so the loss is convex.",
            _in_plane(3, lambda label, u, v: 0.7 * _turn(label / 3 + 0.25)),
            hidden=(),
            noise=0.3,
        ),
        Dataset(
            "regression",
            "Regression with outliers",
            "Outliers pull a squared loss off the curve; L1 and Huber resist them.",
            _wave(0.08),
            hidden=(16, 16),
            size=200,
            noise=0.1,
        ),
        Dataset(
            "wave",
            "Noisy wave",
            "The true curve is known, so an ensemble's error splits into bias², variance and noise.",
            _wave(0),
            hidden=(16,),
            size=200,
            noise=0.25,
        ),
        Dataset(
            "arms",
            "Four arms",
            "A class for each arm of a spiral. What a network learns here carries over to Paired arms.",
            _in_plane(4, lambda label, u, v: _arm(label, u)),
            hidden=(16, 16),
            noise=0.03,
        ),
        Dataset(
            "paired_arms",
            "Paired arms",
            "Four arms turned a little, with neighbours in the same class: a task to transfer to.",
            _in_plane(2, lambda label, u, v: _arm(2 * label + (v < 0.5), u, 0.03)),
            hidden=(16, 16),
            noise=0.03,
        ),
        Dataset(
            "digits",
            "Handwritten digits",
            "Real images of 8×8 pixels, few enough to overfit.",
            None,
            hidden=(64,),
            activation="relu",
            size=MAX_ROWS,
            credit="E. Alpaydin and C. Kaynak (1998), Optical Recognition of Handwritten Digits, "
            "UCI Machine Learning Repository, CC BY 4.0",
        ),
        *(
            Dataset(name, title, teaches, _pictures(target), (16,), "relu", 600, 0.03, 600, most=2000)
            for name, title, target, teaches in (
                (
                    "shapes",
                    "Shapes in colour",
                    "shape",
                    "Hard to tell from pixels, and easy from their edges: try HoG.",
                ),
                (
                    "colours",
                    "Colours of shapes",
                    "colour",
                    "The same pictures, but now a colour histogram is the feature.",
                ),
            )
        ),
    )
}
# Its rows are in the scene.
TABLE = Dataset("table", "Your own data", "", None, hidden=(16, 16), size=MAX_ROWS)

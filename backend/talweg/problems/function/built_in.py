"""The built-in losses that are no formula. Their data is synthetic, and the same for every seed.

Each runs as NumPy and on tracers. `modes` takes a stack of points too.
"""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np

from talweg.core.tracing import xp
from talweg.problems.function.loss import Function, Sliders

# The most directions whose errors are followed.
_MODES = 7
_ROWS = 256


def _falling(kappa: Any, count: int) -> Any:
    """From 1 down to 1/kappa, by equal factors."""
    return kappa ** -np.linspace(0, 1, count)


def _orthogonal(seed: int, size: int) -> np.ndarray:
    q, r = np.linalg.qr(np.random.RandomState(seed).standard_normal((size, size)))
    return q * np.sign(np.diag(r))


def _some(count: int) -> np.ndarray:
    """The places of the first, the last, and a few evenly between."""
    return np.unique(np.linspace(0, count - 1, _MODES).round().astype(int))


@dataclass(frozen=True)
class Quadratic(Function):
    n: int
    spectrum: str

    def start(self) -> np.ndarray:
        return np.ones(self.n)

    def prepared(self, sliders: Sliders) -> Sliders:
        """Eigenvalues from 1 down to 1/kappa. Each steep axis turns toward a flat one, the first to the last."""
        share, least = np.linspace(0, 1, self.n), 1 / sliders["kappa"]
        power = share if self.spectrum == "geometric" else share.round()
        eigenvalues = (1 - share) + share * least if self.spectrum == "linear" else least**power
        side, angle = np.sign(np.arange(self.n) - (self.n - 1) / 2), sliders["rotation"] * (np.pi / 180)
        return {"eigenvalues": eigenvalues, "cos": xp.where(side == 0, 1, xp.cos(angle)), "sin": side * xp.sin(angle)}

    def __call__(self, point: Any, sliders: Sliders) -> Any:
        return (sliders["eigenvalues"] * (sliders["cos"] * point + sliders["sin"] * point[::-1]) ** 2).sum() / 2

    def modes(self, point: Any, sliders: Sliders) -> tuple[Any, Any]:
        some = _some(self.n) if self.spectrum != "two_clusters" else np.array([0, self.n - 1])
        along = sliders["cos"][some] * point[..., some] + sliders["sin"][some] * point[..., self.n - 1 - some]
        return xp.abs(along), sliders["eigenvalues"][some]


@dataclass(frozen=True)
class LeastSquares(Function):
    n: int

    def start(self) -> np.ndarray:
        return np.zeros(self.n)

    @property
    def rows(self) -> int:
        return _ROWS

    @property
    def work(self) -> int:
        return _ROWS * (10 + self.n)

    @cached_property
    def data(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Standard normal features, true weights, and each row's noise."""
        random = np.random.RandomState(0)
        # Short numbers keep an exported page small.
        features = random.standard_normal((_ROWS, self.n)).round(2)
        return features, random.standard_normal(self.n), random.standard_normal(_ROWS)

    def prepared(self, sliders: Sliders) -> Sliders:
        (features, truth, noise), scales = self.data, _falling(sliders["kappa"], self.n) ** 0.5
        return {**sliders, "scales": scales, "target": xp.matmul(features, scales * truth) + sliders["sigma"] * noise}

    def _outputs(self, point: Any, sliders: Sliders) -> tuple[Any, Any]:
        """The model's, and the noisy truth."""
        return xp.matmul(self.data[0], sliders["scales"] * point), sliders["target"]

    def __call__(self, point: Any, sliders: Sliders) -> Any:
        made, target = self._outputs(point, sliders)
        return (made - target) ** 2 / 2

    @cached_property
    def _unexplained(self) -> float:
        """The mean square of the noise that no weights can fit, whatever the features' scales."""
        features, _, noise = self.data
        return float(np.mean((noise - features @ np.linalg.lstsq(features, noise, rcond=None)[0]) ** 2))

    def lowest(self, sliders: Sliders) -> Any:
        return sliders["sigma"] ** 2 * self._unexplained / 2


@dataclass(frozen=True)
class Logistic(LeastSquares):
    def __call__(self, point: Any, sliders: Sliders) -> Any:
        score, target = self._outputs(point, sliders)
        return xp.logaddexp(0.0, xp.where(target > 0, -score, score)) + sliders["penalty"] * (point**2).sum() / 2

    def lowest(self, sliders: Sliders) -> Any:
        return np.nan


@dataclass(frozen=True)
class Factorisation(Function):
    side: int
    rank: int

    def start(self) -> list[np.ndarray]:
        return list((0.01 * np.random.RandomState(0).standard_normal((2, self.side, self.rank))).round(4))

    @property
    def work(self) -> int:
        return self.side**2 * (5 + self.rank)

    @cached_property
    def _directions(self) -> tuple[np.ndarray, np.ndarray]:
        """Those of the target, which has rank 3."""
        return _orthogonal(1, self.side)[:, :3], _orthogonal(2, self.side)[:, :3]

    def prepared(self, sliders: Sliders) -> Sliders:
        (left, right), strengths = self._directions, _falling(sliders["kappa"], 3)
        return {"strengths": strengths, "target": xp.matmul(strengths * left, right.T)}

    def __call__(self, point: Any, sliders: Sliders) -> Any:
        u, v = point
        return ((u @ v.T - sliders["target"]) ** 2).sum() / 2

    def lowest(self, sliders: Sliders) -> Any:
        """By Eckart and Young, the directions past its rank are left."""
        return ((np.arange(3) >= self.rank) * sliders["strengths"] ** 2).sum() / 2

    def modes(self, point: Any, sliders: Sliders) -> tuple[Any, Any]:
        (u, v), (left, right), strengths = point, self._directions, sliders["strengths"]
        return xp.linalg.norm(u @ (xp.swapaxes(v, -1, -2) @ right) - strengths * left, axis=-2), strengths


@dataclass(frozen=True)
class DeepLinear(Function):
    depth: int
    width: int

    def start(self) -> list[np.ndarray]:
        drawn = np.random.RandomState(0).standard_normal((self.depth, self.width, self.width))
        return list((0.5 * drawn / self.width**0.5).round(4))

    @property
    def work(self) -> int:
        return (1 + self.depth) * self.width**3

    @cached_property
    def _matrices(self) -> tuple[np.ndarray, np.ndarray]:
        """The target, and the inputs' principal directions."""
        return _orthogonal(1, self.width), _orthogonal(2, self.width)

    def _errors(self, point: Any) -> Any:
        """A column for each direction of the inputs."""
        target, directions = self._matrices
        return (reduce(lambda product, layer: layer @ product, point) - target) @ directions

    def prepared(self, sliders: Sliders) -> Sliders:
        return {"variances": _falling(sliders["kappa"], self.width)}

    def __call__(self, point: Any, sliders: Sliders) -> Any:
        return (sliders["variances"] * self._errors(point) ** 2).sum() / 2

    def modes(self, point: Any, sliders: Sliders) -> tuple[Any, Any]:
        some = _some(self.width)
        return xp.linalg.norm(self._errors(point)[..., some], axis=-2), sliders["variances"][some]


@dataclass(frozen=True)
class Smoothing(Function):
    side: int

    def start(self) -> np.ndarray:
        return np.zeros((self.side, self.side))

    @cached_property
    def marks(self) -> np.ndarray:
        """1 on a ring, −1 on a bar and on a dot within the ring, and 0 on the pixels that are not known."""
        y, x = (np.indices((self.side, self.side)) + 0.5) / self.side
        radius, pixel = np.hypot(x - 0.4, y - 0.4), 1 / self.side
        ring, dot = np.abs(radius - 0.26) < 0.55 * pixel, radius < max(0.04, 0.75 * pixel)
        bar = (np.abs(x + y - 1.6) < 0.7 * pixel) & (np.abs(x - y) < 0.25)
        return np.where(dot | bar, -1.0, ring)

    def __call__(self, point: Any, sliders: Sliders) -> Any:
        rough = ((point[1:] - point[:-1]) ** 2).sum() + ((point[:, 1:] - point[:, :-1]) ** 2).sum()
        return (((self.marks != 0) * (point - self.marks) ** 2).sum() + sliders["mu"] * rough) / 2

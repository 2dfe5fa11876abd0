"""A Hessian's eigenvalues from its products with vectors, by Lanczos's method."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from talweg.core.stream import Work
from talweg.core.tracing import assigned, first_rows, repeated, xp

STEPS = 40
# The search for the top one stops once its answer is surely within this share of an eigenvalue.
# The true error is about its square.
_RESIDUAL = 3e-3

Product = Callable[[np.ndarray], np.ndarray]


class _Krylov(NamedTuple):
    size: Any
    basis: np.ndarray
    # The lower half of the Hessian in that basis, and the part of the last product that lies outside it.
    reduced: np.ndarray
    rest: np.ndarray
    is_finite: Any

    @classmethod
    def begin(cls, probe: np.ndarray, most: int = STEPS) -> "_Krylov":
        """The basis has the precision of the probe."""
        count = min(most, len(probe))
        return cls(0, np.zeros((count, len(probe)), probe.dtype), np.zeros((count, count)), probe, True)

    def grown(self, times_hessian: Product) -> "_Krylov":
        size, direction = self.size + 1, self.rest / xp.linalg.norm(self.rest)
        basis = assigned(self.basis, self.size, direction)
        product = xp.asarray(times_hessian(direction)).astype(float)
        is_finite = xp.isfinite(product).all()
        product, (known, _) = xp.where(is_finite, product, 0), first_rows(basis, size)
        along = xp.einsum("kp,p->k", known, product)
        rest = product - xp.einsum("k,kp->p", along, known)
        return _Krylov(size, basis, assigned(self.reduced, (self.size, slice(len(along))), along), rest, is_finite)

    def eigh(self) -> tuple[np.ndarray, np.ndarray]:
        """Any rows that are yet to be filled get the lowest eigenvalues."""
        count = len(first_rows(self.basis, self.size)[0])
        block = self.reduced[:count, :count]
        unfilled = np.eye(count) * (np.arange(count) >= self.size) * (1 + 2 * xp.abs(block).sum())
        return xp.linalg.eigh(xp.tril(block, -1).T + block - unfilled)


def top_eigenvalue(times_hessian: Product, probe: np.ndarray, turns: int, most: int = STEPS) -> Work[Any]:
    """Unlike power iteration, this finds it even where a negative one is larger in size. It keeps `most` vectors."""

    def step(last: tuple[_Krylov, Any, Any]) -> tuple[_Krylov, Any, Any]:
        at = last[0].grown(times_hessian)
        values, vectors = at.eigh()
        has_settled = xp.linalg.norm(at.rest) * xp.abs(vectors[last[0].size, -1]) <= _RESIDUAL * xp.abs(values[-1])
        return at, xp.where(at.is_finite, values[-1], np.nan), has_settled | (at.size == len(at.basis))

    return (yield from repeated(step, (_Krylov.begin(probe, most), np.nan, False), lambda last: last[2], turns))[1]


def ritz_pairs(times_hessian: Product, probe: np.ndarray) -> Work[tuple[np.ndarray, np.ndarray]]:
    """`STEPS` estimates of eigenvalues, which are best at the two ends, and a column for each one's vector."""

    def step(last: _Krylov) -> _Krylov:
        at = last.grown(times_hessian)
        # With few distinct eigenvalues the products soon bring nothing new, and a nudge opens another direction.
        rest = at.rest + (1e-10 * xp.abs(at.reduced).max() + 1e-100) * xp.roll(probe, at.size)
        return at._replace(rest=rest - (at.basis @ rest) @ at.basis)

    at = yield from repeated(step, _Krylov.begin(probe), lambda at: at.size == len(at.basis), STEPS)
    values, vectors = at.eigh()
    return xp.where(at.is_finite, values, np.nan), at.basis.T @ vectors

"""What tells an ensemble's members apart: their seeds, their first weights and their rows."""

from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from talweg.core.limits import MAX_MEMBERS, MAX_SEED
from talweg.core.options import Condition, Option, choice
from talweg.core.tracing import xp
from talweg.problems.network.model import Model, first_weights
from talweg.problems.network.noise import ROWS, CounterRng

_GROUP = "Ensemble"
ENSEMBLE = Option(
    "ensemble",
    "Members",
    1,
    "Trains this many networks, each from the next seed, and predicts with them all.",
    "integer",
    range=(1, MAX_MEMBERS),
    group=_GROUP,
    structural=True,
    traceable=False,
)
RESAMPLE = replace(
    choice(
        "resample",
        "Resampling",
        ("none", "bootstrap", "folds", "disjoint", "boosting"),
        "A member has all rows, a draw with replacement, all but its fold, or a share to itself. "
        "In boosting they take turns, each mending what those before it left.",
        _GROUP,
    ),
    when=Condition("ensemble", tuple(range(2, MAX_MEMBERS + 1))),
    traceable=False,
)
OPTIONS = (ENSEMBLE, RESAMPLE)


def member_seeds(seed: int, count: int) -> list[int]:
    return [(seed + member) % (MAX_SEED + 1) for member in range(count)]


def member_starts(model: Model, init: str, scale: float, seed: int, count: int, resample: str) -> np.ndarray:
    """[member, weight]. In boosting a member adds nothing until its turn, since its last layer is zero."""
    seeds, is_idle = member_seeds(seed, count), (np.arange(count) > 0) & (resample == "boosting")
    if isinstance(seed, jax.core.Tracer):
        starts = jax.lax.map(lambda own: first_weights(model, init, scale, own), jnp.array(seeds))
    else:
        starts = np.stack([first_weights(model, init, scale, own) for own in seeds])
    return xp.where(is_idle[:, None] & (model.depths() == len(model.hidden)), np.float32(0), starts)


def own_rows(resample: str, count: int, rows: Any) -> Any:
    """How many of a run's training rows each member has."""
    return {"folds": rows - rows // count, "disjoint": rows // count}.get(resample, rows)


def row_order(resample: str, member: jax.Array, seed: jax.Array, rows: jax.Array, count: int, room: int) -> jax.Array:
    """The run's row that stands at each of `room` places for a member. It trains on the first `own_rows`."""
    place, share = jnp.arange(room), rows.astype(int) // count
    if resample == "bootstrap":
        # As drawn at the step before the first.
        place = (CounterRng(seed, jnp.array(-1), ROWS).uniform(room) * rows).astype(int)
    elif resample == "folds":
        place += share * (place >= member * share)
    elif resample == "disjoint":
        place += member * share
    return jnp.minimum(place, rows.astype(int) - 1)

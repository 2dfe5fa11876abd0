"""Recorded runs. Their points are given, and the problem only measures its loss at them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_COORDINATE, MAX_RECORDED_NUMBERS
from talweg.core.stream import SLOW, Work
from talweg.optimizers import Optimizer
from talweg.problems.results import Ending, PathRows, RunResult
from talweg.scene import Run
from talweg.scene.run import RECORDED_NAME

# It is in no catalogue, and takes no step.
RECORDED = Optimizer(
    name=RECORDED_NAME,
    title="Recorded",
    family="",
    help="Computed elsewhere, and replayed as it was. It has no settings, and stays put when the start moves.",
    source="",
    rule=(),
    options=(),
    build=lambda _: optax.identity(),
)
# The program that measures it: its name in an exported page, the points of one call, and what it gives for each.
PROGRAM = f"path.{RECORDED_NAME}"
BATCH = 128
MEASURES = ("loss", "gradient_norm", "slope")


@dataclass(frozen=True, kw_only=True)
class RecordedRun(RunResult):
    """Its `lr` and `evaluations` are not known, and so are NaN."""

    step: np.ndarray = field(repr=False)
    path: np.ndarray = field(repr=False)

    @classmethod
    def gathered(cls, run: Run, parts: list[PathRows]) -> RunResult:
        (rows,), unknown = parts, np.full(len(parts[0]["series"]["loss"]), np.nan)
        assert rows["ending"] is not None
        series = dict.fromkeys(("gradient_norm", "lr", "evaluations"), unknown) | rows["series"]
        series |= {"step": steps_of(run)[: len(unknown)], "path": np.array(run.options["path"][: len(unknown)])}
        ending: Any = {key: value for key, value in rows["ending"].items() if key != "beyond"}
        known: Any = {name: np.array(values) for name, values in series.items() if name in cls.__dataclass_fields__}
        return cls(optimizer=run.optimizer, label=run.label, **ending, **known)

    def columns(self) -> dict[str, np.ndarray]:
        size = self.path.shape[1]
        names = "xy"[:size] if size < 3 else [f"x_{place + 1}" for place in range(size)]
        series = {name: rows for name, rows in vars(self).items() if isinstance(rows, np.ndarray) and rows.ndim == 1}
        return {"step": self.step} | series | dict(zip(names, self.path.T, strict=True))


def steps_of(run: Run) -> np.ndarray:
    steps = np.array(run.options.get("step") or range(len(run.options["path"])))
    return steps if (steps % 1).any() else steps.astype(int)


def last_step(runs: Sequence[Run]) -> int:
    return max((math.ceil(steps_of(run)[-1]) for run in runs if run.is_recorded), default=0)


def points_within(run: Run, steps: int) -> np.ndarray:
    """At least the first."""
    return np.array(run.options["path"][: max(1, int(np.searchsorted(steps_of(run), steps, "right")))], float)


def ending_of(run: Run, points: np.ndarray) -> Ending:
    """Of its first `points`."""
    has_diverged = run.options.get("diverged") and len(points) == len(run.options["path"])
    steps = math.ceil(steps_of(run)[len(points) - 1])
    return Ending(status="diverged" if has_diverged else "recorded", steps=steps, settled=None, beyond=None)


def rows_of(run: Run, points: np.ndarray, measures: Mapping[str, np.ndarray]) -> PathRows:
    series, steps = dict(measures), steps_of(run)[: len(points)]
    if points.shape[1] < 3:
        series |= dict(zip("xy", points.T.copy(), strict=False))
    if "step" in run.options:
        series["step"] = steps.astype(float)
    return PathRows(offset=0, series=series, ending=ending_of(run, points))


def check_size(runs: Sequence[Run]) -> None:
    held = (run.options for run in runs if run.is_recorded)
    count = sum(len(own["path"]) * len(own["path"][0]) + len(own.get("step", ())) for own in held)
    if count > MAX_RECORDED_NUMBERS:
        cause = f"recorded paths can hold {MAX_RECORDED_NUMBERS:,} numbers in all, and these hold {count:,}."
        raise SceneError("runs", f"{cause} Keep every few points, and give the step of each.")


def first_point(runs: Sequence[Run] | None, domain: Sequence[Sequence[float]] | None, size: int) -> Any:
    """Where a fair race begins: at the first recorded run's own start, if that is in view. Else None."""
    path: Any = next((run.options["path"] for run in runs or () if run.is_recorded), None)
    try:
        point = np.array(path[0], float).reshape(size)
    except (TypeError, ValueError, LookupError):
        # What is wrong with it is said when the runs are checked.
        return None
    low, high = np.transpose(domain or [(-MAX_COORDINATE, MAX_COORDINATE)])
    return tuple(point.tolist()) if ((low <= point) & (point <= high)).all() else None


def finite_part(run: Mapping[str, Any]) -> dict[str, Any]:
    """With its arrays or tensors as lists, and cut where it blows up."""

    def listed(given: Any) -> Any:
        if hasattr(given, "tolist"):
            return given.tolist()
        return list(map(listed, given)) if isinstance(given, list | tuple | range) else given

    plain = {**run, **{key: listed(run[key]) for key in ("path", "step") if key in run}}
    try:
        points = np.array(plain["path"], float).reshape(len(plain["path"]), -1)
    except (TypeError, ValueError):
        return plain
    is_sound = (np.abs(points) <= MAX_COORDINATE).all(axis=1)
    if count := int(is_sound.argmin()):
        plain |= {key: plain[key][:count] for key in ("path", "step") if isinstance(plain.get(key), list)}
        plain["diverged"] = True
    return plain


def measuring(loss_of: Callable[[jax.Array], Callable[[jax.Array], jax.Array]]) -> Callable[..., Any]:
    """(a scene's numbers, `BATCH` points) -> `MEASURES`. `loss_of` gives the loss of one point at those numbers."""

    def measure(numbers: jax.Array, points: jax.Array) -> Any:
        loss = loss_of(numbers)

        def at(point: jax.Array) -> Any:
            value, gradient = jax.value_and_grad(loss)(point)
            return value, jnp.sqrt(jnp.sum(gradient * gradient)), gradient[0]

        return jax.lax.map(at, points)

    return measure


def measured(measure: Callable[..., Any], numbers: np.ndarray, points: np.ndarray) -> Work[dict[str, np.ndarray]]:
    found = []
    for first in range(0, len(points), BATCH):
        if first and first % (16 * BATCH) == 0:
            yield SLOW
        found.append(np.array(measure(numbers, points.take(range(first, first + BATCH), 0, mode="clip"))))
    return dict(zip(MEASURES, np.hstack(found)[:, : len(points)], strict=True))

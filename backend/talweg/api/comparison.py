"""`talweg.compare`: a student's optimizer against a built-in one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from talweg.analysis.compare.hints import hint_for
from talweg.analysis.compare.pairing import paired
from talweg.analysis.compare.trials import STEPS, TRIALS, built_in_steps, own_steps, parting
from talweg.api.arrows import Row, card, written
from talweg.core.errors import SceneError

_NOTHING = np.zeros(0)


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """True if the two are the same, so that a test can `assert` it."""

    # The built-in's title, and the values that it was given.
    reference: str
    options: dict[str, Any]
    problems: list[str]
    # The first step at which they part, from 1, and the problem on which they do.
    step: int | None = None
    problem: str = ""
    # At that step: the point, the gradient there, and each one's update.
    point: np.ndarray = field(default_factory=lambda: _NOTHING)
    gradient: np.ndarray = field(default_factory=lambda: _NOTHING)
    update: np.ndarray = field(default_factory=lambda: _NOTHING)
    expected: np.ndarray = field(default_factory=lambda: _NOTHING)
    # A known slip that gives all of the rule's numbers, if one does.
    hint: str = ""
    # With the user's own line, if the rule raised one at that step.
    error: str = ""

    @property
    def same(self) -> bool:
        return self.step is None

    def __bool__(self) -> bool:
        return self.same

    @property
    def _heading(self) -> str:
        if self.same:
            count = len(self.problems)
            return f"The same as {self.reference}, for {STEPS} steps on {count} problem{'s' * (count > 1)}."
        what = "Raises an error" if self.error else f"Differs from {self.reference}"
        return f"{what} at step {self.step}, on {self.problem}."

    @property
    def _settings(self) -> str:
        shown = {name: value for name, value in self.options.items() if isinstance(value, float) and value}
        return "Compared at " + ", ".join(f"{name}={value:g}" for name, value in shown.items()) + "."

    @property
    def _rows(self) -> list[Row]:
        """Of a matrix, the two entries that differ most."""
        if self.same or self.error:
            return []
        shown = np.sort(np.argsort(np.abs(self.update - self.expected), axis=None, kind="stable")[-2:])
        places = ", ".join(str(list(map(int, np.unravel_index(at, self.point.shape)))) for at in shown)
        names = (f"w at {places}" if self.point.ndim > 1 else "w", "gradient", "your update", f"{self.reference}'s")
        arrays = (self.point, self.gradient, self.update, self.expected)
        update, expected = self.update.ravel()[shown], self.expected.ravel()[shown]
        digits = next((n for n in range(4, 9) if written(update, n - 1) != written(expected, n - 1)), 9)
        return [Row(name, array.ravel()[shown], digits) for name, array in zip(names, arrays, strict=True)]

    def __repr__(self) -> str:
        """On one line, which is all that pytest shows."""
        numbers = f"Yours {self._rows[2].text}, not {self._rows[3].text}." if self._rows else ""
        return " ".join(f"{self._heading} {numbers} {self.hint} {self.error}".split())

    def __str__(self) -> str:
        rows = [f"  {row.name:<20} {row.text}" for row in self._rows]
        return "\n".join(filter(None, [self._heading, *rows, self.error, self.hint, self._settings]))

    def _repr_html_(self) -> str:
        return card(self.same, self._heading, self._rows, self.error, self.hint, self._settings)


def compare(rule: Callable[..., Any], reference: str, **options: Any) -> Comparison:
    """Step `rule(w, dw, config)`, or a `torch.optim.Optimizer` class, beside a built-in such as "adam".

    `options`, such as `lr=0.1`, go to both. Where there is none, the built-in takes the rule's own default.
    """
    pair = paired(rule, reference, options)
    trials = {name: trial for name, trial in TRIALS.items() if not pair.optimizer.refusal([trial.start.shape])}
    right = {name: built_in_steps(pair.optimizer, pair.options, trial) for name, trial in trials.items()}
    if not all(len(steps.points) == STEPS for steps in right.values()):
        raise SceneError("lr", f"{pair.optimizer.title} itself diverges with these options. Use a smaller rate.")
    own = {name: own_steps(pair.rule, trial, right[name].points) for name, trial in trials.items()}
    parted = {name: at for name in trials if (at := parting(own[name], right[name])) is not None}
    about = pair.optimizer.title, pair.options, list(trials)
    if not parted:
        return Comparison(*about)

    def is_slight(name: str) -> bool:
        update, expected = (steps[name].updates[parted[name] : parted[name] + 1] for steps in (own, right))
        return bool(update.size) and np.allclose(update, expected, rtol=0.05, atol=0)

    # Of those that part first, one where it can be seen.
    name = min(parted, key=lambda name: (parted[name], is_slight(name)))
    at, (points, updates, _) = parted[name], right[name]
    has_failed = at == len(own[name].updates)
    return Comparison(
        *about,
        step=at + 1,
        problem=name,
        point=points[at],
        gradient=trials[name].gradient(at, points[at]),
        update=np.full_like(points[at], np.nan) if has_failed else own[name].updates[at],
        expected=updates[at],
        hint=hint_for(pair, own, parted),
        error=own[name].error * has_failed,
    )

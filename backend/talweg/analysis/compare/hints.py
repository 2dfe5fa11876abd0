"""Finds the fewest slips that give all of a rule's numbers. A hint is never a guess."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import combinations, islice, product
from typing import Any

import numpy as np

from talweg.analysis.compare.pairing import Pair
from talweg.analysis.compare.slips import FAMILIES, HINTS, possible
from talweg.analysis.compare.trials import TRIALS, Steps, agree, built_in_steps, own_steps, parting, tolerances
from talweg.optimizers.in_python.sliders import is_number

# Slips and fixed numbers together, in one explanation.
_MOST_CAUSES = 3
_MOST_TRIES = 20_000


def _constants(code: Any) -> set[float]:
    """The numbers that are written in the rule, or that it takes from around it."""
    function = inspect.unwrap(getattr(code, "step", getattr(code, "func", code)))
    found: list[Any] = []
    with suppress(TypeError, AttributeError, ValueError):
        around = inspect.getclosurevars(function)
        found += [*function.__code__.co_consts, *around.nonlocals.values(), *around.globals.values()]
        found += code.__init__.__code__.co_consts
    flat = (one for each in found for one in (each if isinstance(each, tuple) else (each,)))
    return {abs(float(each)) for each in flat if is_number(each) and each}


def _could_be(name: str, value: float) -> bool:
    return value <= 1e-2 if name == "eps" else value <= 1 if name in ("lr", "weight_decay") else 0.1 <= value < 1


def _explanations(pair: Pair) -> Iterator[tuple[tuple[str, ...], dict[str, float]]]:
    """Slips, and options that the rule may have fixed at other values. The simplest come first."""
    slips, numbers = possible(pair.optimizer.name, pair.options), sorted(_constants(pair.code.code) | {1.0})
    values = {
        name: [one for one in numbers if _could_be(name, one) and one != pair.options[name]] for name in pair.unread
    }
    for causes in range(1, _MOST_CAUSES + 1):
        for count in range(causes + 1):
            for names, made in product(combinations(values, count), combinations(slips, causes - count)):
                yield from (
                    (made, dict(zip(names, own, strict=True))) for own in product(*map(values.__getitem__, names))
                )


def _updates(pair: Pair, slips: tuple[str, ...], options: Mapping[str, Any], trial: str, own: Steps) -> Iterable[Any]:
    if family := FAMILIES.get(pair.optimizer.name):
        return family.rule(options, slips, TRIALS[trial], own.points)
    return built_in_steps(pair.optimizer, options, TRIALS[trial], own.points, "forgets" in slips).updates


def _matching(pair: Pair, steps: Mapping[str, Steps]) -> str:
    allowed = {trial: tolerances(own) for trial, own in steps.items()}
    with np.errstate(all="ignore"):
        for slips, fixed in islice(_explanations(pair), _MOST_TRIES):
            sign, options = -1 if "sign" in slips else 1, pair.options | fixed
            if all(
                agree(update, sign * other, tolerance)
                for trial, own in steps.items()
                for update, other, tolerance in zip(
                    own.updates, _updates(pair, slips, options, trial, own), allowed[trial], strict=True
                )
            ):
                sentences = [HINTS[slip] for slip in slips]
                if fixed:
                    values = ", ".join(f"{name}={value:g}" for name, value in fixed.items())
                    asked = ", ".join(f"{pair.options[name]:g}" for name in fixed)
                    sentences += [
                        f"It has {values} fixed in its code, not {asked}. Read that as a setting, or pass it too."
                    ]
                return " ".join(sentences)
    return ""


def hint_for(pair: Pair, steps: Mapping[str, Steps], parted: Mapping[str, int]) -> str:
    """`steps` are the rule's own on each trial, and `parted` has those on which it differs. It may be empty."""
    name, first = next(iter(steps.items()))
    if not first.error and parting(first, own_steps(pair.rule, TRIALS[name], first.points)) is not None:
        return "It gives other numbers when it is run afresh. Its state is shared between runs, as a global would be."
    if not any(own.error or own.updates.any() for own in steps.values()):
        return "It never moves: the w that it gives back is the one that it was given."
    if all(TRIALS[name].start.ndim > 1 for name in parted) and len(parted) < len(steps):
        return "It is right on vectors, and not on a matrix. Work entry by entry, whatever the shape of w."
    return "" if any(own.error for own in steps.values()) else _matching(pair, steps)

"""The fair race: tunes every run with the same trials and gradient evaluations, by the same rule."""

import math
from collections.abc import Callable, Generator
from typing import NamedTuple

import numpy as np

from talweg.api import running
from talweg.core.errors import SceneError
from talweg.core.limits import MAX_NETWORK_WORK
from talweg.analysis.axes import Side, main_options
from talweg.analysis.network_map import NetworkMapper, training_work
from talweg.analysis.network_trials import network_attempt
from talweg.problems.surface.trials import surface_attempt
from talweg.analysis.trials import yardstick
from talweg.analysis.tuning import Attempt, Search, tuned_setting
from talweg.messages.maps import Tuned, TunedRun, Tuning
from talweg.scene import Run, Scene, load
from talweg.core.stream import SLOW, Message, Slow, Stream

# The wide and the fine grid, by the number of options tuned.
_SURFACE_GRIDS = {1: ((512,), (1024,)), 2: ((64, 8), (64, 16))}
_NETWORK_GRIDS = ((11,), (19,))
# Wide enough for a typed formula of any usual scale.
_RATES = (1e-12, 1e6)

_RULE = (
    "The lowest {loss} held through the last tenth wins, then the fewest evaluations to reach it. "
    "A setting counts as its worst neighbour, {sight}"
)


class _Terms(NamedTuple):
    trials: int
    over: str
    objective: str
    prepare: Callable[[Run], tuple[Search, Attempt]]


def _surface_terms(scene: Scene) -> Work[_Terms]:
    scale = yield from yardstick(scene)

    def prepare(run: Run) -> tuple[Search, Attempt]:
        rate, *others = options = main_options(scene, run)
        # A second-order step has a size of its own. One far longer wins only by a lucky jump.
        rates = rate.range if optimizer_of(run).second_order else _RATES
        sides = [Side(rate, rates, "log"), *(Side(option, option.range, option.scale) for option in others)]
        names = tuple(option.name for option in options)
        return Search(sides, *_SURFACE_GRIDS[len(sides)], reach=20), surface_attempt(scene, run, names, scale)

    sight = "and its path must stay in sight. If the ground falls on past the edge, the first below all in view wins."
    trials = sum(map(math.prod, _SURFACE_GRIDS[1]))
    return _Terms(trials, "its one or two main sliders", _RULE.format(loss="loss", sight=sight), prepare)


def _network_terms(scene: Scene) -> _Terms:
    trials = sum(map(math.prod, _NETWORK_GRIDS))
    # A run's own rate and its two neighbours are tried too.
    if (trials + 3) * sum(training_work(scene, run) for run in scene.runs) > MAX_NETWORK_WORK:
        raise SceneError("steps", f"{trials} trials of each run are too much training. Use fewer steps or runs.")

    def prepare(run: Run) -> tuple[Search, Attempt]:
        rate = main_options(scene, run)[0]
        sides = [Side(rate, rate.range, "log")]
        return Search(sides, *_NETWORK_GRIDS, reach=8), network_attempt(NetworkMapper(scene, run, sides))

    sight = "and its loss must never triple. The test rows play no part."
    return _Terms(trials, "its rate", _RULE.format(loss="training loss", sight=sight), prepare)


def race(scene: Scene) -> Generator[Message | Slow, None, Tuned]:
    yield SLOW
    terms = _network_terms(scene) if scene.network else (yield from _surface_terms(scene))
    chosen, document = [], scene.model_dump()
    for index, run in enumerate(scene.runs):
        search, attempt = terms.prepare(run)
        names = [side.option.name for side in search.sides]
        best = yield from tuned_setting(search, attempt, np.array([run.options[name] for name in names], float))
        chosen.append({} if best is None else dict(zip(names, best.tolist(), strict=True)))
        document["runs"][index] |= chosen[-1]
        yield Tuning(type="tuning", progress=(index + 1) / len(scene.runs))
        yield SLOW
    result = yield from running(load(document))
    runs = [
        TunedRun(
            options=options,
            status=ran.status,
            loss=float(ran.loss[-1]),
            steps=ran.steps if ran.settled is None else ran.settled,
        )
        for options, ran in zip(chosen, result.runs, strict=True)
    ]
    budget = (
        f"{terms.trials:,} trials of {scene.steps:,} gradient evaluations for each run, over {terms.over}. "
        "Line searches and Hessians count."
    )
    return Tuned(
        type="tuned", scene=result.scene, runs=runs, trials=terms.trials, budget=budget, objective=terms.objective
    )


def race_stream(scene: Scene) -> Stream:
    yield (yield from race(scene))

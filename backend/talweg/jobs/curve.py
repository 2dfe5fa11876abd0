"""A function of one number: its curve, where every start ends, and where a run rests at every rate."""

from collections.abc import Iterator
from typing import Any, Literal

import jax
import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from talweg.analysis.curve_maps import RESTING_POINTS, rate_counts, resting_places, start_batches, start_ends
from talweg.core.arrays import Bytes, Floats
from talweg.core.status import STATUSES, Status
from talweg.core.stream import SLOW, Stream
from talweg.jobs.declaration import Recorded, job
from talweg.jobs.maps import is_shown, mapped_index, shown_runs, while_unchanged, with_every_run
from talweg.problems.function.curve import SAMPLES, loss_span
from talweg.problems.function.inputs import setting_size, unpack
from talweg.problems.function.loss import Typed
from talweg.problems.function.problem import ExportedFunction, FunctionProblem
from talweg.problems.function.sampling import flat_loss
from talweg.problems.outcomes import Minimum, Share, shares
from talweg.problems.problem import Live, Program
from talweg.problems.runs import live_run
from talweg.problems.surface.inputs import spec_of
from talweg.problems.sweep import Ends
from talweg.scene import Schema
from talweg.scene.base import Span
from talweg.scene.maps import RunIndex


class CurveAsk(Schema):
    span: Span | None = Field(None, description="By default the domain.")


class CurveShape(TypedDict):
    type: Literal["curve"]
    x: Floats
    loss: Floats
    # The lowest and the highest loss to show over the domain.
    heights: Floats


def _is_curve(problem: FunctionProblem) -> bool:
    return problem.loss.dimension == 1


def _carry_curve(problem: ExportedFunction) -> Iterator[Live | Recorded]:
    loss = problem.carried.loss

    def shape(numbers: jax.Array, span: jax.Array) -> tuple[Any, ...]:
        setting, at = unpack(loss, numbers), jax.vmap(flat_loss(loss, numbers))
        ends = span, (setting.low[0][0], setting.high[0][0])
        x, whole = (low + (high - low) * np.linspace(0, 1, SAMPLES) for low, high in ends)
        return x, at(x[:, None]), loss_span(at(whole[:, None]))

    if _is_curve(problem):
        program = Program(shape, ((setting_size(loss),), (2,)))
        yield Live({"curve": program}) if problem.runs_offline else Recorded(problem)


@job("curve", "drag", _carry_curve)
def curve(problem: FunctionProblem, ask: CurveAsk) -> Stream[CurveShape]:
    if not isinstance(problem.loss.function, Typed):
        yield SLOW
    x, loss = problem.shape(ask.span)
    yield CurveShape(type="curve", x=x, loss=loss, heights=loss_span(problem.shape().loss))


class Strip(TypedDict):
    run: int
    # For starts that span the map evenly, as in a basin map.
    outcome: Bytes
    shares: list[Share]


class Strips(TypedDict):
    """Each message holds the runs so far."""

    type: Literal["strips"]
    span: tuple[float, float]
    minima: list[Minimum]
    statuses: tuple[Status, ...]
    strips: list[Strip]
    progress: float


def _carry_strips(problem: FunctionProblem) -> Iterator[Recorded]:
    if _is_curve(problem) and is_shown(scene := problem.scene, "basins"):
        ask, when = (
            {"span": scene.view.window and scene.view.window[0]},
            while_unchanged(problem, scene.runs, ["start"]),
        )
        yield Recorded(with_every_run(problem), ask, when, lambda messages: messages[-1:])


@job("strips", "long", _carry_strips)
def strips(problem: FunctionProblem, ask: CurveAsk) -> Stream[Strips]:
    minima, runs, found = problem.shape().minima(), shown_runs(problem.scene), list[Strip]()
    span = ask.span or spec_of(problem.scene).domain[0]
    for run in runs:
        batches, ends, earlier = start_batches(problem, problem.scene.runs[run], span), [], len(found)
        for starts in batches:
            ends.append((yield from start_ends(problem, problem.scene.runs[run], starts)))
            if len(ends) == len(batches):
                outcome = minima.outcomes(Ends.joined(ends))
                found = [*found, Strip(run=run, outcome=outcome, shares=shares(outcome))]
            done = (earlier + len(ends) / len(batches)) / len(runs)
            yield Strips(type="strips", span=span, minima=minima.listed, statuses=STATUSES, strips=found, progress=done)


class OrbitAsk(Schema):
    run: RunIndex = 0
    rates: Span | None = Field(None, description="By default from 0 to a little past where the run diverges.")


class Orbits(TypedDict):
    type: Literal["orbits"]
    rates: Floats
    # [rate, point]: the run's last places, or NaN if it was lost.
    places: Floats
    points: int
    # 2/λ at the minimum where gradient descent rests. NaN for other runs.
    limit: float
    progress: float


def _carry_orbits(problem: FunctionProblem) -> Iterator[Recorded]:
    if _is_curve(problem) and is_shown(scene := problem.scene, "orbits"):
        index = mapped_index(scene)
        when = while_unchanged(problem, [scene.runs[index]], ["runs.0.lr"])
        yield Recorded(problem, {"run": index}, when, lambda messages: messages[-1:])


@job("orbits", "long", _carry_orbits)
def orbits(problem: FunctionProblem, ask: OrbitAsk) -> Stream[Orbits]:
    run, span = live_run(problem.scene, ask.run), ask.rates
    for count in (counts := rate_counts(problem, run)):
        rates, places, limit = yield from resting_places(problem, run, span, count)
        span, done = span or (0.0, float(rates[-1])), sum(own for own in counts if own <= count) / sum(counts)
        yield Orbits(type="orbits", rates=rates, places=places, points=RESTING_POINTS, limit=limit, progress=done)

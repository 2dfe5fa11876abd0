"""The fair race."""

from typing import Literal

from typing_extensions import TypedDict

from talweg.analysis.race import Race, RaceResult
from talweg.core.stream import Slow, Stream
from talweg.jobs.declaration import job
from talweg.problems import Problem


class Tuning(TypedDict):
    """How far the job `tune` is, from 0 to 1."""

    type: Literal["tuning"]
    progress: float


class Tuned(RaceResult):
    """To undo it, go back to the scene that was sent."""

    type: Literal["tuned"]


@job("tune", "long")
def tune(problem: Problem) -> Stream[Tuning | Tuned]:
    race, settings = Race(problem), []
    for options in race.settings():
        if isinstance(options, Slow):
            yield options
            continue
        if isinstance(options, dict):
            settings.append(options)
        done = len(settings) + (0 if isinstance(options, dict) else options)
        yield Tuning(type="tuning", progress=done / len(problem.scene.runs))
    yield Tuned(type="tuned", **(yield from race.result(settings)))

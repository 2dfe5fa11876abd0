"""The landscape of the user's own model. The page reads all else from the scene."""

from talweg.core.stream import Stream
from talweg.jobs.declaration import Recorded, job
from talweg.jobs.grid import Grid
from talweg.problems.recorded.problem import RecordedProblem


@job("recorded_grid", "brief", lambda problem: [Recorded(problem)])
def recorded_grid(problem: RecordedProblem) -> Stream[Grid]:
    yield Grid(type="grid", **(yield from problem.grid()))

"""Prepares programs before anyone asks for them, the most likely first, while the server already answers."""

import gc
import multiprocessing
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from talweg.core.errors import SceneError
from talweg.core.processes import become_helper
from talweg.core.program_files import program_path, stored
from talweg.core.stream import SLOW, Stream, finish, items
from talweg.jobs import job_table, perform
from talweg.jobs.declaration import Message
from talweg.problems import class_of, problem_class
from talweg.scene import Scene, validated
from talweg.server.scheduler import Scheduler

_WINDOW = ((0, 1), (0, 1))
# What a page asks as it opens a scene, of the jobs that suit its problem.
_QUESTIONS = (
    *(("grid", {"window": _WINDOW, "fine": fine}) for fine in (True, False)),
    *((job, {}) for job in ("paths", "floor", "predictions", "diagram")),
    ("landscape", {"fine": False}),
)
_USUAL = ["sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam", "newton", "lbfgs"]
# One of each size that the interpreter has.
_SHORT, _LONG = ({"formula": text} for text in ("x^2 + y^2", r"\sum_{i=1}^{50} \sum_{j=1}^{3} \sin(i x + j y)"))


def _opening(scene: dict[str, Any]) -> Stream[Message]:
    yield SLOW
    for job, ask in _QUESTIONS:
        if job_table()[job].suits(class_of(validated(Scene, scene))):
            yield from perform(job, scene, ask)


def _likely_scenes() -> Iterator[dict[str, Any]]:
    surfaces = [entry["name"] for entry in next(items(perform("catalogue", None, {})))["surfaces"]]
    yield from ({"surface": _SHORT}, {"network": {}}, {"surface": _SHORT, "runs": _USUAL})
    yield from ({"surface": name} for name in surfaces)
    yield from problem_class("network").likely_scenes()
    yield from ({"surface": surface, "runs": _USUAL} for surface in (_LONG, *surfaces))


def _compile_likely() -> None:
    for scene in _likely_scenes():
        with suppress(SceneError):
            finish(_opening(scene))


def _precompile() -> None:
    become_helper(19)
    # Its own file marks the work as done.
    stored(_compile_likely)


def precompile() -> None:
    """Fill the folder of programs, once on a machine, in a process that takes only idle time."""
    if (done := program_path(_compile_likely)) and not done.exists():
        multiprocessing.get_context("spawn").Process(target=_precompile, daemon=True).start()


def _first_programs() -> Stream[Message]:
    yield from _opening({"surface": "rosenbrock"})
    yield from perform("catalogue", None, {})
    # Once they are on disk, those for typed formulas are loaded too.
    if (done := program_path(_compile_likely)) and done.exists():
        yield from _opening({"surface": _SHORT, "runs": _USUAL})


async def warm_up(scheduler: Scheduler) -> None:
    async for _ in scheduler.slices(_first_programs(), lambda message: b""):
        pass
    # A full collection would stop every drag to walk through all that JAX has loaded.
    gc.freeze()

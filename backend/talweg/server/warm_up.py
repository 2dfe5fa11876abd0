"""Prepares programs before anyone asks for them, the most likely first, while the server already answers."""

import gc
import multiprocessing
from collections.abc import Callable
from contextlib import suppress
from itertools import chain, zip_longest
from typing import Any

from talweg.core.errors import SceneError
from talweg.core.processes import become_helper
from talweg.core.program_files import program_path, stored
from talweg.core.stream import SLOW, Stream, finish
from talweg.jobs import job_table, perform
from talweg.jobs.declaration import Message
from talweg.problems import class_of, problem_classes
from talweg.scene import Scene, validated
from talweg.server.scheduler import Scheduler
from talweg.site.standby import make_standby

_WINDOW = ((0, 1), (0, 1))
# What a page asks as it opens a scene, of the jobs that suit its problem.
_QUESTIONS = (
    *(("grid", {"window": _WINDOW, "fine": fine}) for fine in (True, False)),
    *((job, {}) for job in ("paths", "floor", "predictions", "diagram")),
    ("landscape", {"fine": False}),
)


def _opening(scene: dict[str, Any]) -> Stream[Message]:
    yield SLOW
    for job, ask in _QUESTIONS:
        if job_table()[job].suits(class_of(validated(Scene, scene))):
            yield from perform(job, scene, ask)


def _compile_likely() -> None:
    """The kinds of problem take turns."""
    turns = zip_longest(*(kind.likely_scenes() for kind in problem_classes()))
    for scene in filter(None, chain.from_iterable(turns)):
        with suppress(SceneError):
            finish(_opening(scene))


# Each one's own file marks it as done.
_IDLE_WORK = (_compile_likely, make_standby)


def _is_done(work: Callable[[], object]) -> bool:
    """Also if it could not be kept."""
    return not (path := program_path(work)) or path.exists()


def idle_pass() -> None:
    for work in _IDLE_WORK:
        stored(work)


def _precompile() -> None:
    become_helper(19)
    idle_pass()


def precompile() -> None:
    """Fill the folder of programs, once on a machine, in a process that takes only idle time."""
    if not all(map(_is_done, _IDLE_WORK)):
        multiprocessing.get_context("spawn").Process(target=_precompile, daemon=True).start()


def _first_programs() -> Stream[Message]:
    first, *others = (scene for kind in problem_classes() for scene in kind.first_scenes())
    yield from _opening(first)
    yield from perform("catalogue", None, {})
    if (done := program_path(_compile_likely)) and done.exists():
        for scene in others:
            yield from _opening(scene)


async def warm_up(scheduler: Scheduler) -> None:
    async for _ in scheduler.slices(_first_programs(), lambda message: b""):
        pass
    # A full collection would stop every drag to walk through all that JAX has loaded.
    gc.freeze()

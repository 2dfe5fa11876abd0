"""The jobs that a site gives to Python."""

import json
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from talweg.core.errors import SceneError
from talweg.core.stream import Slow, Stream
from talweg.jobs.declaration import Job, job
from talweg.jobs.describe import live_description
from talweg.jobs.wire import Failure, encode
from talweg.problems import Problem
from talweg.problems.function.problem import FunctionProblem
from talweg.problems.surface.problem import SurfaceProblem
from talweg.scene import Schema
from talweg.site.family import Member, SharedSurface
from talweg.site.functions import SharedFunction
from talweg.site.in_browser import functions, maps  # noqa: F401
from talweg.site.in_browser.absent import needs_server
from talweg.site.in_browser.networks import network
from talweg.site.in_browser.programs import HOST

# The kinds of program that a file has no use for, since it holds its map as a recording.
_OF_MAPS = ("tile", "endings", "bottoms", "quadratic")


def _shared(problem: Problem) -> SharedSurface | SharedFunction:
    if isinstance(problem, FunctionProblem):
        (shared := SharedFunction.of(problem)).check()
        return shared
    if not isinstance(problem, SurfaceProblem):
        raise needs_server()
    return SharedSurface(problem.scene)


@job("member", "brief")
def member(problem: Problem) -> Stream[Member]:
    """Unlike a server's, it takes functions too."""
    shared = _shared(problem)
    yield Member(type="member", description=live_description(shared), family=shared.family, layout=shared.own_layout())


class _FileAsk(Schema):
    with_3d: bool = False
    with_data: bool = False


@job("export", "long")
def export(problem: Problem, ask: _FileAsk) -> Stream[dict[str, Any]]:
    """The file gets the programs that the page is running."""
    from talweg.export.package import Package
    from talweg.export.page import page, title_of

    carried = json.loads(HOST.get().carried())
    package = Package(_shared(problem), ask.with_3d, without=[*carried["live"], "model"])
    programs = carried["programs"].items()
    package.contents["programs"] |= {name: code for name, code in programs if name.split(".")[0] not in _OF_MAPS}
    package.contents["live"] |= carried["live"]
    yield {"type": "page", "html": page(title_of(problem), [package]), "why_recorded": ""}


def _job(name: str) -> Job:
    """Only its own file is loaded."""
    file = {"runs_file": "paths", "line": "landscape", "strips": "curve", "orbits": "curve"}.get(name, name)
    own = {each.name: each for each in (member, network, export)}
    return own.get(name) or getattr(import_module(f"talweg.jobs.{file}"), name)


def perform(name: str, question: str, host: Any) -> Iterator[bytes | None]:
    """Each message as the socket would send it, and None wherever the job may be dropped."""
    given = json.loads(question)
    work = _job(name).perform(given.get("scene"), given.get("ask") or {})
    try:
        while HOST.set(host) and (message := next(work, None)) is not None:
            yield None if isinstance(message, Slow) else encode(message)
    except SceneError as error:
        yield encode(Failure(type="failure", field=error.field, remedy=error.remedy, span=error.span))

"""All that an exported page carries for one scene. The front end is packed apart, in `front_end`.

Each job says what it needs offline: programs, which are translated here, or answers, which are recorded here.
The page offers only the jobs that it carries.
"""

import base64
import zlib
from collections.abc import Collection, Mapping
from typing import Any

import jax
import numpy as np
from pydantic_core import to_json
from typing_extensions import TypedDict

from talweg.core.arrays import Bytes
from talweg.core.program_files import stored
from talweg.core.stream import items
from talweg.export.checks import scene_schema
from talweg.export.javascript import Untranslatable, translate, translate_named
from talweg.jobs import job_table
from talweg.jobs.declaration import Job, Message, Recorded
from talweg.jobs.describe import Description, RunInfo, live_description
from talweg.jobs.wire import encode
from talweg.problems import Problem
from talweg.problems.problem import Live, Program
from talweg.problems.runs import as_recordings
from talweg.scene import Scene
from talweg.scene.embed import Embed


class Recording(TypedDict):
    """A job's answer, as the server would send it."""

    # What a question must hold to get this answer, by paths such as "ask.run".
    when: dict[str, Any]
    messages: Bytes


class Offer(TypedDict):
    """What a draft leaves out, in a package that takes any list of runs like those of its description."""

    usual: Scene
    # A run of each optimizer, and the dash of each slot.
    defaults: dict[str, dict[str, Any]]
    dashes: list[str]
    # Of a recorded run, if it takes any.
    recorded: RunInfo | None


class ScenePackage(TypedDict):
    description: Description
    schema: dict[str, Any]
    # Without one, the runs stay, and what a draft leaves out stays as exported.
    offer: Offer | None
    # Why it only replays, if it could have been live.
    why_recorded: str
    # JavaScript, by name.
    programs: dict[str, str]
    # By job: whatever its handler needs to call its programs.
    live: dict[str, Any]
    recordings: dict[str, list[Recording]]


def packed_element(kind: str, contents: Message) -> str:
    """As HTML. In base64 no text of the user's can end the element."""
    return f'<script type="{kind}">{base64.b64encode(zlib.compress(encode(contents))).decode()}</script>'


def _translated(program: Program) -> str:
    function, shapes = program
    if isinstance(shapes, Mapping):
        return translate_named(function, shapes)
    return translate(function, *(jax.ShapeDtypeStruct(shape, np.float64) for shape in shapes))


def translated(live: Live) -> dict[str, str]:
    return {name: stored(_translated, program) for name, program in live.programs.items()}


class Package:
    def __init__(
        self, problem: Problem, with_3d: bool = False, with_data: bool = False, without: Collection[str] = ()
    ) -> None:
        """`without` are jobs whose programs the page has from elsewhere."""
        self._jobs = [job for name, job in job_table().items() if name not in without]
        view = problem.scene.view
        problem = problem.changed(view=view.changed(embed=view.embed or Embed()))
        # The front end's lazy chunks that the scene needs, by file name without its hash.
        self.chunks = {"surface"} if with_3d or view.mode == "3d" else set()
        # TeX that the page may typeset besides the description's. It decides which fonts are packed.
        self.tex: list[str] = []
        try:
            self._pack(problem.exported(with_data))
        except Untranslatable:
            if (recorded := problem.exported(with_data, "one of its optimizers cannot run in a browser")).runs_offline:
                raise
            self._pack(recorded)

    def _pack(self, problem: Problem) -> None:
        if problem.runs_offline:
            problem = problem.changed(runs=as_recordings(problem.scene.runs))
        self.problem = problem
        self.contents = ScenePackage(
            description=live_description(problem) | {"scene": problem.scene.shared()},
            schema=scene_schema(),
            offer=None,
            why_recorded=problem.why_recorded,
            programs={},
            live={},
            recordings={},
        )
        for job in self._jobs:
            for carried in job.offline(problem) if job.suits(type(problem)) else ():
                if isinstance(carried, Live):
                    self._translate(job, carried)
                else:
                    self._record(job, carried)

    def _translate(self, job: Job, live: Live) -> None:
        self.contents["live"][job.name] = live.layout
        self.contents["programs"] |= translated(live)

    def _record(self, job: Job, recorded: Recorded) -> None:
        messages = recorded.keep(list(items(job.answer(recorded.problem, recorded.ask))))
        packed = np.frombuffer(b"".join(map(encode, messages)), np.uint8)
        self.contents["recordings"].setdefault(job.name, []).append(
            Recording(when=dict(recorded.when), messages=packed)
        )

    def text(self) -> str:
        """All the words and mathematics that it may show."""
        return to_json([self.contents["description"], self.tex]).decode()

    def element(self) -> str:
        return packed_element("application/x-talweg", self.contents)

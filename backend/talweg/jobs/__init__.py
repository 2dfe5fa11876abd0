"""The work that the page can ask for. Each file here offers its feature's jobs in a table, `JOBS`."""

import pkgutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from talweg.scene.surface import may_need_survey
from talweg.core.stream import SLOW, Stream

# (the scene, the job's own arguments) -> messages. Both come unchecked from the network.
Job = Callable[[Any, Any], Stream]


@cache
def job_table() -> dict[str, Job]:
    files = (import_module(f"{__name__}.{file.name}") for file in pkgutil.iter_modules(__path__))
    return {name: job for file in files for name, job in file.JOBS.items()}


def perform(name: str, scene: Any, ask: Any) -> Stream:
    if may_need_survey(scene):
        yield SLOW
    yield from job_table()[name](scene, ask)

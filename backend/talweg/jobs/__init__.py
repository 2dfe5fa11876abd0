"""The work that the page can ask for. Each file here declares its jobs, and the messages that answer them."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from talweg.core.stream import Stream
from talweg.jobs.declaration import Job, Message


@cache
def job_table() -> dict[str, Job]:
    files = (import_module(f"{__name__}.{file.name}") for file in pkgutil.iter_modules(__path__))
    return {job.name: job for file in files for job in vars(file).values() if isinstance(job, Job)}


def perform(name: str, scene: Any, ask: Any) -> Stream[Message]:
    return job_table()[name].perform(scene, ask)

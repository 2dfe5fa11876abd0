"""The job that makes the offline page. It is here, and not in `jobs/`, because that page carries the other jobs."""

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from talweg.core.stream import Stream
from talweg.export.page import scene_page
from talweg.jobs.declaration import job
from talweg.problems import Problem
from talweg.scene import Schema


class ExportAsk(Schema):
    with_3d: Annotated[bool, Field(strict=True)] = False
    with_data: Annotated[bool, Field(strict=True)] = False


class OfflinePage(TypedDict):
    type: Literal["page"]
    html: str
    why_recorded: str


@job("export", "long")
def export(problem: Problem, ask: ExportAsk) -> Stream[OfflinePage]:
    html, why_recorded = scene_page(problem, ask.with_3d, ask.with_data)
    yield OfflinePage(type="page", html=html, why_recorded=why_recorded)

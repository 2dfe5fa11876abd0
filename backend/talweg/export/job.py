"""The jobs that make and preview the offline page. They are not in `jobs/`, because that page carries those."""

from typing import Annotated, Literal, get_args

from pydantic import Field
from typing_extensions import TypedDict

from talweg.core.stream import Stream
from talweg.export.page import scene_page
from talweg.jobs import job_table
from talweg.jobs.declaration import job, never
from talweg.jobs.describe import Description, live_description
from talweg.problems import Problem
from talweg.scene import Schema
from talweg.scene.maps import MapsView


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


class FileDescription(Description):
    # False for a recording.
    editable: bool
    why_recorded: str
    # Jobs that the file cannot answer, whichever parts it shows.
    lacking: list[str]


@job("describe_file", "brief")
def describe_file(problem: Problem, ask: ExportAsk) -> Stream[FileDescription]:
    """The controls that the offline page would have, without making it."""
    exported = problem.exported(ask.with_data)
    other_maps = {*get_args(MapsView.model_fields["show"].annotation)} - {problem.scene.view.maps.show}
    yield FileDescription(
        **live_description(exported),
        editable=exported.runs_offline,
        why_recorded=exported.why_recorded,
        lacking=[name for name, other in job_table().items() if other.offline is never or name in other_maps],
    )

"""Handing a scene on: what the Share dialog asks for, and what an exported page carries."""

from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from talweg.core.arrays import Bytes
from talweg.messages.core import Description
from talweg.scene.base import Schema


class ExportAsk(Schema):
    with_3d: Annotated[bool, Field(strict=True)] = False


class OfflinePage(TypedDict):
    type: Literal["page"]
    html: str


class PythonCode(TypedDict):
    type: Literal["python"]
    code: str


class Recording(TypedDict):
    """A job's answer, as the server would send it. Keys are paths such as "ask.run"."""

    # What a question must hold to get this answer.
    when: dict[str, Any]
    # What the scene must still hold for the answer to be true.
    made_with: dict[str, Any]
    messages: Bytes


class ScenePackage(TypedDict):
    description: Description
    # JavaScript, by name.
    programs: dict[str, str]
    # By job: whatever its handler needs to call its programs.
    live: dict[str, Any]
    recordings: dict[str, list[Recording]]


class OptionInput(TypedDict):
    name: str
    # A choice is passed as its place in this list, and a toggle as 0 or 1.
    choices: list[str]


class PathLayout(TypedDict):
    program: str
    options: list[OptionInput]
    series: list[str]
    carry_size: int


class SurfaceLayout(TypedDict):
    """How to call a surface's programs."""

    # Each number's path in the scene's JSON. A null there is passed as 0.
    numbers: list[str]
    # By optimizer.
    paths: dict[str, PathLayout]
    # Series that count only while the run's toggle of that name is on.
    optional_series: dict[str, list[str]]
    chunk: int
    table_rows: int
    verdict: list[str]
    statuses: list[str]
    grid_sizes: dict[str, int]

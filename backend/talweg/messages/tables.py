"""The runs as a file to download."""

from typing import Literal

from typing_extensions import TypedDict

from talweg.scene.base import Schema


class RunsFileAsk(Schema):
    format: Literal["csv", "json"]


class RunsFile(TypedDict):
    type: Literal["runs_file"]
    text: str

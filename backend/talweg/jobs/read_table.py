"""Reads the user's data file."""

from typing import Literal

from pydantic import Base64Bytes
from typing_extensions import TypedDict

from talweg.core.stream import Stream
from talweg.jobs.declaration import job
from talweg.problems.network import reader
from talweg.scene import Schema
from talweg.scene.table import Table


class TableAsk(Schema):
    """A file's bytes in base64, or else its text. The name's ending tells a workbook from text."""

    content: Base64Bytes | None = None
    text: str = ""
    name: str = ""

    def table(self) -> Table:
        is_text = self.content is None
        return reader.read_table(self.text, self.name) if is_text else reader.read_bytes(self.content or b"", self.name)


class TableRead(TypedDict):
    """Set the scene's `network` to `{"table": table}`. `network.target` chooses a column by its name."""

    type: Literal["table"]
    table: Table


@job("read_table", "long")
def read_table(ask: TableAsk) -> Stream[TableRead]:
    yield TableRead(type="table", table=ask.table())

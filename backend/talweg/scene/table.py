"""The user's own data, as a scene holds it."""

import hashlib
from functools import cached_property
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from talweg.core.limits import MAX_CLASSES, MAX_COLUMNS, MAX_ROWS

MAX_TEXT = 200
MAX_NUMBER = 1e100

Text = Annotated[str, Field(max_length=MAX_TEXT)]
Number = Annotated[float, Field(strict=True, ge=-MAX_NUMBER, le=MAX_NUMBER)]
Count = Annotated[int, Field(ge=0, le=10**9)]
_CONFIG = ConfigDict(extra="forbid", allow_inf_nan=False, json_schema_serialization_defaults_required=True)


class Column(BaseModel):
    """Numbers, with null for a missing one. In a text column each is an index into `labels`."""

    model_config = _CONFIG

    name: Text
    values: Annotated[list[Number | None], Field(max_length=MAX_ROWS)]
    labels: Annotated[list[Text], Field(max_length=MAX_CLASSES)] = []
    annotation: bool = Field(False, description="It names rows or remarks on them, so by default it is not used.")


class Table(BaseModel):
    model_config = _CONFIG

    name: Text = ""
    columns: Annotated[list[Column], Field(min_length=2, max_length=MAX_COLUMNS)]
    rows_left_out: Count = Field(0, description="Lines that did not fit the columns.")
    sampled_from: Count = Field(0, description="The file's rows, if the table holds only a sample of them.")
    sheet: Text = Field("", description="The sheet that was read, if the workbook has several.")

    @cached_property
    def digest(self) -> str:
        """Tables with equal columns have the same, whatever files they came from."""
        return hashlib.sha256(self.model_dump_json(include={"columns"}).encode()).hexdigest()[:32]

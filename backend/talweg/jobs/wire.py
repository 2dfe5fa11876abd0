"""The messages that are no job's own answer, and how any message is written to the socket."""

from typing import Any, Literal

import msgpack
import numpy as np
from pydantic import BaseModel
from pydantic_core import to_jsonable_python
from typing_extensions import TypedDict

from talweg.jobs.declaration import Message


class Done(TypedDict):
    """Ends a job."""

    type: Literal["done"]


class Failure(TypedDict):
    """Ends a job that could not be done."""

    type: Literal["failure"]
    field: str
    remedy: str
    span: tuple[int, int] | None


class Busy(TypedDict):
    """Ends a request that the server has no room for just now. Send it again in a moment."""

    type: Literal["busy"]


class Reloaded(TypedDict):
    """Sent unasked, when the server has run the user's plugins again."""

    type: Literal["reloaded"]
    # The one that was saved.
    file: str
    # If there is one, nothing has changed.
    error: str
    # Optimizers that are gone. For each of the plugins' others, its options that are gone.
    removed: list[str]
    lost_options: dict[str, list[str]]


# MessagePack extension codes. The page's `engine/wire.ts` has the same table.
_CODES = {np.dtype(name): code for code, name in enumerate(("<f8", "<f4", "u1", "<i4"), start=1)}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return msgpack.ExtType(_CODES[value.dtype], value.tobytes())
    return value.model_dump() if isinstance(value, BaseModel) else to_jsonable_python(value)


def encode(message: Message) -> bytes:
    return msgpack.packb(message, default=_plain)

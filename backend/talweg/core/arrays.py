"""Arrays in messages, and how a message is written to the wire."""

from typing import Annotated, Any

import msgpack
import numpy as np
from pydantic import BaseModel, GetPydanticSchema, WithJsonSchema
from pydantic_core import core_schema, to_jsonable_python

from talweg.core.stream import Message

_ANYTHING = GetPydanticSchema(lambda *_: core_schema.any_schema())
# Arrays travel flat, in row order, in their own precision.
Floats = Annotated[np.ndarray, _ANYTHING, WithJsonSchema({"tsType": "Float64Array | Float32Array"})]
Bytes = Annotated[np.ndarray, _ANYTHING, WithJsonSchema({"tsType": "Uint8Array"})]
Integers = Annotated[np.ndarray, _ANYTHING, WithJsonSchema({"tsType": "Int32Array"})]

# MessagePack extension codes. The page's `engine/wire.ts` has the same table.
_CODES = {np.dtype(name): code for code, name in enumerate(("<f8", "<f4", "u1", "<i4"), start=1)}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return msgpack.ExtType(_CODES[value.dtype], value.tobytes())
    return value.model_dump() if isinstance(value, BaseModel) else to_jsonable_python(value)


def encode(message: Message) -> bytes:
    return msgpack.packb(message, default=_plain)

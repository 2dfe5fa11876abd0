"""Arrays as fields of records. The page gets each one flat, in row order, as the typed array that is named."""

from typing import Annotated

import numpy as np
from pydantic import GetPydanticSchema, WithJsonSchema
from pydantic_core import core_schema

_ANYTHING = GetPydanticSchema(lambda *_: core_schema.any_schema())
Floats = Annotated[np.ndarray, _ANYTHING, WithJsonSchema({"tsType": "Float64Array | Float32Array"})]
Bytes = Annotated[np.ndarray, _ANYTHING, WithJsonSchema({"tsType": "Uint8Array"})]
Integers = Annotated[np.ndarray, _ANYTHING, WithJsonSchema({"tsType": "Int32Array"})]

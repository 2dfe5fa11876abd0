"""How a function of many parameters is shown."""

from typing import Annotated, Literal

from pydantic import Field

from talweg.scene.base import Schema, Vector

Place = Annotated[int, Field(ge=0)]


class FunctionView(Schema):
    plane: Literal["pca", "random", "coordinates", "none"] = "pca"
    coordinates: tuple[Place, Place] = Field((0, 1), description="Those of the plane `coordinates`, counted from 0.")
    side: Literal["auto", "none", "modes", "picture", "spectrum"] = Field("auto", description="The view beside it.")
    anchor: Vector | None = Field(None, description="The start whose runs give the plane, once the start is dragged.")

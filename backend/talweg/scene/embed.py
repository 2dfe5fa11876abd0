"""How a scene is laid out as a figure in someone else's page."""

from typing import Annotated, Literal

from pydantic import Field

from talweg.scene.base import Schema

MAX_CAPTION_LENGTH = 1000
# Every view and control that a figure can name, besides `option:NAME`. The page's features give them titles.
Part = Literal[
    "header",
    "present",
    "picker",
    "view",
    "timeline",
    "runs",
    "sliders",
    "options",
    "settings",
    "chart",
    "notes",
    "formula",
    "params",
    "data",
    "step",
    "layers",
    "maps",
    "race",
    "model",
    "landscape",
    "predictions",
    "diagram",
    "diagnostics",
    "diagnostics:gradients",
    "diagnostics:activations",
    "diagnostics:sharpness",
    "diagnostics:line",
    "diagnostics:ensemble",
]


class Embed(Schema):
    parts: Annotated[list[Annotated[str, Field(max_length=60)]], Field(max_length=100)] | None = Field(
        None, description="The views and controls shown beside the plot. By default all."
    )
    caption: Annotated[str, Field(max_length=MAX_CAPTION_LENGTH)] = ""
    theme: Literal["auto", "light", "dark"] = "light"
    magnification: Annotated[float, Field(ge=0.5, le=3, description="Enlarges type and lines.")] = 1
    autoplay: bool = Field(False, description="Play from the start whenever the figure comes into view.")
    loop: bool = False

"""The options of `talweg export` that shape a picture or a video."""

import re
from typing import Annotated, Any

import typer

from talweg.core.errors import SceneError, quoted


def _option(*names: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, show_default=False, rich_help_panel="Pictures and video")


Shape = Annotated[str | None, _option(help="slide, slide-4x3, square, paper-wide or paper-column.", metavar="NAME")]
Size = Annotated[
    str | None, _option(help="In pixels: the shape's or 1920x1080, and half that for a GIF.", metavar="WxH")
]
Theme = Annotated[str | None, _option(help="Light by default.", metavar="light|dark")]
TextScale = Annotated[float | None, _option(help="Enlarges type and lines, for a picture printed small.")]
Title = Annotated[str | None, _option(help='Replaces the name and formula. "" gives no heading.')]
Panels = Annotated[bool | None, _option("--panels/--no-panels", help="The chart and other views beside the plot.")]
Part = Annotated[str | None, _option(help="One plot alone, such as plot, chart or predictions.", metavar="NAME")]
Legend = Annotated[bool | None, _option("--legend/--no-legend", help="The legend and the step counter.")]
Step = Annotated[int | None, _option(help="The step that a still shows or a video ends on. By default the last.")]
Seconds = Annotated[float | None, _option(help="How long a video plays. By default as long as the page takes.")]


def chosen(size: str | None, **others: object) -> dict[str, Any]:
    """The options that were given, as `save_picture` takes them."""
    given: dict[str, Any] = {name: value for name, value in others.items() if value is not None}
    if size is not None:
        sides = re.fullmatch(r"\s*(\d{1,9})\s*[xX×,]\s*(\d{1,9})\s*", size)
        if not sides:
            raise SceneError("size", f"give the width and height in pixels, such as 1920x1080, not {quoted(size)}.")
        given["size"] = (int(sides[1]), int(sides[2]))
    return given

"""Stills and video of a scene, drawn by the page itself in a headless browser."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field
from pydantic.alias_generators import to_camel

from talweg.api.picture_browser import FORMATS, Order, started_browser
from talweg.api.scenes import load
from talweg.core.errors import SceneError, quoted, unknown
from talweg.core.files import replace_files
from talweg.core.names import find_name
from talweg.scene import Source, validated
from talweg.scene.base import Schema

# The page reads the same file.
SHAPES = json.loads(Path(__file__).with_name("shapes.json").read_bytes())
# H.264 in slide programs stops at 4K, and a GIF past full HD is too heavy for them.
MAX_PIXELS = {"mp4": 3840 * 2160, "gif": 1920 * 1080}
MAX_STRETCH = 4

_Side = Annotated[int, Field(ge=200, le=8000)]


class _Settings(Schema):
    size: tuple[_Side, _Side]
    shape: str | None
    theme: Literal["light", "dark"]
    text_scale: Annotated[float, Field(ge=0.4, le=2.5)]
    title: Annotated[str, Field(max_length=200)] | None
    panels: bool
    part: Annotated[str, Field(max_length=60)] | None
    legend: bool
    step: Annotated[int, Field(ge=0)] | None
    seconds: Annotated[float, Field(ge=0.1, le=120)] | None


def save_picture(
    scene: Source,
    path: str | os.PathLike[str],
    *,
    shape: str | None = None,
    size: tuple[int, int] | None = None,
    theme: Literal["light", "dark"] = "light",
    text_scale: float = 1,
    title: str | None = None,
    panels: bool = True,
    part: str | None = None,
    legend: bool = True,
    step: int | None = None,
    seconds: float | None = None,
    progress: Callable[[float], object] | None = None,
) -> Path:
    """Save a scene as PNG, SVG, PDF, GIF or MP4, as the path's ending says. Needs the `pictures` extra.

    Args:
        shape: `slide`, `slide-4x3`, `square`, `paper-wide` or `paper-column`. On paper, no type is under 7 pt.
        size: Width and height in pixels: the shape's or 1920 × 1080, and half that for a GIF.
            A PDF has 300 to the inch.
        text_scale: Enlarges type and lines, for a picture that will be printed small.
        title: Replaces the problem's name and formula. `""` gives no heading.
        panels: Whether the chart and the other views stand beside the main plot.
        part: The one plot to show, such as `plot`, `chart` or `predictions`.
        legend: Whether the legend and the step counter show.
        step: The step that a still shows, or that a video ends on. By default the last.
        seconds: How long a video plays before it holds its last frame. By default as long as the page takes.
        progress: Called with the share of a video's frames that are done.

    Raises `ValueError` for a bad scene or setting, and `OSError` if no browser can draw it.
    """
    target = Path(path).expanduser()
    kind = target.suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise SceneError("path", f"{quoted(target.name)} must end in one of: .{', .'.join(FORMATS)}.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {target.parent} to save {target.name} in.")
    named = shape and find_name(str(shape), SHAPES)
    if shape is not None and not named:
        raise SceneError("shape", unknown("shape", str(shape), SHAPES))
    checked = load(scene)
    if part:
        # An embed may leave that part out.
        checked = checked.changed(view=checked.view.changed(embed=None))
    given = {
        "size": size or [side // 2 if kind == "gif" else side for side in SHAPES[named or "slide"]["size"]],
        "shape": named,
        "theme": theme,
        "text_scale": text_scale,
        "title": title,
        "panels": panels,
        "part": part,
        "legend": legend,
        "step": checked.steps if step is None else step,
        "seconds": seconds,
    }
    settings = validated(_Settings, given)
    _check_size(kind, *settings.size)
    if (settings.step or 0) > checked.steps:
        raise SceneError("step", f"the scene has only {checked.steps} steps.")
    asked = {to_camel(name): value for name, value in settings.model_dump(mode="json").items()}
    with started_browser() as draw:
        replace_files({target: draw(Order(checked, {"format": kind, **asked}, progress or (lambda share: None)))})
    return target


def _check_size(kind: str, width: int, height: int) -> None:
    if max(width, height) > MAX_STRETCH * min(width, height):
        raise SceneError("size", f"one side can be at most {MAX_STRETCH} times the other.")
    if kind in MAX_PIXELS and width * height > MAX_PIXELS[kind]:
        raise SceneError("size", f"{kind.upper()} frames can have at most {MAX_PIXELS[kind]:,} pixels.")
    if kind == "mp4" and (width % 2 or height % 2):
        raise SceneError("size", "H.264 needs an even width and height.")

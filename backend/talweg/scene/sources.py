"""Reading a scene from JSON, a file or a share link, and writing its link."""

import base64
import json
import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from talweg.core.errors import SceneError, quoted
from talweg.core.limits import MAX_LINK_LENGTH, MAX_SCENE_BYTES
from talweg.scene.model import Scene

Source = Scene | Mapping[str, Any] | str | os.PathLike[str]

_LINK_MARK = "#scene="
_RAW_DEFLATE = -15
TOO_LARGE = f"it is larger than {MAX_SCENE_BYTES // 2**20} MB, the limit for a scene."


def read(source: Source) -> Any:
    """The scene as its source holds it, not yet checked. Never for input from the network: it opens files."""
    if isinstance(source, str) and source.lstrip().startswith("{"):
        return parse_json(source.encode(errors="replace"))
    if isinstance(source, str) and _LINK_MARK in source:
        return parse_link(source)
    if isinstance(source, str | os.PathLike):
        return parse_json(_file_bytes(Path(source)))
    # A result stands for its scene.
    scene = getattr(source, "scene", source)
    return scene.model_dump(exclude_none=True) if isinstance(scene, Scene) else source


def parse_json(text: bytes) -> Any:
    if len(text) > MAX_SCENE_BYTES:
        raise SceneError("scene", TOO_LARGE)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise SceneError("scene", f"this is not valid JSON. Fix {where}: {error.msg.lower()}.") from None
    except (ValueError, RecursionError):
        raise SceneError("scene", "this cannot be read as JSON. Save it as UTF-8 text.") from None


def parse_link(link: str) -> Any:
    packed = unquote(link.partition(_LINK_MARK)[2].partition("&")[0]).strip()
    inflater = zlib.decompressobj(_RAW_DEFLATE)
    try:
        text = inflater.decompress(base64.urlsafe_b64decode(packed + "=="), MAX_SCENE_BYTES + 1)
    except (ValueError, zlib.error):
        text = b""
    if len(text) <= MAX_SCENE_BYTES and not inflater.eof:
        raise SceneError("scene", "the link is cut short or damaged. Copy all of it again.")
    return parse_json(text)


def to_link(scene: Scene, base: str) -> str:
    packed = zlib.compress(scene.model_dump_json().encode(), 9, _RAW_DEFLATE)
    link = base + _LINK_MARK + base64.urlsafe_b64encode(packed).decode().rstrip("=")
    if len(link) > MAX_LINK_LENGTH:
        cause = f"the link would have {len(link):,} characters, and browsers take at most {MAX_LINK_LENGTH:,}."
        raise SceneError("with_data", f"{cause} Send the link without the table, or send a scene file.")
    return link


def _file_bytes(path: Path) -> bytes:
    try:
        with path.expanduser().open("rb") as file:
            return file.read(MAX_SCENE_BYTES + 1)
    except OSError as error:
        remedy = "Give a scene file, a share link or JSON text."
        raise SceneError("scene", f"cannot read {quoted(str(path))}: {error.strerror}. {remedy}") from None

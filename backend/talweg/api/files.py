"""Saving a scene as a file of any kind."""

import logging
import os
from pathlib import Path
from typing import Any

from talweg.api.picture_browser import FORMATS
from talweg.api.pictures import save_picture
from talweg.api.scenes import problem_of
from talweg.core.errors import SceneError, quoted
from talweg.core.files import replace_files
from talweg.export.page import notebook_frame, scene_page
from talweg.scene import Source


def to_html(scene: Source, *, with_3d: bool = False, with_data: bool = False, with_pickers: bool = False) -> str:
    """One page that shows the scene and needs no server or network. A 2D one has a 3D switch only `with_3d`.

    A network on the user's own table is a recording, unless `with_data` puts the table in the page.
    `with_pickers`, the reader of a surface can choose any other, and any optimizer.
    """
    if with_pickers:
        from talweg.site.single_file import page_with_pickers

        return page_with_pickers(problem_of(scene), with_3d)
    html, why_recorded = scene_page(problem_of(scene), with_3d, with_data)
    if why_recorded:
        logging.getLogger("talweg").warning("%s", why_recorded)
    return html


def save(
    scene: Source,
    path: str | os.PathLike[str],
    *,
    with_3d: bool = False,
    with_data: bool = False,
    with_pickers: bool = False,
    **picture: Any,
) -> Path:
    """Write a scene as the kind of file that `path` ends in. A picture or video takes `save_picture`'s keywords."""
    file = Path(path).expanduser()
    if file.suffix.lower().removeprefix(".") in FORMATS:
        return save_picture(scene, file, **picture)
    if file.suffix.lower() not in (".html", ".htm"):
        raise SceneError("output", f"end the name in .html, .{', .'.join(FORMATS)}, not {quoted(file.suffix)}.")
    if misplaced := sorted(picture.keys() - {"progress"}):
        raise SceneError(misplaced[0], "this is for pictures and video. A page follows the scene's view.embed.")
    replace_files({file: to_html(scene, with_3d=with_3d, with_data=with_data, with_pickers=with_pickers).encode()})
    return file


def for_notebook(scene: Source) -> str:
    return notebook_frame(problem_of(scene))

"""The options that bring in the local user's own surfaces, optimizers and lessons."""

from pathlib import Path
from typing import Annotated

import typer

Plugins = Annotated[
    list[Path] | None,
    typer.Option(exists=True, dir_okay=False, help="A Python file to run first, which adds surfaces or optimizers."),
]
SurfaceFolders = Annotated[
    list[Path] | None,
    typer.Option(exists=True, file_okay=False, help="A folder of TOML files, one a surface."),
]
LessonFolders = Annotated[
    list[Path] | None,
    typer.Option(exists=True, file_okay=False, help="A folder of Markdown files, one a lesson."),
]


def load_additions(plugins: list[Path] | None, folders: list[Path] | None, lessons: list[Path] | None = None) -> None:
    if not (plugins or folders or lessons):
        return
    from talweg import add_surfaces
    from talweg.api.plugin_files import run_plugin
    from talweg.lessons.shelf import add_lessons

    # Plugins come first, so that a surface's file can race their optimizers.
    for plugin in plugins or []:
        run_plugin(plugin)
    for folder in folders or []:
        add_surfaces(folder)
    for folder in lessons or []:
        add_lessons(folder)

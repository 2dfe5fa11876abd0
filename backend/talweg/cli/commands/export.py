"""`talweg export`"""

from pathlib import Path
from typing import Annotated

import typer

from talweg.cli import picture_options as picture
from talweg.cli.additions import LessonFolders, Plugins, SurfaceFolders, load_additions
from talweg.cli.arguments import DataOption, with_data


def command(
    context: typer.Context,
    scene: Annotated[
        str,
        typer.Argument(
            help="A scene's file, link or JSON; a lesson's id or file; a folder of lessons; `all` the lessons; "
            "or the whole `app`.",
            show_default=False,
        ),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="The file to write, or a folder for a site.", show_default=False),
    ],
    data: DataOption = None,
    with_3d: Annotated[bool, typer.Option("--with-3d", help="Give a 2D page the 3D switch, for 0.2 MB.")] = False,
    with_table: Annotated[
        bool, typer.Option("--with-data", help="Put your table in a page, so that it retrains.")
    ] = False,
    with_pickers: Annotated[
        bool, typer.Option("--with-pickers", help="Let a page's reader choose any surface and optimizer.")
    ] = False,
    shape: picture.Shape = None,
    size: picture.Size = None,
    theme: picture.Theme = None,
    text_scale: picture.TextScale = None,
    title: picture.Title = None,
    panels: picture.Panels = None,
    part: picture.Part = None,
    legend: picture.Legend = None,
    step: picture.Step = None,
    seconds: picture.Seconds = None,
    plugin: Plugins = None,
    surfaces: SurfaceFolders = None,
    lessons: LessonFolders = None,
) -> None:
    """Save a scene as a page that stays live with no server (.html), a still (.png .svg .pdf) or video (.mp4 .gif).

    Lessons are saved as one such page, or as a site in a folder. `app` is the whole app, as a site for any file host.
    """
    from talweg.api.picture_browser import FORMATS, started_browser

    if output.suffix.lower().removeprefix(".") in FORMATS:
        context.with_resource(started_browser())
    from talweg import save
    from talweg.core.errors import SceneError
    from talweg.core.progress import is_watched, share_bar
    from talweg.export.lessons import save_lessons
    from talweg.lessons.shelf import named_lessons, shelf

    load_additions(plugin, surfaces, lessons)
    settings = picture.chosen(
        size,
        shape=shape,
        theme=theme,
        text_scale=text_scale,
        title=title,
        panels=panels,
        part=part,
        legend=legend,
        step=step,
        seconds=seconds,
    )
    named = shelf() if scene == "app" else named_lessons(scene)
    for problem in named[1] if named else []:
        typer.echo(f"Left out: {problem}", err=True)
    if named and (misplaced := [*settings, *["data"] * bool(data), *["with_pickers"] * with_pickers]):
        raise SceneError(misplaced[0], "this is for a scene. A lesson is saved as its file has it.")
    with share_bar("Exporting", is_shown=is_watched()) as progress:
        if named and scene == "app":
            from talweg.core.compilers import Compilers
            from talweg.site.contents import Selection
            from talweg.site.folder import save_site

            files = save_site(output, Selection(lessons=named[0]), progress, Compilers())
        elif named:
            files = save_lessons(named[0], output, with_3d, progress, with_table)
        else:
            files = [
                save(
                    with_data(scene, data),
                    output,
                    with_3d=with_3d,
                    with_data=with_table,
                    with_pickers=with_pickers,
                    progress=progress,
                    **settings,
                )
            ]
    typer.echo(f"Wrote {files[0]} ({sum(file.stat().st_size for file in files) / 1e6:.2f} MB)")

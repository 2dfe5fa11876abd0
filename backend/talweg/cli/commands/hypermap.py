"""`talweg hypermap`"""

from typing import Annotated, Any

import typer

from talweg.cli.additions import Plugins, SurfaceFolders, load_additions
from talweg.cli.arguments import SceneArgument


def _axis(text: str) -> dict[str, Any]:
    name, *rest = text.split(":", 3)
    return {"option": name, "range": rest[:2] or None, "scale": rest[2] if rest[2:] else None}


def command(
    scene: SceneArgument,
    run: Annotated[int, typer.Option(help="Which run, counted from 0.")] = 0,
    axis: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[:LOW:HIGH[:SCALE]]", help="An option to vary, such as lr:0.001:1. Give one or two."),
    ] = None,
    resolution: Annotated[int | None, typer.Option(help="Settings along each axis.")] = None,
    plugin: Plugins = None,
    surfaces: SurfaceFolders = None,
) -> None:
    """Print, as JSON, how one run ends at every setting of one or two options."""
    from talweg import hypermap

    load_additions(plugin, surfaces)
    typer.echo(hypermap(scene, run, [_axis(text) for text in axis or []], resolution).to_json().encode())

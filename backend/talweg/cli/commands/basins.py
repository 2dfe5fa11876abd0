"""`talweg basins`"""

from typing import Annotated

import typer

from talweg.cli.additions import Plugins, SurfaceFolders, load_additions
from talweg.cli.arguments import SceneArgument


def command(
    scene: SceneArgument,
    resolution: Annotated[int | None, typer.Option(help="Starts along each side. By default up to 256.")] = None,
    window: Annotated[
        tuple[float, float, float, float] | None, typer.Option(metavar="X0 X1 Y0 Y1", help="By default the domain.")
    ] = None,
    plugin: Plugins = None,
    surfaces: SurfaceFolders = None,
) -> None:
    """Print, as JSON, where each run ends from every start."""
    from talweg import basins

    load_additions(plugin, surfaces)
    typer.echo(basins(scene, resolution, (window[:2], window[2:]) if window else None).to_json().encode())

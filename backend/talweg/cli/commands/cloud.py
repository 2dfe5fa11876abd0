"""`talweg cloud`"""

from typing import Annotated

import typer

from talweg.cli.additions import Plugins, SurfaceFolders, load_additions
from talweg.cli.arguments import SceneArgument


def command(
    scene: SceneArgument,
    copies: Annotated[int, typer.Option(help="Copies of each run.")] = 300,
    plugin: Plugins = None,
    surfaces: SurfaceFolders = None,
) -> None:
    """Print, as JSON, where seeded copies of each noisy run go."""
    from talweg import cloud

    load_additions(plugin, surfaces)
    typer.echo(cloud(scene, copies).to_json().encode())

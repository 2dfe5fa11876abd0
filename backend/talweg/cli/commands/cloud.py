"""`talweg cloud`"""

from typing import Annotated

import typer

from talweg.cli.arguments import SceneArgument


def command(scene: SceneArgument, copies: Annotated[int, typer.Option(help="Copies of each run.")] = 300) -> None:
    """Print, as JSON, where seeded copies of each noisy run go."""
    from talweg import cloud

    typer.echo(cloud(scene, copies).to_json().encode())

"""The `talweg` command. Each file in `commands/` is the subcommand of its name."""

import os
import pkgutil
import sys
from contextlib import suppress
from importlib import import_module

import typer

from talweg.cli import commands
from talweg.cli.commands import serve
from talweg.core.errors import SceneError
from talweg.core.processes import collect_garbage_rarely

# The exit status after Ctrl+C.
_INTERRUPTED = 130

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
for _file in pkgutil.iter_modules(commands.__path__):
    app.command(_file.name)(import_module(f"{commands.__name__}.{_file.name}").command)


@app.callback(invoke_without_command=True)
def _open(context: typer.Context) -> None:
    """Watch optimizers race across loss surfaces. With no command: serve, and open the browser."""
    if context.invoked_subcommand is None:
        serve.command()


def main() -> None:
    # This process and its children are Talweg's own, so JAX need not open a GPU at all.
    os.environ["JAX_PLATFORMS"] = "cpu"
    # NumPy's products here are small, and its idle threads spin: a drag in 100 dimensions took three times the CPU.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_garbage_rarely()
    try:
        app()
    except SystemExit as stop:
        if stop.code != _INTERRUPTED:
            raise
        # A normal exit would wait for a thread that loops, and crash one that is compiling.
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(_INTERRUPTED)
    except (SceneError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)

"""Where the built front end lives."""

from pathlib import Path

STATIC = Path(__file__).parents[1] / "static"

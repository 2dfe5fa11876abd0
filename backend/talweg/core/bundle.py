"""Where the built front end lives."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"

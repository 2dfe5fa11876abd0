"""The scene's schema, and the ways to read one. Nothing here computes: `talweg.problems` fills in the defaults."""

from talweg.scene.base import Schema
from talweg.scene.model import Scene
from talweg.scene.run import Run
from talweg.scene.sources import Source
from talweg.scene.validation import validated

__all__ = ["Run", "Scene", "Schema", "Source", "validated"]

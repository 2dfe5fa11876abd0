"""Writes the limits and names that the page shares with Python. They are committed: a wheel is built without JAX."""

import json
import sys
from pathlib import Path

from talweg.analysis import verdict
from talweg.core import limits
from talweg.core.options import AS_SCENE
from talweg.problems import labels, outcomes, replay, runs
from talweg.problems.network.problem import COUNTS_ROWS
from talweg.scene import embed, run, sources, view

TARGET = Path(__file__).parents[1] / "frontend/src/constants.ts"
LIMITS = ("MAX_COORDINATE", "MAX_LABEL_LENGTH", "MAX_LINK_LENGTH", "MAX_SCENE_BYTES", "MAX_STEPS", "MAX_TABLE_BYTES")
CONSTANTS = {name: getattr(limits, name) for name in LIMITS} | {
    "AS_SCENE": AS_SCENE,
    "COUNTS_ROWS": COUNTS_ROWS,
    "GOAL_SERIES": verdict.SERIES,
    "LONGEST_NAME": labels.LONGEST_NAME,
    "LOOK": sorted(run.LOOK),
    "LOST": verdict.LOST,
    "MAX_CAPTION_LENGTH": embed.MAX_CAPTION_LENGTH,
    "MAX_NOTE_LENGTH": view.MAX_NOTE_LENGTH,
    "MAX_NOTES": view.MAX_NOTES,
    "OF_THE_PROBLEM": runs.OF_THE_PROBLEM,
    "OF_THE_SCENE": list(runs.OF_THE_SCENE),
    "REPLAY": {"program": replay.PROGRAM, "batch": replay.BATCH, "measures": replay.MEASURES},
    "TOO_LARGE": sources.TOO_LARGE,
    "UNLISTED": outcomes.UNLISTED,
}

lines = (f"export const {name} = {json.dumps(value)};\n" for name, value in CONSTANTS.items())
text = "".join(["// Made by `make reference`, from the Python names in tools/generate_constants.py.\n", *lines])
if "--check" not in sys.argv:
    TARGET.write_text(text, encoding="utf-8")
elif TARGET.read_text(encoding="utf-8") != text:
    sys.exit("frontend/src/constants.ts is out of date. Run: make reference")

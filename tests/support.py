"""Shorthand that many tests share."""

import json
import subprocess
import sys
from pathlib import Path

import talweg
from talweg.optimizers import OPTIMIZERS

ON_SURFACES = [name for name, rule in OPTIMIZERS.items() if not rule.needs_matrices]
CASES = Path(__file__).parent / "cases"


def cases(name):
    return json.loads((CASES / f"{name}.json").read_text(encoding="utf-8"))


def run_one(surface, optimizer, start=None, steps=None, scene=None, **options):
    """One run on a named surface, or on a formula if `surface` is not a bare name."""
    if isinstance(surface, str) and not surface.isidentifier():
        surface = {"formula": surface}
    runs = [{"optimizer": optimizer, **options}]
    given = {"surface": surface, "start": start, "steps": steps, "runs": runs, **(scene or {})}
    return talweg.run({key: value for key, value in given.items() if value is not None}).runs[0]


def command(*arguments):
    """Run the `talweg` command."""
    argv = [sys.executable, "-m", "talweg", *map(str, arguments)]
    return subprocess.run(argv, capture_output=True, encoding="utf-8", check=False)

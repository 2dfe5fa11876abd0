"""Shorthand that many tests share."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import jax

import talweg
from talweg.core import programs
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


@contextmanager
def compiling_nothing():
    """Nor reading a program from disk, where another test or an earlier run may have left it."""
    known, events = set(programs._programs), []

    def note(event, *_, **__):
        events.append(event)

    jax.monitoring.register_event_duration_secs_listener(note)
    try:
        yield
        assert not events, events
        assert set(programs._programs) <= known, "a program was read"
        jax.jit(lambda x: x).lower(1)
        assert events, "JAX no longer reports its work"
    finally:
        jax.monitoring.unregister_event_duration_listener(note)


def command(*arguments):
    """Run the `talweg` command."""
    argv = [sys.executable, "-m", "talweg", *map(str, arguments)]
    return subprocess.run(argv, capture_output=True, encoding="utf-8", check=False)

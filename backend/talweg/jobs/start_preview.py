"""The paths from the start under the pointer. It is a job of its own, so that it never replaces the runs' paths."""

from talweg.jobs import Job
from talweg.scene import Scene, validated
from talweg.problems.surface.paths import paths

JOBS: dict[str, Job] = {"start_preview": lambda scene, ask: paths(validated(Scene, scene), {"x", "y"})}

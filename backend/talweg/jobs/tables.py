"""The job that writes the runs as CSV or JSON."""

from typing import Any

from talweg.api import running
from talweg.jobs import Job
from talweg.messages.tables import RunsFile, RunsFileAsk
from talweg.scene import Scene, validated
from talweg.core.stream import SLOW, Stream


def _runs_file(scene: Any, ask: Any) -> Stream:
    wanted = validated(RunsFileAsk, ask).format
    yield SLOW
    result = yield from running(validated(Scene, scene))
    yield SLOW
    yield RunsFile(type="runs_file", text=result.to_csv() if wanted == "csv" else result.to_json())


JOBS: dict[str, Job] = {"runs_file": _runs_file}

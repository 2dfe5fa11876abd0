"""Jobs for networks. `paths`, which trains them, is shared with surfaces."""

from collections.abc import Callable
from typing import Any

from talweg.jobs import Job
from talweg.messages.network import LandscapeAsk, TableAsk, TableRead
from talweg.problems.network.diagnostics import diagnostics
from talweg.problems.network.landscape import landscape, line
from talweg.problems.network.pictures import predictions
from talweg.problems.network.plan import network_of
from talweg.problems.network.reader import read_bytes, read_table
from talweg.scene import Scene, validated
from talweg.core.stream import SLOW, Stream


def _on_network(work: Callable[[Scene, Any], Stream]) -> Job:
    def job(given: Any, ask: Any) -> Stream:
        # Checking a scene prepares its data.
        yield SLOW
        scene = validated(Scene, given)
        network_of(scene)
        yield from work(scene, ask)

    return job


def _read_table(scene: Any, given: Any) -> Stream:
    yield SLOW
    ask = validated(TableAsk, given)
    table = read_table(ask.text, ask.name) if ask.content is None else read_bytes(ask.content, ask.name)
    yield TableRead(type="table", table=table)


JOBS: dict[str, Job] = {
    "landscape": _on_network(lambda scene, ask: landscape(scene, validated(LandscapeAsk, ask))),
    "predictions": _on_network(lambda scene, ask: predictions(scene)),
    "diagnostics": _on_network(lambda scene, ask: diagnostics(scene)),
    "line": _on_network(lambda scene, ask: line(scene)),
    "read_table": _read_table,
}

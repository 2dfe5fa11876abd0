"""A network's runs, streamed or gathered."""

from talweg.messages.core import PathPart
from talweg.problems.network.plane import plans
from talweg.problems.network.training import training_of
from talweg.result import NetworkRun, Result
from talweg.scene import Scene
from talweg.core.stream import Stream, Work


def paths(scene: Scene) -> Stream:
    """Every run's `PathPart`s. What is already trained goes first, and then the runs take turns."""
    running = [(index, training_of(plan), 0) for index, plan in enumerate((yield from plans(scene)))]
    running.sort(key=lambda entry: entry[1].progress.ending is None)
    while running:
        index, training, sent = running.pop(0)
        yield from training.advance()
        rows, ending = training.progress
        if rows > sent or ending:
            yield PathPart(type="path", run=index, offset=sent, series=training.series(sent, rows), ending=ending)
        if ending is None:
            running.append((index, training, rows))


def run_network(scene: Scene) -> Work[Result[NetworkRun]]:
    runs = []
    for run, plan in zip(scene.runs, (yield from plans(scene)), strict=True):
        training = yield from training_of(plan).complete()
        ending = training.progress.ending
        assert ending is not None
        # Copies, so that a caller's changes stay out of the cache.
        series = {name: values.astype(int if name == "step" else float) for name, values in training.series().items()}
        runs.append(
            NetworkRun(
                optimizer=run.optimizer,
                label=run.label,
                status=ending["status"],
                steps=ending["steps"],
                settled=ending["settled"],
                **series,
            )
        )
    return Result(scene, runs)

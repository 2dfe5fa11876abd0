"""What the page needs to know to offer the catalogue and draw a scene's controls."""

from dataclasses import replace

from talweg.messages.core import Catalogue, Description, OptimizerEntry, RunInfo, SurfaceEntry, SurfaceInfo
from talweg.problems.network.describe import describe_network
from talweg.optimizers import OPTIMIZERS
from talweg.scene import Scene
from talweg.scene.model import BATCH_SIZE, NOISE, SEED, STEPS
from talweg.problems.surface.catalogue import surfaces


def catalogue() -> Catalogue:
    entries = [
        SurfaceEntry(name=name, title=surface.title, group=surface.group, teaches=surface.teaches)
        for name, surface in surfaces().items()
    ]
    return Catalogue(type="catalogue", surfaces=entries)


def describe(scene: Scene) -> Description:
    problem = scene.problem
    description = Description(
        type="description",
        scene=scene,
        options=[STEPS, NOISE, SEED],
        runs=[
            RunInfo(
                title=rule.title,
                help=rule.help,
                source=rule.source,
                rule=rule.rule,
                options=list(problem.options(rule).values()),
            )
            for rule in (optimizer_of(run) for run in scene.runs)
        ],
        optimizers=[
            OptimizerEntry(name=rule.name, title=rule.title, family=rule.family, help=rule.help)
            for rule in OPTIMIZERS.values()
            if ("surface" if scene.surface else "network") in rule.problems
        ],
        race=problem.race,
    )
    if scene.surface:
        surface = scene.surface.definition
        description["surface"] = SurfaceInfo(
            title=surface.title,
            teaches=surface.teaches,
            formula=surface.text,
            tex=list(surface.tex),
            coordinates=surface.coordinates,
            params=surface.params,
        )
        if rows := surface.loss_function.rows:
            description["options"].insert(1, replace(BATCH_SIZE, default=rows, range=(1, rows), limits=None))
    if scene.network:
        info = description["network"] = describe_network(scene)
        description["options"].insert(1, replace(BATCH_SIZE, range=(1, info["train_rows"])))
    return description

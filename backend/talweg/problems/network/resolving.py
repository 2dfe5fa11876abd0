"""Fills in what a scene leaves out about its network and its data."""

from talweg.core.errors import SceneError, unknown
from talweg.core.names import find_name
from talweg.problems.network import settings
from talweg.problems.network.datasets import DATASETS, TABLE, Dataset, Rows
from talweg.problems.network.losses import losses_for
from talweg.problems.network.table import NUMBERS_THE_ROWS, table_rows
from talweg.problems.runs import resolved_runs
from talweg.scene.network import NetworkSpec


def dataset_of(network: NetworkSpec) -> Dataset:
    given = network.dataset or (TABLE.name if network.table else "spirals")
    if given == TABLE.name:
        if network.table is None:
            remedy = "this scene came without its data. Drop its file on the page, or give it with --data."
            raise SceneError("network.table", remedy)
        return TABLE
    if (name := find_name(given, DATASETS, lambda name: [DATASETS[name].title])) is None:
        raise SceneError("network.dataset", unknown("data set", given, DATASETS))
    if network.table:
        raise SceneError("network.dataset", 'use "table" to train on the table, or remove the table.')
    return DATASETS[name]


def rows_of(network: NetworkSpec, seed: int = 0) -> Rows:
    if network.table is None:
        return dataset_of(network).rows(network.size, network.noise, seed)
    ignored = None if network.ignored is None else tuple(network.ignored)
    return table_rows(network.table, network.target, network.task, ignored)


def resolved_network(given: NetworkSpec) -> NetworkSpec:
    dataset = dataset_of(given)
    is_from_format_1 = given.table and {"product", "polar", "loss", "ignored"} - given.model_fields_set == {"ignored"}
    network = (_with_its_saved_model(given) if is_from_format_1 else given).changed(
        dataset=dataset.name,
        digest=given.table and given.table.digest,
        size=given.size or dataset.size,
        noise=dataset.noise if given.noise is None else given.noise,
        hidden=list(dataset.hidden) if given.hidden is None else given.hidden,
        activation=settings.ACTIVATION.checked(given.activation or dataset.activation, "network"),
        init=settings.INIT.checked(given.init, "network"),
    )
    rows, plane = rows_of(network), network.plane
    if network.features != "pixels" and not rows.images:
        raise SceneError("network.features", 'this needs images, such as "shapes". Set it to "pixels".')
    for name in ("product", "polar"):
        if getattr(network, name) and len(rows.names) != 2:
            raise SceneError(f"network.{name}", f"this needs two inputs, not {len(rows.names)}. Turn it off.")
    return network.changed(
        size=min(network.size, rows.most),
        loss=settings.LOSS.checked(network.loss or losses_for(rows.classes)[0], "network"),
        plane=plane and plane.changed(runs=resolved_runs(plane.runs, settings.run_options, path="network.plane.runs")),
    )


def _with_its_saved_model(network: NetworkSpec) -> NetworkSpec:
    """A scene saved with no `ignored` took row numbers as inputs, and dropped rows with gaps. Keep its model."""
    rows = rows_of(network)
    if (network.product or network.polar) and len(rows.names) < 2:
        network = network.changed(ignored=[name for name, why in rows.ignored.items() if why != NUMBERS_THE_ROWS])
    if network.task == "auto" and network.loss not in losses_for(rows.classes):
        network = network.changed(task="regression" if rows.classes else "classification")
    return network

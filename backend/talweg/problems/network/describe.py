"""What the page needs to draw a network's controls."""

from dataclasses import replace

from typing_extensions import TypedDict

from talweg.core.options import Option
from talweg.problems.network import settings
from talweg.problems.network.datasets import DATASETS
from talweg.problems.network.excerpt import widths_of
from talweg.problems.network.losses import losses_for
from talweg.problems.network.notices import table_notices
from talweg.problems.network.plan import data_of, model_of, network_of
from talweg.problems.network.resolving import dataset_of, rows_of
from talweg.scene import Scene
from talweg.scene import network as declared
from talweg.scene.network import NetworkSpec


class DatasetEntry(TypedDict):
    """To change to one, replace the scene's `network` with `{"dataset": name}`."""

    name: str
    title: str
    teaches: str


class NetworkInfo(TypedDict):
    datasets: list[DatasetEntry]
    title: str
    teaches: str
    # To be shown with the data, if not empty.
    credit: str
    # Keys of the scene's `network`: those that apply to this data.
    data_options: list[Option]
    model_options: list[Option]
    # The length of `network.hidden`, and each of its entries.
    depth: Option
    width: Option
    # The scene's own model: inputs, hidden widths, outputs.
    layers: list[int]
    parameters: int
    # Empty for a regression, whose accuracies are NaN.
    classes: tuple[str, ...]
    target: str
    train_rows: int
    test_rows: int
    # The table's columns that are not inputs. To change them, set `network.ignored` to another such list.
    ignored: tuple[str, ...]
    # Sentences on what was done to the table, to be shown with it.
    notices: list[str]
    # For each run, whether it overrides the model, and so is on the landscape only when selected.
    own_model: list[bool]


def notices_of(network: NetworkSpec) -> list[str]:
    return table_notices(network.table, rows_of(network), network.size, network.target) if network.table else []


def describe_network(scene: Scene) -> NetworkInfo:
    network, data, model = network_of(scene), data_of(scene), model_of(scene)
    dataset, rows = dataset_of(network), data.rows
    losses = losses_for(rows.classes)
    most = 2000 if dataset.generate else rows.most
    data_options = [
        replace(declared.SIZE, default=min(dataset.size, most), range=(min(10, most - 1), most)),
        declared.TEST_SHARE,
    ]
    if dataset.generate:
        data_options.insert(1, replace(declared.NOISE, default=dataset.noise))
    if network.table:
        data_options.append(declared.TASK)
    return NetworkInfo(
        datasets=[DatasetEntry(name=d.name, title=d.title, teaches=d.teaches) for d in DATASETS.values()],
        title=network.table.name or dataset.title if network.table else dataset.title,
        teaches=dataset.teaches,
        credit=dataset.credit,
        data_options=data_options,
        model_options=[
            replace(settings.ACTIVATION, default=dataset.activation),
            replace(settings.LOSS, default=losses[0], choices=losses),
            *(settings.INIT, declared.INIT_SCALE, declared.BATCH_NORM, declared.RESIDUAL),
            *(declared.FEATURES,) * rows.images,
            declared.SQUARES,
            *((declared.PRODUCT, declared.POLAR) if len(rows.names) == 2 else ()),
        ],
        depth=declared.DEPTH,
        width=declared.WIDTH,
        layers=widths_of(model),
        parameters=model.size,
        classes=rows.classes,
        target=rows.target_name,
        train_rows=data.train,
        test_rows=data.size - data.train,
        ignored=tuple(rows.ignored),
        notices=notices_of(network),
        own_model=[model_of(scene, run) != model for run in scene.runs],
    )

"""What the page needs to draw a network's controls."""

from dataclasses import replace

from talweg.messages.network import DatasetEntry, NetworkInfo
from talweg.problems.network import settings
from talweg.problems.network.datasets import DATASETS
from talweg.problems.network.losses import losses_for
from talweg.problems.network.plan import data_of, model_of, network_of
from talweg.scene import Scene


def describe_network(scene: Scene) -> NetworkInfo:
    network, data, model = network_of(scene), data_of(scene), model_of(scene)
    dataset, rows = network.definition, data.rows
    losses = losses_for(rows.classes)
    most = 2000 if dataset.generate else rows.most
    data_options = [
        replace(settings.SIZE, default=min(dataset.size, most), range=(min(10, most - 1), most)),
        settings.TEST_SHARE,
    ]
    if dataset.generate:
        data_options.insert(1, replace(settings.NOISE, default=dataset.noise))
    if network.table:
        data_options.append(settings.TASK)
    return NetworkInfo(
        datasets=[DatasetEntry(name=d.name, title=d.title, teaches=d.teaches) for d in DATASETS.values()],
        title=network.table.name or dataset.title if network.table else dataset.title,
        teaches=dataset.teaches,
        credit=dataset.credit,
        data_options=data_options,
        model_options=[
            replace(settings.ACTIVATION, default=dataset.activation),
            replace(settings.LOSS, default=losses[0], choices=losses),
            *(settings.INIT, settings.INIT_SCALE, settings.BATCH_NORM, settings.RESIDUAL, settings.SQUARES),
            *((settings.PRODUCT, settings.POLAR) if len(rows.names) == 2 else ()),
        ],
        depth=settings.DEPTH,
        width=settings.WIDTH,
        layers=[model.inputs, *(layer["bias"][0] for layer in model.shapes)],
        parameters=model.size,
        classes=rows.classes,
        target=rows.target_name,
        train_rows=data.train,
        test_rows=data.size - data.train,
        rows_left_out=rows.rows_left_out,
        columns_left_out=tuple(rows.ignored),
        ignored=tuple(rows.ignored),
        notices=network.notices,
        own_model=[model_of(scene, run) != model for run in scene.runs],
    )

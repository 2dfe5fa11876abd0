"""Puts the user's table into a scene."""

from collections.abc import Mapping
from typing import Any

from talweg.core.errors import SceneError
from talweg.problems.network.losses import losses_for
from talweg.problems.network.table import table_rows
from talweg.scene.table import Table

# What a saved scene holds about the data that is being replaced.
_OF_THE_OLD_DATA = ("size", "noise", "plane")


def with_table(scene: Any, table: Table) -> Any:
    """The unchecked scene, with its network's data set supplied or replaced."""
    if not isinstance(scene, Mapping):
        return scene
    if scene.get("surface") is not None:
        raise SceneError("data", 'only a network trains on data. Give a scene such as {"network": {}}.')
    given = scene.get("network")
    network = dict(given) if isinstance(given, Mapping) else {}
    # A scene that only lacks its table, as a link does, keeps all that it says about it.
    if network.get("dataset") not in (None, "table") or network.get("table"):
        network = {key: value for key, value in network.items() if key not in _OF_THE_OLD_DATA}
        if isinstance(ignored := network.get("ignored"), list):
            # The choice carries over to a new file with those columns.
            names = [column.name for column in table.columns]
            network["ignored"] = [name for name in ignored if name in names] or None
        target, task = network.get("target"), network.get("task", "auto")
        if isinstance(target, str | None) and isinstance(task, str):
            # A saved scene names its loss even if that was only the old data's default.
            suited = losses_for(table_rows(table, target, task).classes)
            if network.get("loss") in ("cross_entropy", "mse") and network["loss"] != suited[0]:
                del network["loss"]
    return {**scene, "network": {**network, "dataset": "table", "table": table}}

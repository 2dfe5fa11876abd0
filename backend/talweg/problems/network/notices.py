"""Says what was done to the user's table on its way to the network."""

from talweg.core.errors import quoted
from talweg.problems.network.datasets import Rows
from talweg.scene.table import Table

_MOST_NAMES = 6


def table_notices(table: Table, rows: Rows, size: int, chosen_target: str | None) -> list[str]:
    notices = []
    if table.sheet:
        notices.append(f"The workbook has several sheets; {quoted(table.sheet)} was read.")
    if table.sampled_from:
        kept = len(table.columns[0].values)
        notices.append(f"The file is too large to use whole: {kept:,} of its {table.sampled_from:,} rows were sampled.")
    if rows.rows_left_out:
        notices.append(
            f"{_counted(rows.rows_left_out, 'row')} left out, for lacking a target or not fitting the columns."
        )
    if chosen_target is None and rows.target_name != table.columns[-1].name:
        notices.append(f"The target is {quoted(rows.target_name)}, the last column of data.")
    for why in dict.fromkeys(filter(None, rows.ignored.values())):
        names = [name for name, reason in rows.ignored.items() if reason == why]
        notices.append(f"{_listed(names)} left out: {'it' if len(names) == 1 else 'each'} {why}.")
    candidates = len(rows.candidates(size))
    if size < len(rows.inputs):
        kind = " that have no gap" if candidates < len(rows.inputs) else ""
        notices.append(f"Of the table's {len(rows.inputs):,} rows, {size:,}{kind} are used.")
    if rows.gaps and candidates == len(rows.inputs):
        count = _counted(sum(rows.gaps.values()), "missing or unreadable value")
        notices.append(f"{count} in {_listed(list(rows.gaps))} filled with the training rows' mean.")
    return notices


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(map(quoted, names[:_MOST_NAMES])) + more

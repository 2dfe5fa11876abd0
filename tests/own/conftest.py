import pytest

from talweg.optimizers import OPTIMIZERS
from talweg.problems.function.catalogue import ADDED


@pytest.fixture(autouse=True)
def _leave_the_catalogue_as_it_was():
    before = set(OPTIMIZERS)
    yield
    ADDED.pop("matrix", None)
    for name in OPTIMIZERS.keys() - before:
        del OPTIMIZERS[name]

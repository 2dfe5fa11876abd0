from importlib.util import find_spec

import pytest

collect_ignore_glob = [] if find_spec("torch") else ["test_landscape*.py", "test_checkpoints.py"]


@pytest.fixture(scope="module")
def one_thread():
    """More only get in each other's way on models this small."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)

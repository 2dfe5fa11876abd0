"""A server compiles in other processes: nobody waits for a stranger's compile, or is harmed by it."""

import time

import psutil
import pytest

from live_server import LiveServer, receive_until_done, request, send

LONG = {"surface": {"formula": r"\sum_{i=1}^{18} \sum_{j=1}^{18} \sin(i x + j y)/(i j)"}, "steps": 5, "runs": ["sgd"]}
SHORT = {"surface": "rosenbrock", "steps": 5, "runs": ["sgd"]}


@pytest.fixture(scope="module")
def own_server():
    with LiveServer() as server:
        yield server


def until(found):
    for _ in range(2400):
        if answer := found():
            return answer
        time.sleep(0.05)
    pytest.fail("it never happened")


def busiest_compiler(server):
    """The child that has gone on working for longer than any short program takes."""
    children = psutil.Process(server.process.pid).children
    before = {child: child.cpu_times().user for child in children()}
    return until(lambda: next((c for c in children() if c.cpu_times().user - before.get(c, 0) > 5), None))


def test_a_compile_that_is_left_is_stopped_and_one_that_dies_fails_alone(own_server):
    with own_server.socket() as other:
        request(other, "paths", SHORT)
        with own_server.socket() as stranger:
            send(stranger, 1, "basins", LONG, resolution=2)
            compiler = busiest_compiler(own_server)
            assert request(other, "paths", SHORT)[-1]["type"] == "done"
        until(lambda: not compiler.is_running())
        with own_server.socket() as stranger:
            send(stranger, 1, "basins", LONG, resolution=2)
            busiest_compiler(own_server).kill()
            assert receive_until_done(stranger, 1)[-1]["type"] == "failure"
            assert request(stranger, "paths", SHORT)[-1]["type"] == "done"
        assert request(other, "paths", SHORT)[-1]["type"] == "done"

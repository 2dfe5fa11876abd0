"""With a class connected, long jobs run in a second process."""

import time
from contextlib import ExitStack

import psutil
import pytest
from websockets.exceptions import ConnectionClosed

import talweg
from live_server import LiveServer, receive_until_done, request, send
from talweg.server.background import CLASS_SIZE

TYPED = {"surface": {"formula": "x^2 + 3y^2"}, "steps": 20, "runs": ["sgd"]}
NAMED = {"surface": "dish", "steps": 20, "runs": ["sgd"]}


def background_of(server, socket):
    """Its process, once this socket's long jobs go there."""
    for _ in range(600):
        request(socket, "describe", TYPED)
        for child in psutil.Process(server.process.pid).children():
            if any(found.status == psutil.CONN_ESTABLISHED for found in child.net_connections("inet")):
                request(socket, "describe", TYPED)
                return child
        time.sleep(0.1)
    pytest.fail("no second process")


def test_long_jobs_move_to_the_background_and_drags_stay(tmp_path):
    (tmp_path / "dish.toml").write_text('formula = "x^2 + y^2"\nstart = [1, 1]')
    with LiveServer("--surfaces", tmp_path) as server, ExitStack() as stack:
        *_, socket = (stack.enter_context(server.socket()) for _ in range(CLASS_SIZE))
        background = background_of(server, socket)
        time.sleep(1)
        *_, last, _ = request(socket, "paths", TYPED)
        assert last["ending"]["status"] == talweg.run(TYPED).runs[0].status
        assert request(socket, "basins", NAMED, resolution=2)[0]["type"] == "basin_map"

        background.suspend()
        send(socket, 1, "paths", TYPED)
        send(socket, 2, "paths", NAMED)
        assert {message["id"] for message in receive_until_done(socket, 2)} == {2}

        background.kill()
        with pytest.raises(ConnectionClosed):
            socket.recv(timeout=60)
        # Its sockets close a little before its last thread ends.
        while background.status() != psutil.STATUS_ZOMBIE or background.num_threads() > 1:
            time.sleep(0.05)
        with server.socket() as again:
            assert request(again, "describe", TYPED)[-1]["type"] == "done"
            second = background_of(server, again)
        server.process.kill()
        assert psutil.wait_procs([second], timeout=30)[1] == [] or second.status() == psutil.STATUS_ZOMBIE

import json

import numpy as np

import talweg
from live_server import decode, receive_until_done, request, send

SCENE = {"surface": "rosenbrock", "runs": [{"optimizer": "momentum"}, {"optimizer": "sgd", "lr": 1}]}


def test_paths_arrive_exactly_as_python_gives_them(server):
    with server.socket() as socket:
        *parts, done = request(socket, "paths", SCENE)
    assert done["type"] == "done"
    for part, run in zip(sorted(parts, key=lambda part: part["run"]), talweg.run(SCENE).runs, strict=True):
        np.testing.assert_array_equal(np.column_stack([part["series"]["x"], part["series"]["y"]]), run.path)
        assert part["ending"]["status"] == run.status


def test_long_runs_take_turns_in_chunks(server):
    scene = {"surface": "rosenbrock", "steps": 100_000, "runs": ["sgd", "momentum"]}
    with server.socket() as socket:
        *parts, _ = request(socket, "paths", scene)
    assert {part["run"] for part in parts[:2]} == {0, 1}
    own = [part for part in parts if part["run"] == 0]
    ends = np.cumsum([len(part["series"]["x"]) for part in own])
    assert [part["offset"] for part in own] == [0, *ends[:-1]]
    assert len(own) > 10
    assert ends[-1] == 100_001


def test_the_newest_request_replaces_those_that_wait(server):
    with server.socket() as socket:
        for id in range(200):
            send(socket, id, "paths", {**SCENE, "steps": 100_000, "start": [id / 200, 0]})
        received = receive_until_done(socket, 199)
    assert sum(message["type"] == "done" for message in received) < 50
    assert next(message for message in received if message["id"] == 199)["series"]["x"][0] == 199 / 200


def test_another_lane_neither_waits_for_a_long_request_nor_replaces_it(server):
    with server.socket() as socket:
        request(socket, "paths", SCENE)
        socket.send(json.dumps({"id": 1, "job": "paths", "lane": 1, "scene": {**SCENE, "steps": 100_000}}))
        send(socket, 2, "paths", SCENE)
        received = receive_until_done(socket, 1)
    assert [message["id"] for message in received if message["type"] == "done"] == [2, 1]


def test_a_compiled_run_does_not_wait_for_one_that_must_compile(server):
    fresh = {"optimizer": "lbfgs", "memory": 17}
    with server.socket() as socket:
        request(socket, "paths", SCENE)
        send(socket, 1, "paths", {**SCENE, "runs": [fresh, SCENE["runs"][0]]})
        assert [message["run"] for message in decode(socket.recv())] == [1]
        assert receive_until_done(socket, 1)[0]["run"] == 0


def test_bad_input_gets_a_message_and_the_socket_lives_on(server, tmp_path):
    (tmp_path / "scene.json").write_text(json.dumps(SCENE))
    with server.socket() as socket:
        socket.send("not JSON")
        assert decode(socket.recv())[0]["field"] == "request"
        assert "Did you mean 'paths'?" in request(socket, "path", SCENE)[0]["remedy"]
        assert request(socket, "paths", {**SCENE, "steps": 0})[0]["field"] == "steps"
        assert "use an object" in request(socket, "paths", str(tmp_path / "scene.json"))[0]["remedy"]
        assert request(socket, "paths", SCENE)[-1]["type"] == "done"

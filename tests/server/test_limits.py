"""Each limit refuses what is far past it, on a server that may use only so much more memory and processor time."""

import sys

import psutil
import pytest

from live_server import LiveServer, request

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps another process, as only Linux can")

SADDLE, MOONS, HUGE = {"surface": "saddle"}, {"dataset": "moons"}, 10**9
LONG_FORMULA = "+".join(f"sin({k}w+u b)" for k in range(250))
SLOW_RUNS = {"start": [1, 1], "steps": 100_000, "runs": [{"optimizer": "lbfgs", "lr": 1}] * 12}
TABLE = ("1," * 100_000 + "2\n") * 3

TOO_MUCH = [
    ("paths", {**SADDLE, "steps": HUGE}, {}, "steps"),
    ("paths", {**SADDLE, "runs": ["sgd"] * 100_000}, {}, "runs"),
    ("paths", {**SADDLE, "runs": [{"optimizer": "sgd", "label": "a" * 10**6}]}, {}, "runs[0].label"),
    ("paths", {**SADDLE, "runs": [{"optimizer": "lbfgs", "memory": HUGE}]}, {}, "runs[0].memory"),
    ("paths", {**SADDLE, "view": {"embed": {"caption": "a" * 10**6}}}, {}, "view.embed.caption"),
    ("paths", {"surface": {"formula": "x+" * 10**6 + "y"}}, {}, "surface.formula"),
    ("paths", {"surface": {"formula": "(" * 1500 + "x" + ")" * 1500}}, {}, "surface.formula"),
    ("paths", {"surface": {"formula": r"\sum_{i=1}^{1000000000} i x"}}, {}, "surface.formula"),
    ("paths", {"surface": {"formula": LONG_FORMULA, "based_on": "line_fit"}, **SLOW_RUNS}, {}, "steps"),
    ("paths", {"network": {**MOONS, "hidden": [8] * 1000}}, {}, "network.hidden"),
    ("paths", {"network": {**MOONS, "hidden": [HUGE]}}, {}, "network.hidden"),
    ("paths", {"network": {**MOONS, "size": HUGE}}, {}, "network.size"),
    ("paths", {"network": {**MOONS, "hidden": [128] * 8, "size": 20_000}, **SLOW_RUNS, "start": [0, 0]}, {}, "steps"),
    ("paths", {"network": {**MOONS, "hidden": [128, 128]}, "runs": ["newton"]}, {}, "runs[0].optimizer"),
    ("read_table", None, {"text": TABLE}, ""),
    ("basins", SADDLE, {"resolution": HUGE}, "resolution"),
    ("hypermap", SADDLE, {"resolution": HUGE}, "resolution"),
    ("cloud", SADDLE, {"copies": HUGE}, "copies"),
]


@pytest.fixture(scope="module")
def capped():
    with LiveServer() as server, server.socket() as socket:
        request(socket, "catalogue")
        process = psutil.Process(server.process.pid)
        process.rlimit(psutil.RLIMIT_DATA, (process.memory_full_info().data + 2**30,) * 2)
        process.rlimit(psutil.RLIMIT_CPU, (int(sum(process.cpu_times()[:2])) + 20,) * 2)
        yield socket


@pytest.mark.parametrize(("job", "scene", "ask", "field"), TOO_MUCH, ids=[f"{case[0]} {case[3]}" for case in TOO_MUCH])
def test_too_much_is_refused_by_name(capped, job, scene, ask, field):
    (refusal,) = request(capped, job, scene, **ask)
    assert refusal["type"] == "failure"
    assert refusal["field"]
    assert refusal["field"].startswith(field)
    assert len(refusal["remedy"]) < 300

import csv
import io
import json
import signal
import subprocess
import sys

import talweg
from live_server import LiveServer
from support import command

SCENE = {"surface": "saddle", "steps": 3, "runs": [{"optimizer": "sgd", "label": "=1+1", "average": True}, "newton"]}


def test_run_prints_json(tmp_path):
    (tmp_path / "scene.json").write_text(json.dumps(SCENE))
    runs = json.loads(command("run", tmp_path / "scene.json").stdout)["runs"]
    assert [run["path"] for run in runs] == [run.path.tolist() for run in talweg.run(SCENE).runs]


def test_run_prints_csv_in_which_labels_stay_text():
    text = command("run", talweg.link(SCENE), "--format", "csv").stdout
    assert text.startswith("\ufeffrun,"), "Excel needs the byte-order mark"
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["label"] for row in rows] == ["'=1+1"] * 4 + ["Newton"] * 4
    assert float(rows[3]["average_x"]) == talweg.run(SCENE).runs[0].average_path[3, 0]
    assert (rows[7]["step"], rows[7]["status"], rows[7]["average_x"]) == ("3", "saddle", "")


def test_a_bad_scene_gets_one_line():
    done = command("run", '{"surface": "sadle"}')
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "Error: surface: unknown surface 'sadle'. Did you mean 'saddle'?\n"


# Says when XLA has been handed a program that takes it many seconds.
SLOW_TO_COMPILE = """
import random, threading, jax, jax.numpy as jnp, talweg
def chain(point):
    x, y = point
    for _ in range(300):
        x, y = jnp.sin(x * y + random.random()), jnp.cos(x - y)
    return x + y
talweg.add_surface("chain", chain)
def lowered(event, seconds, **_):
    global timer
    timer.cancel()
    if event.endswith("jaxpr_to_mlir_module_duration"):
        (timer := threading.Timer(0.5, print, ["compiling"], {"flush": True})).start()
timer = threading.Timer(0, print)
jax.monitoring.register_event_duration_secs_listener(lowered)
"""


def test_ctrl_c_ends_a_server_of_two_processes_with_130():
    with LiveServer("--workers", 2) as server:
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait() == 130


def test_ctrl_c_during_a_compile_exits_with_130(tmp_path):
    (tmp_path / "slow.py").write_text(SLOW_TO_COMPILE)
    scene = json.dumps({"surface": "chain", "start": [1, 1], "runs": [{"optimizer": "sgd", "lr": 0.1}]})
    argv = [sys.executable, "-m", "talweg", "run", scene, "--plugin", tmp_path / "slow.py"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "compiling\n"
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == ("", 130)

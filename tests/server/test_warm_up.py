"""The idle pass, which makes the likely programs and the standby once on a machine."""

import subprocess
import sys

from talweg.problems import class_of, problem_classes
from talweg.scene import Scene, validated

# In a process of its own, which has no program in memory. Each kind's list is cut short.
_SCRIPT = """
import jax
from starlette.requests import Request
from talweg.core import programs
from talweg.core.stream import finish
from talweg.problems import problem_classes
from talweg.server import warm_up
from talweg.server.page_files import standby_script
from talweg.site import contents, standby

scene = {"surface": "bowl", "runs": ["sgd"]}
for kind in problem_classes():
    kind.likely_scenes = lambda: [{"surface": "no such"}, scene]
standby.Selection = lambda **_: contents.Selection([], [], [], [], functions=[])

def fetched(*headers):
    return standby_script(Request({"type": "http", "headers": headers}))

assert fetched().status_code == 204
warm_up.idle_pass()
assert (script := fetched()).status_code == 200
assert fetched((b"if-none-match", script.headers["etag"].encode())).status_code == 304

compiles = []
jax.monitoring.register_event_duration_secs_listener(lambda event, *_, **__: compiles.append(event))
programs._programs.clear()
finish(warm_up._opening(scene))
assert not [event for event in compiles if "backend_compile" in event]
warm_up.multiprocessing = None
warm_up.precompile()
"""


def test_after_the_idle_pass_nothing_is_compiled_and_it_does_not_run_again(tmp_path, monkeypatch):
    monkeypatch.setenv("TALWEG_CACHE_DIR", str(tmp_path))
    done = subprocess.run([sys.executable, "-c", _SCRIPT], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_each_kind_lists_scenes_of_its_own():
    for kind in problem_classes():
        assert {class_of(validated(Scene, scene)) for scene in (*kind.likely_scenes(), *kind.first_scenes())} <= {kind}
    assert sum(bool(kind.likely_scenes()) for kind in problem_classes()) >= 2

"""Runs translated programs in Deno."""

import base64
import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

import deno
import numpy as np
from pydantic_core import to_jsonable_python

from talweg.export.package import translated
from talweg.problems.surface.offline import live_paths


def _unpacked(text):
    return np.frombuffer(base64.b64decode(text))


def offline_programs(scene):
    live = live_paths(scene)
    return translated(live), live.layout


def _with_arrays(value):
    return _unpacked(value["array"]) if value.keys() == {"array"} else value


class Engine:
    def __init__(self, process):
        self._process = process

    def _ask(self, task, **request):
        print(json.dumps({"task": task, **request}), file=self._process.stdin, flush=True)
        reply = json.loads(self._process.stdout.readline(), object_hook=_with_arrays)
        assert "error" not in reply, reply["error"]
        return reply["answer"]

    def call(self, code, *calls):
        """One program's results for each list of arrays in turn."""
        packed = [[base64.b64encode(np.asarray(array, float).tobytes()).decode() for array in each] for each in calls]
        return [[_unpacked(text) for text in results] for results in self._ask("call", code=code, calls=packed)]

    def call_named(self, code, *given):
        """A program's result for each object in turn. An array comes back as its type's name and its elements."""
        return self._ask("named", code=code, given=json.dumps(given))

    def answers(self, package, questions):
        """The messages that answer each (job, scene, ask) in an exported page."""
        asked = [{"job": job, "scene": scene.model_dump(mode="json"), "ask": ask} for job, scene, ask in questions]
        return self._ask(
            "answers",
            package={key: to_jsonable_python(package.contents[key]) for key in ("programs", "live")},
            questions=asked,
        )

    def draws(self, *which):
        return _unpacked(self._ask("draws", draws=which))

    def run(self, offline, scene):
        """Each run's status and series."""
        runs = self._ask("run", offline=offline, scene=scene.model_dump(mode="json"))
        return [(run["status"], {name: _unpacked(text) for name, text in run["series"].items()}) for run in runs]


@contextmanager
def javascript_engine():
    argv = [deno.find_deno_bin(), "run", "--no-config", Path(__file__).parent / "export" / "engine.js"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        yield Engine(process)

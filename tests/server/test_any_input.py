"""Whatever a client sends gets an answer or a reason: no 500, no hang, no crash."""

import base64
import json
import zlib

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from schemathesis.specs.openapi import checks

import talweg
from live_server import decode, request
from talweg.server.session import JOBS

PROBLEMS = [
    {"surface": "saddle", "runs": ["sgd"], "steps": 5},
    {"network": {"dataset": "moons", "hidden": []}, "runs": ["sgd"], "steps": 5},
]
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=6,
)
EXTREMES = st.sampled_from([0, -1, 1e-320, 1e308, 2**64, "", "\ud800", "\x00", [[]], [0, 0], [[0, 0], [0, 0]]])


@pytest.fixture(scope="module")
def api(server):
    return schemathesis.openapi.from_url(server.url + "openapi.json")


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_the_http_api_keeps_to_its_schema(api, mode, data):
    case = data.draw(api["/api/run"]["POST"].as_strategy(generation_mode=mode))
    wanted = [
        schemathesis.checks.not_a_server_error,
        checks.status_code_conformance,
        checks.response_schema_conformance,
    ]
    case.call_and_validate(checks=wanted, timeout=120)


def places(value, path=()):
    """The path of everything in a JSON value."""
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [found for key, part in inner for found in [(*path, key), *places(part, (*path, key))]]


def spoiled(problem, place, value):
    scene = holder = json.loads(talweg.load(problem).model_dump_json())
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    return scene


@st.composite
def spoiled_scenes(draw):
    """A whole scene, with one value replaced."""
    problem = draw(st.sampled_from(PROBLEMS))
    place = draw(st.sampled_from(places(json.loads(talweg.load(problem).model_dump_json()))))
    return spoiled(problem, place, draw(EXTREMES | JSON))


@settings(max_examples=600)
@given(spoiled_scenes())
def test_a_spoiled_link_opens_or_is_refused_by_name(scene):
    packed = base64.urlsafe_b64encode(zlib.compress(json.dumps(scene).encode(), 1, -15)).decode()
    try:
        opened = talweg.load("#scene=" + packed)
    except talweg.SceneError as error:
        assert error.field  # noqa: PT017
    else:
        assert talweg.load(talweg.link(opened)) == opened


@given(st.text())
def test_noise_in_a_link_is_refused(text):
    with pytest.raises(talweg.SceneError):
        talweg.load("#scene=" + text)


@settings(max_examples=150)
@given(spoiled_scenes())
@example({"surface": "\ud800"})
@example({"\ud800": 1})
def test_a_spoiled_scene_is_never_a_server_error(server, scene):
    assert httpx.post(server.url + "api/run", content=json.dumps(scene), timeout=120).status_code in (200, 422)


# That one is asked as "export" is, and translates the whole catalogue.
@pytest.mark.parametrize("job", [job for job in JOBS if job != "export_with_pickers"])
def test_every_job_answers_or_names_the_field(server, job):
    with server.socket() as socket:
        for scene in (*PROBLEMS, *({**problem, "runs": []} for problem in PROBLEMS), None, "scene.json", [], {}):
            for ask in ({}, {"window": [[0, 1], [0, 1]]}, {"run": 11}, {"resolution": 10**9}, {"step": 10**9}):
                ending = request(socket, job, scene, **ask)[-1]
                assert ending["type"] == "done" or ending["field"], (scene, ask)


@given(st.text() | st.binary() | JSON.map(json.dumps))
def test_any_frame_gets_a_reply(server, frame):
    with server.socket() as socket:
        socket.send(frame)
        assert decode(socket.recv(timeout=60))[0]["field"] == "request"

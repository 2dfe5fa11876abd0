"""The whole app as a static site. Some tests of the served page run here too, with this file's `app` and `moons`."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import talweg
from driver import LAPTOP, App, BreakableSocket, assert_drag_is_answered, downloaded, drop, eventually, saved
from figures import ask, embedded
from live_server import LiveServer
from map_scenes import shares_shown
from network_page import MOONS, open_network
from page import test_controls, test_networks, test_plot, test_saving
from static_host import static_host
from talweg.core.errors import SceneError
from talweg.core.stream import items
from talweg.jobs import perform
from talweg.lessons.shelf import shelf
from talweg.site.contents import Selection
from talweg.site.folder import save_site

for _file, _names in {
    test_controls: "a_slider_its_box_and_the_scene_agree a_surface_slider_moves_the_minimum playback",
    test_plot: "paths_table_and_chart_follow_a_drag_before_it_ends zoom_and_pan_recompute_the_surface",
    test_saving: "the_address_opens_the_same_scene_elsewhere a_whole_gesture_is_one_step_to_undo",
    test_networks: "the_cards_show_what_python_computes dragging_the_start_retrains_on_a_plane_that_stays_still",
}.items():
    globals().update({f"test_{name}": getattr(_file, f"test_{name}") for name in _names.split()})

LESSON = """# Our own

One step.

## A camel

Where does it end?

```scene
{"surface": "six_hump_camel", "runs": ["sgd"]}
```

In a minimum.
"""
SURFACES, OPTIMIZERS = ["rosenbrock", "six_hump_camel", "line_fit"], ["sgd", "momentum", "adam", "lbfgs"]
FUNCTIONS = ["parabola", "chained_rosenbrock", "quadratic"]
NETWORK = {"network": "moons", "steps": 200, "runs": ["adam", {"optimizer": "sgd", "lr": 0.3}]}
# Python's start, on a busy machine.
PATIENT = {"timeout": 180_000}
# Keeps the last question of each of Python's jobs, and its answers.
OVERHEAR = """() => {
    const post = Worker.prototype.plainPost ??= Worker.prototype.postMessage, jobs = {};
    const plain = (_, value) => ArrayBuffer.isView(value) ? [...value] : value;
    globalThis.overheard = (job) => {
        if (jobs[job][1].at(-1).type !== "done") throw new Error("The job has not ended.");
        return JSON.stringify(jobs[job], plain);
    };
    Worker.prototype.postMessage = function (order) {
        if (order.task) {
            const [, answers] = jobs[order.task.job] = [order.task.question, []];
            this.addEventListener("message", ({ data }) => {
                if (data.id === order.id && data.message) answers.push(data.message);
            });
        }
        post.call(this, order);
    };
}"""


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """It has the site under a path."""
    folder, lessons = tmp_path_factory.mktemp("host"), tmp_path_factory.mktemp("lessons")
    (lessons / "01-own.md").write_text(LESSON)
    own, problems = shelf(lessons)
    assert not problems
    save_site(folder / "course", Selection(SURFACES, OPTIMIZERS, ["moons"], own, [(), (16,), (16,) * 4], FUNCTIONS))
    with static_host(folder) as running:
        running.site = running.url + "course/"
        yield running


@pytest.fixture(scope="module")
def site(browser, host):
    """One page for all tests, so that Python starts once."""
    app = App(browser.new_page(viewport=LAPTOP, service_workers="block"))
    app.page.set_default_timeout(PATIENT["timeout"])
    asked = []
    app.page.context.on("request", lambda request: asked.append(request.url))
    yield app
    app.page.context.close()
    assert app.errors == []
    assert [url for url in asked if not url.startswith((host.site, "data:", "blob:"))] == []


@pytest.fixture
def app(new_app, host):
    return new_app(service_workers="block").open(host.site)


@pytest.fixture
def moons(site, host):
    return open_network(site, host.site, MOONS)


def assert_as_python(app, scene, tolerance=1e-7):
    """The page fills the scene in as Python does, and its losses are JAX's."""
    state = ask(app, {"talweg": "set", "scene": scene})
    assert state["errors"] == []
    assert state["scene"] == talweg.load(embedded(scene)).model_dump(mode="json")
    for shown, run in zip(state["runs"], talweg.run(scene).runs, strict=True):
        assert shown["status"] == run.status
        np.testing.assert_allclose(shown["series"]["loss"][:20], run.loss[:20], rtol=tolerance, atol=1e-12)


def test_the_first_race_is_small_and_one_visit_is_enough(new_app, host):
    host.sent.clear()
    app = new_app().open(host.site)
    expect(app.results).to_contain_text("L-BFGS")
    first = host.sent[: next((at for at, (path, _) in enumerate(host.sent) if "service-worker" in path), None)]
    assert sum(size for _, size in first) < 1.5e6
    assert not [path for path, _ in first if "pyodide" in path]
    app.page.evaluate("navigator.serviceWorker.ready.then(() => {})")
    [python] = (host.folder / "course" / "data").glob("python-*.zip")
    host.is_down = True
    try:
        app.page.goto("about:blank")
        app.open(host.site, {"surface": "line_fit", "view": {"mode": "3d"}})
        assert app.scene().surface.name == "line_fit"
        assert app.page.evaluate("(name) => fetch(name).then((got) => got.ok)", f"data/{python.name}")
    finally:
        host.is_down = False


def test_a_student_picks_adds_drags_and_looks_inside(app, host):
    app.button("Rosenbrock").click()
    app.page.get_by_role("button", name="Six-hump camel").click()
    assert app.scene() == talweg.load({"surface": "six_hump_camel"})
    app.button("Add optimizer").click()
    app.page.get_by_role("dialog").get_by_role("button", name="Adam").first.click()
    runs = ["sgd", "momentum", "adam", "lbfgs", "adam"]
    assert app.scene() == talweg.load({"surface": "six_hump_camel", "runs": runs})
    assert_drag_is_answered(app, 60, 40)
    app.open(host.site, {"surface": "rosenbrock", "view": {"inspect": 2, "step": 3, "layers": ["critical", "field"]}})
    expect(app.page.locator(".step-panel .katex").first).to_be_visible()
    expect(app.page.locator(".notice")).to_have_count(0)


def test_defaults_and_numbers_are_pythons(new_app, host):
    site = new_app(service_workers="block").open(host.site, embedded({"surface": "rosenbrock"}))
    looks = [{"optimizer": "adam", "color": 2}, {"optimizer": "adam", "lr": 0.1, "start": [0, 1]}, "sgd"]
    assert_as_python(site, {"surface": {"name": "rosenbrock", "params": {"b": 10}}, "noise": 0.1, "runs": looks})
    assert_as_python(site, {"surface": "line_fit", "batch_size": 4, "runs": ["sgd"]})
    assert_as_python(site, NETWORK, 1e-3)
    assert not [worker for worker in site.page.workers if "python" in worker.url]


def test_python_reads_formulas_and_words_faults(site, host):
    site.open(host.site, embedded({"surface": "rosenbrock"}))
    typed = {"surface": {"formula": r"(x - 5)^2 + a\sin(y)"}, "runs": ["sgd"]}
    state = ask(site, {"talweg": "set", "scene": typed})
    assert (state["errors"], state["scene"]) == ([], talweg.load(embedded(typed)).model_dump(mode="json"))
    x, y = (np.array(state["runs"][0]["series"][axis]) for axis in "xy")
    steps = -state["scene"]["runs"][0]["lr"] * np.array([2 * (x - 5), np.cos(y)])
    np.testing.assert_allclose(np.diff([x, y]), steps[:, :-1], atol=1e-12)
    assert_as_python(site, {"surface": "Line fit", "runs": [{"optimizer": "SGD", "color": "teal"}]})
    for scene in (
        {"surface": {"formula": "x^2 +"}},
        {"surface": "rosenbrock", "runs": [{"optimizer": "sgd", "lr": -1}]},
    ):
        with pytest.raises(SceneError) as refusal:
            talweg.load(scene)
        assert ask(site, {"talweg": "set", "scene": scene})["errors"] == [str(refusal.value)]


def test_python_trains_networks_of_other_shapes(site, host):
    site.open(host.site, embedded({"surface": "rosenbrock"}))
    runs = [{"optimizer": "adam", "dropout": 0.2, "batch_size": 10}, {"optimizer": "momentum", "depth": 0}]
    network = {"dataset": "moons", "hidden": [5, 9, 3], "activation": "relu", "size": 100}
    scene = {"network": network, "steps": 40, "seed": 2**32 - 1, "runs": runs}
    assert_as_python(site, scene, 1e-3)
    for wrong in ({"network": network | {"hidden": [33]}}, {"runs": ["lion"]}):
        [error] = ask(site, {"talweg": "set", "scene": scene | wrong})["errors"]
        assert "needs Talweg’s server" in error


def test_every_view_of_such_a_network_is_as_the_servers(site, host, new_app, server):
    view = {"step": 20, "embed": {"parts": ["landscape", "predictions", "diagram"]}}
    scene = {**MOONS, "network": {**MOONS["network"], "hidden": [5, 9, 3]}, "steps": 20, "view": view}
    served = new_app()
    for shown in (view, {"step": 20, "embed": {"parts": ["diagnostics"]}}):
        pages = [
            open_network(app, url, scene | {"view": shown}) for app, url in ((site, host.site), (served, server.url))
        ]
        own, theirs = (app.pixels(app.page.locator(".network-views")) for app in pages)
        assert theirs.std() > 5
        assert (np.abs(own - theirs).max(axis=2) > 40).mean() < 0.003
    open_network(site, host.site, scene | {"view": {}}).button("Share").click()
    last = downloaded(site, "CSV").decode().splitlines()[-1]
    site.page.keyboard.press("Escape")
    assert pytest.approx(talweg.run(scene).runs[-1].loss[-1], 1e-3) in [float(n) for n in re.findall(r"\d\.\d+", last)]


def test_functions_of_one_number_and_of_many_run_built_in_and_typed(site, host, new_app, tmp_path):
    site.open(host.site, {"surface": "rosenbrock"}).button("Rosenbrock").click()
    site.page.get_by_role("dialog").get_by_role("button", name="Quadratic").click()
    expect(site.page.get_by_role("region", name="Errors")).to_contain_text("theory’s rate")
    assert_drag_is_answered(site.settle(), 40, -30)

    site.open(host.site, embedded({"surface": "parabola"}))
    for scene in (
        {"surface": "parabola"},
        {"surface": {"formula": "x^4 - 3x^3 + 2"}, "start": [3], "runs": ["sgd"]},
        {"surface": {"formula": "f(x, y, z) = x^2 + 2y^2 + a z^4"}, "runs": ["sgd"]},
        {"surface": {"name": "chained_rosenbrock", "params": {"n": 30}}, "steps": 50, "runs": ["adam"]},
    ):
        assert_as_python(site, scene)
    [error] = ask(site, {"talweg": "set", "scene": {"surface": {"name": "quadratic", "params": {"n": 7}}}})["errors"]
    assert "at their usual size" in error

    noisy = {"steps": 20, "noise": 0.01, "runs": ["sgd"]}
    for name, view in (
        ("parabola", {"maps": {"show": "basins"}}),
        ("quadratic", {"maps": {"show": "hypermap", "resolution": 8}}),
        ("chained_rosenbrock", {"maps": {"show": "cloud", "copies": 5}}),
        ("chained_rosenbrock", {"inspect": 0, "step": 2}),
    ):
        site.open(host.site, noisy | {"surface": name, "view": view})
        expect(site.page.locator(".notice, .bad")).to_have_count(0)
    expect(site.page.locator(".step-panel .katex").first).to_be_visible()
    site.button("Share").click()
    (file := tmp_path / "figure.html").write_bytes(downloaded(site, "Download HTML"))
    site.page.keyboard.press("Escape")
    [run] = ask(new_app().open(file.as_uri()), {"talweg": "change", "scene": {"start": [0.5] * 10}})["runs"]
    wanted = talweg.run(noisy | {"surface": "chained_rosenbrock", "start": [0.5] * 10}).runs[0].loss
    np.testing.assert_allclose(run["series"]["loss"], wanted)


def test_a_dropped_path_is_raced(site, host):
    site.open(host.site, {"surface": "rosenbrock", "steps": 20, "runs": ["sgd"]})
    drop(site, b"step,x,y\n0,-1,2\n10,0,1\n30,0.5,0", "ours.csv")
    expect(site.results).to_contain_text("recorded, 30 steps", **PATIENT)
    expect(site.results).to_contain_text("loss 6.5")
    site.page.reload()
    expect(site.results).to_contain_text("loss 6.5")


def test_a_cloud_is_drawn(site, host):
    scene = {"surface": "six_hump_camel", "steps": 60, "noise": 0.01, "runs": ["momentum"]}
    site.open(host.site, scene)
    plain = site.pixels(site.page.locator("main"))
    site.open(host.site, scene | {"view": {"maps": {"show": "cloud", "copies": 20}}})
    expect(site.page.locator(".notice, .bad")).to_have_count(0)
    assert (site.pixels(site.page.locator("main")) != plain).any(axis=2).mean() > 0.01


def finest(messages, field):
    """The cells of a map's last pass, one run after another."""
    tiles = [*np.ravel(messages[0]["coarse"]), *messages[1:]]
    return np.concatenate([tile[field] for tile in tiles if tile["size"] == messages[0]["sizes"][-1]]).astype(int)


@pytest.mark.parametrize(
    ("job", "scene"),
    [
        ("basins", {"surface": "six_hump_camel", "runs": ["momentum", "lbfgs"]}),
        ("basins", {"surface": {"formula": "(x^2 - a)^2 + y^2 + x y"}, "runs": ["momentum"]}),
        ("hypermap", {"surface": "line_fit", "batch_size": 4, "runs": ["momentum"]}),
    ],
)
def test_maps_come_in_passes_and_are_the_servers(site, host, job, scene):
    site.open(host.site, {"surface": "rosenbrock"}).page.evaluate(OVERHEAR)
    site.open(host.site, scene | {"steps": 150, "view": {"maps": {"show": job, "resolution": 96}}})
    expect(site.page.locator(".notice, .bad")).to_have_count(0)
    heard = eventually(site.page, lambda: site.page.evaluate("(job) => overheard(job)", job))
    question, [*own, _] = json.loads(heard)
    assert own[0]["sizes"][0] < own[0]["sizes"][-1] == 96
    theirs = list(items(perform(job, question["scene"], question["ask"])))
    for field in ("outcome", "shade") if job == "basins" else ("status", "steps", "loss"):
        wanted = finest(theirs, field)
        assert np.ptp(wanted) > 0
        # Rounding decides a few runs that begin on a ridge, or are chaotic.
        assert (finest(own, field) != wanted).mean() < 0.002


def test_a_file_from_the_site_holds_its_map(site, host, new_app, tmp_path):
    scene = {"surface": "six_hump_camel", "steps": 150, "runs": ["momentum"]}
    shares = shares_shown(site.open(host.site, scene | {"view": {"maps": {"show": "basins", "resolution": 96}}}))
    assert len(shares[0]) > 3
    site.button("Share").click()
    (file := tmp_path / "figure.html").write_bytes(downloaded(site, "Download HTML"))
    site.page.keyboard.press("Escape")
    assert shares_shown(new_app().open(file.as_uri())) == shares


def test_share_gives_code_a_table_a_picture_and_a_live_file(site, host, new_app, tmp_path):
    scene = {"surface": "rosenbrock", "steps": 30, "runs": ["adam"]}
    site.open(host.site, scene).button("Fair race").click()
    expect(site.page.locator(".notice")).to_contain_text("The fair race needs Talweg’s server")
    assert saved(site) == talweg.load(scene).model_dump(mode="json")
    site.button("Share").click()
    expect(site.page.get_by_label("Python code")).to_have_value(re.compile("talweg.run"), **PATIENT)
    assert downloaded(site, "PNG").startswith(b"\x89PNG")
    last = downloaded(site, "CSV").decode().splitlines()[-1].split(",")
    assert float(last[5]) == pytest.approx(talweg.run(scene).runs[0].loss[-1])
    (file := tmp_path / "figure.html").write_bytes(downloaded(site, "Download HTML"))
    site.page.keyboard.press("Escape")
    [run] = ask(new_app().open(file.as_uri()), {"talweg": "change", "scene": {"start": [0, 1]}})["runs"]
    np.testing.assert_allclose(run["series"]["loss"], talweg.run(scene | {"start": [0, 1]}).runs[0].loss)


def test_with_a_whole_site_its_networks_carry_on_too(new_app, host):
    app = new_app(service_workers="block")
    breakable = BreakableSocket(app)
    with LiveServer("--site", host.folder / "course") as server:
        open_network(app, server.url, NETWORK)
        with breakable.cut():
            assert_drag_is_answered(app)


def test_a_courses_own_lesson_opens(site, host):
    site.open(host.site, {"surface": "rosenbrock"}).button("Lessons").click()
    site.page.get_by_text("Our own").click()
    expect(site.page.get_by_text("Where does it end?")).to_be_visible()
    site.plot.wait_for()
    expect(site.settle().page.locator(".notice")).to_have_count(0)


def test_a_courses_own_page_is_not_replaced(tmp_path):
    (tmp_path / "index.html").write_text("Ours")
    with pytest.raises(SceneError, match="not from an earlier export"):
        save_site(tmp_path, Selection([], [], [], [], functions=[]))


def test_an_exercise_is_judged_and_handed_in(site, host):
    run = {"optimizer": "lbfgs", "lr": 1e-4, "line_search": False}
    exercise = {"surface": "rosenbrock", "steps": 60, "runs": [run], "goal": {"loss": 1e-6}}
    verdict = expect(site.open(host.site, exercise).page.get_by_test_id("verdict"))
    verdict.to_contain_text("Not met")
    site.button("Add optimizer").click()
    site.page.locator(".card", has_text="L-BFGS").click()
    verdict.to_contain_text("Met by")
    site.button("Hand in").click()
    link = site.page.get_by_label("Your link").input_value()
    site.button("Close").click()
    [grade] = talweg.check(exercise, link)
    assert (link.startswith(host.site), grade.passed, grade.note) == (True, True, "")

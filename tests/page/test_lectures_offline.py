"""The exported page, opened from a file with no server."""

from dataclasses import replace

import numpy as np
import pytest

import talweg
from driver import centre, ink, serious_findings
from figures import RACE, SMALL, ask, assert_true_to_jax, embedded, exported, inside, ready, show
from talweg.api.scenes import problem_of
from talweg.export.front_end import front_end
from talweg.export.package import Package
from talweg.export.page import page
from talweg.jobs import job_table
from talweg.jobs.declaration import Recorded

BLUE = "#0072b2"


@pytest.fixture
def figure(new_app, tmp_path):
    return lambda scene: ready(show(new_app(offline=True), tmp_path, exported(scene)))


def test_it_drags_and_recomputes_with_no_request(new_app, tmp_path):
    app, requests, complaints = new_app(offline=True), [], []
    app.page.on("request", lambda request: requests.append(request.url))
    app.page.on("websocket", lambda socket: requests.append(socket.url))
    app.page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    ready(show(app, tmp_path, exported(RACE)))
    before, drawn = app.results.inner_text(), app.pixels()
    app.press_and_move(centre(app.handle), 160, -120)
    assert app.results.inner_text() != before
    app.page.mouse.up()
    assert (ink(app.pixels(), BLUE).mean(axis=0) != ink(drawn, BLUE).mean(axis=0)).all()
    state = ask(app)
    assert state["scene"]["start"] != RACE["start"]
    assert_true_to_jax(state)
    assert (
        [url for url in requests if not url.startswith("data:")]
        == [app.page.url]
        == [(tmp_path / "page.html").as_uri()]
    )
    assert complaints == []
    assert serious_findings(app.page) == []


def test_every_kind_of_control_recomputes(figure):
    app = figure(RACE)
    app.page.get_by_label("Momentum Learning rate", exact=True).press("ArrowLeft")
    app.type_into("L-BFGS Memory value", "2")
    app.button("Options of Momentum").click()
    app.page.locator("summary", has_text="Schedule").click()
    app.page.get_by_label("Momentum Schedule").select_option("cosine")
    app.page.get_by_text("Steps, noise and start").click()
    for label, value in {"Steps": 3000, "Seed": 5}.items():
        app.type_into(f"{label} value", str(value))
    app.button("Options of Momentum").click()
    state = ask(app)
    scene, (momentum, _, lbfgs) = state["scene"], state["scene"]["runs"]
    assert (scene["steps"], scene["seed"], momentum["schedule"], lbfgs["memory"]) == (3000, 5, "cosine", 2)
    assert momentum["lr"] < 0.003
    assert_true_to_jax(state)


def test_surface_sliders_and_noise_recompute(figure):
    app = figure({"surface": "rosenbrock", "runs": ["sgd"], "seed": 3})
    ground = app.pixels()
    app.page.locator(".about input.number").first.fill("-0.5")
    app.page.get_by_text("Steps, noise and start").click()
    app.type_into("Gradient noise value", "2")
    state = ask(app)
    assert (state["scene"]["surface"]["params"]["a"], state["scene"]["noise"]) == (-0.5, 2)
    assert_true_to_jax(state)
    assert (app.pixels() != ground).any(axis=2).mean() > 0.03


def test_it_offers_nothing_that_cannot_work(figure):
    app = figure(SMALL)
    app.button("Options of SGD").click()
    for name in ("Add optimizer", "Duplicate", "Remove", "Share", "3D", "Himmelblau", "Open in the full app"):
        assert app.button(name).count() == 0, name


def test_it_ignores_a_scene_in_its_address(new_app, tmp_path):
    app = show(new_app(), tmp_path, exported(SMALL))
    app.page.goto("about:blank")
    app.open((tmp_path / "page.html").as_uri(), {"surface": "beale"})
    assert ask(app)["scene"]["surface"]["name"] == "himmelblau"


def test_markup_shows_as_text(figure):
    text = '</script><!--<b>한국어 η</b><img src=x onerror="throw 1">'
    app = figure(embedded({**SMALL, "runs": [{"optimizer": "sgd", "label": text}]}, caption=text, parts=["runs"]))
    assert app.page.locator(".caption").inner_text() == app.page.locator(".name").inner_text() == text
    assert app.page.title() == text
    assert app.page.locator("b, img").count() == 0


def test_a_host_changes_numbers_and_is_refused_the_rest(figure):
    app = figure(RACE)
    state = ask(app, {"talweg": "change", "scene": {"start": [1, 1], "runs": [{"lr": 0.001}]}})
    assert (state["scene"]["start"], state["scene"]["runs"][0]["lr"], state["errors"]) == ([1, 1], 0.001, [])
    assert_true_to_jax(state)
    refused = {
        "surface.name": {"surface": "beale"},
        "runs.0.optimizer": {"runs": ["adam", "newton", "lbfgs"]},
        "runs": {"runs": ["momentum"]},
        "runs.0.lr": {"runs": [{"lr": -1}, {}, {}]},
        "steps": {"steps": 1e9},
        "start": {"start": [1, "2"]},
        "view.mode": {"view": {"mode": "3d"}},
        "strat": {"strat": [0, 0]},
    }
    after = ask(app, *({"talweg": "set", "scene": scene} for scene in refused.values()))
    assert [error.partition(":")[0] for error in after["errors"]] == list(refused)
    assert after["scene"] == state["scene"]
    assert ask(app, {"talweg": "set", "scene": RACE})["scene"]["start"] == RACE["start"]


def test_a_recording_plays_and_cannot_be_edited(new_app, tmp_path, monkeypatch):
    asks = {"paths": {}, "floor": {}, "grid": {"window": talweg.load(SMALL).surface.domain}}
    for name, job in job_table().items():
        carried = [Recorded(problem_of(SMALL), asks[name])] if name in asks else []
        monkeypatch.setitem(job_table(), name, replace(job, offline=lambda _, carried=carried: carried))
    app = ready(show(new_app(), tmp_path, talweg.to_html(SMALL)))
    assert_true_to_jax(ask(app))
    assert app.handle.count() == 0
    assert [slider.get_attribute("aria-label") for slider in app.page.get_by_role("slider").all()] == ["Step"]
    whole = len(ink(app.pixels(), BLUE))
    app.page.get_by_label("Step", exact=True).fill("5")
    assert len(ink(app.settle().pixels(), BLUE)) < whole
    app.plot.click(position={"x": 300, "y": 300})
    state = ask(app, {"talweg": "change", "scene": {"start": [0, 0]}})
    assert (state["scene"]["start"], len(state["errors"])) == (SMALL["start"], 1)


def test_a_page_can_hold_several_scenes_and_share_its_front_end(new_app, tmp_path):
    packages = [Package(problem_of(scene)) for scene in (SMALL, {**SMALL, "surface": "booth"})]
    (tmp_path / "talweg.js").write_text(front_end(packages), encoding="utf-8")
    html = page("Two scenes", packages[::-1], "talweg.js")
    assert len(html) < len(front_end(packages)) / 8
    app = ready(show(new_app(), tmp_path, html))
    first, second = ask(app), ask(app, {"talweg": "set", "scene": SMALL})
    app.page.keyboard.press("Control+z")
    for state, name in ((first, "booth"), (second, "himmelblau"), (ask(app), "booth")):
        assert state["scene"]["surface"]["name"] == name
        assert_true_to_jax(state)


def test_a_notebook_view_works_by_itself(new_app, tmp_path):
    host = show(new_app(offline=True), tmp_path, talweg.run(SMALL)._repr_html_())
    app = inside(host)
    app.drag(centre(app.handle), 40, 40)
    state = ask(app)
    assert np.all(np.array(state["scene"]["start"]) != SMALL["start"])
    assert_true_to_jax(state)

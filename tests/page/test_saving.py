"""Links, history, files, and a server that goes away."""

import json

from playwright.sync_api import expect

import talweg
from driver import centre
from live_server import LiveServer


def test_the_address_opens_the_same_scene_elsewhere(app, new_app):
    app.drag(centre(app.handle), 40, 60)
    app.type_into("Name of Adam", "Αδάμ 아담")
    # A name is a text box only while it has the focus.
    app.handle.focus()
    other = new_app().open(app.page.url)
    assert other.scene() == app.scene()
    assert other.results.inner_text() == app.results.inner_text()


def test_a_whole_gesture_is_one_step_to_undo(app):
    first = app.scene()
    app.drag(centre(app.handle), 40, 60)
    second, results = app.scene(), app.results.inner_text()
    app.page.keyboard.press("Control+z")
    assert app.scene() == first != second
    expect(app.button("Undo")).to_be_disabled()
    app.button("Redo").click()
    assert (app.scene(), app.results.inner_text()) == (second, results)


def test_undo_in_a_box_undoes_the_scene(app):
    app.type_into("SGD Learning rate value", "0.0002")
    app.page.keyboard.press("Control+z")
    assert app.scene().runs[0].lr == float(app.page.get_by_label("SGD Learning rate value").input_value()) == 0.001


def test_a_saved_file_opens_in_the_page_and_in_python(app, new_app, server, tmp_path):
    app.drag(centre(app.handle), 40, 60)
    with app.page.expect_download() as download:
        app.button("Save the scene as a file").click()
    download.value.save_as(tmp_path / "scene.json")
    other = new_app().open(server.url, {"surface": "saddle"})
    other.page.locator("header input[type=file]").set_input_files(tmp_path / "scene.json")
    assert other.scene() == talweg.load(tmp_path / "scene.json") == app.scene()


def test_bad_files_and_links_never_cost_the_scene(app, server):
    app.drag(centre(app.handle), 40, 60)
    scene, status = app.scene(), app.page.get_by_role("status")
    for text, message in [("{oops", "not a scene file"), (json.dumps({"surface": "sadle"}), "Did you mean 'saddle'?")]:
        file = {"name": "bad.json", "mimeType": "application/json", "buffer": text.encode()}
        app.page.locator("header input[type=file]").set_input_files(file)
        expect(status).to_contain_text(message)
        assert app.scene() == scene
    app.page.goto(talweg.link({"surface": "saddle"}, server.url)[:-20])
    expect(status).to_contain_text("cut short")
    assert app.scene() == scene


def test_the_page_outlives_a_restart(new_app):
    with LiveServer() as server:
        app = new_app().open(server.url)
    expect(app.page.get_by_role("status")).to_contain_text("reconnecting")
    before = app.results.inner_text()
    app.page.mouse.click(*centre(app.plot))
    with LiveServer(port=server.port):
        assert app.scene().start != (-1.2, 1)
        assert app.results.inner_text() != before
        expect(app.page.get_by_role("status")).to_be_empty()


def test_a_link_opens_at_the_step_that_was_paused_at(app, new_app):
    app.page.get_by_role("slider", name="Step", exact=True).fill("17")
    assert app.scene().view.step == 17
    expect(app.button("Undo")).to_be_disabled()
    expect(new_app().open(app.page.url).page.get_by_text("step 17 / 1000")).to_be_visible()

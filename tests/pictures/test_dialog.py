import csv
import io
import json
import re

import pytest
from playwright.sync_api import expect

import talweg
from driver import serious_findings
from live_server import request
from picture_readers import LABELS, SCENE, mismatch, png_pixels


@pytest.fixture
def app(new_app, server):
    return new_app().open(server.url, SCENE)


def share(app):
    app.button("Share").click()
    app.button("PNG").wait_for()


def downloaded(app, kind):
    with app.page.expect_download() as download:
        app.button(kind).click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def test_tables_are_pythons_own_and_safe_in_a_spreadsheet(app):
    share(app)
    result = talweg.run(SCENE)
    name, data = downloaded(app, "CSV")
    assert name == "himmelblau.runs.csv"
    assert data == result.to_csv().encode("utf-8-sig")
    rows = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    assert {row["label"] for row in rows} == {LABELS[0], "'" + LABELS[1]}
    assert json.loads(downloaded(app, "JSON")[1]) == json.loads(result.to_json())


def test_a_table_of_an_unknown_kind_is_refused(server):
    with server.socket() as socket:
        (answer,) = request(socket, "runs_file", SCENE, format="xlsx")
    assert (answer["type"], answer["field"]) == ("failure", "format")


def test_a_still_follows_the_choices_and_a_cancelled_video_leaves_the_page_as_it_was(app):
    app.button("One step back").click()
    before = app.settle().pixels()
    downloads = []
    app.page.on("download", lambda download: downloads.append(download))
    share(app)
    app.page.get_by_label("Shape").select_option("Square")
    app.page.get_by_role("group", name="Picture theme").get_by_text("Dark").click()
    app.page.get_by_label("Video length").select_option("40 s")

    app.button("MP4").click()
    expect(app.page.locator(".picture-status progress")).to_have_attribute("value", re.compile(r"0\.0*[1-9]"))
    assert serious_findings(app.page) == []
    app.button("Cancel").click()
    expect(app.button("Cancel")).to_be_hidden()
    expect(app.page.get_by_text("Of step 59")).to_be_visible()
    assert downloads == []
    assert app.page.get_by_role("alert").count() == 0

    name, data = downloaded(app, "PNG")
    pixels = png_pixels(data)
    assert (name, pixels.shape, list(pixels[0, 0])) == ("himmelblau.png", (1440, 1440, 3), [0x12, 0x17, 0x1D])
    app.button("Close").click()
    app.page.mouse.move(0, 0)
    assert mismatch(before, app.settle().settle().pixels()) < 4


def test_a_browser_with_no_encoder_says_so(app):
    app.page.evaluate("delete window.VideoEncoder")
    share(app)
    app.button("MP4").click()
    expect(app.page.get_by_role("alert")).to_contain_text("cannot encode H.264")


def test_encoders_load_only_when_asked_for(app):
    share(app)
    downloaded(app, "SVG")
    loaded = app.page.evaluate("performance.getEntriesByType('resource').map(({name}) => name.split('/').at(-1))")
    assert {name.partition("-")[0] for name in loaded} & {"make", "pdf", "gif", "mp4"} == {"make"}

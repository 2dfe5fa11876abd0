"""Lessons in a real browser: live, as one file, and as a site."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image
from playwright.sync_api import expect

from driver import PHONE, PROJECTOR, box_of, ink, serious_findings
from lesson_files import lesson_text, write_lesson
from live_server import LiveServer
from talweg.export.lessons import save_lessons
from talweg.lessons.shelf import find_lesson, shelf

SLOPE = "#lesson=follow-the-slope"
ORANGE = "#d55e00"
HOSTILE = "<img src=x onerror=window.ran=1> [a](javascript:window.ran=1) $\\href{javascript:1}{b}$ </script> 안녕?"
NETWORK = '{"network": {"dataset": "moons", "hidden": [4]}, "steps": 20, "runs": [{"optimizer": "sgd"}]}'


def reach(app, phase):
    app.page.wait_for_selector(f".lesson[data-phase={phase}]")
    return app.settle()


def visit(app, address):
    app.page.goto(address)
    return reach(app, "asking")


def answer(app):
    app.page.keyboard.press("PageDown")
    app.page.wait_for_selector("[data-phase=playing], [data-phase=explained]")
    app.page.evaluate("document.querySelector('[data-phase=playing] > footer .primary')?.click()")
    return reach(app, "explained")


def press(app, key, phase):
    app.page.keyboard.press(key)
    return reach(app, phase)


def test_a_step_asks_plays_and_then_explains(new_app, server):
    app = visit(new_app(viewport=PROJECTOR), server.url + SLOPE + "&step=2")
    assert app.page.locator(".question .katex").count() == 1
    assert "million" not in app.page.inner_text("body")
    assert "converged" not in app.results.inner_text()
    assert len(ink(app.pixels(), ORANGE)) == 0
    app.button("Play").click()
    reach(app, "explained")
    assert "million" in app.page.inner_text(".explanation")
    assert len(ink(app.pixels(), ORANGE)) > 300
    app.page.wait_for_function("() => !document.getAnimations().length")
    assert serious_findings(app.page) == []


def test_a_clicker_and_the_address(new_app, server):
    app = answer(visit(new_app(), server.url + SLOPE + "&step=4"))
    app.page.locator(".run input[type=range]").first.focus()
    press(app, "PageDown", "asking")
    assert app.page.url.endswith(SLOPE + "&step=5")
    app.page.reload()
    answer(reach(app, "asking"))
    press(app, "PageUp", "asking")
    assert app.page.url.endswith("step=5")
    press(app, "ArrowLeft", "asking")
    expect(app.page.locator(".prose h2")).to_have_text("How far to step")


def test_sliders_stay_live_after_the_answer_and_the_scene_can_be_reset(new_app, server):
    app = answer(visit(new_app(), server.url + SLOPE + "&step=4"))
    as_written = app.results.inner_text()
    box = app.page.locator(".run input[type=text]").first
    box.fill("1")
    press(app, "Enter", "explained")
    assert "converged, step 1" in app.page.locator(".run").first.inner_text()
    app.button("Reset the scene to match the text").click()
    assert app.settle().results.inner_text() == as_written
    expect(app.page.locator(".reset")).to_have_count(0)


@pytest.mark.parametrize("way_out", ["tab", "reload", "back", "full app"])
def test_a_lesson_does_not_cost_the_user_their_scene(new_app, server, way_out):
    app = new_app().open(server.url, {"surface": "bowl", "start": [1.5, 2.5], "runs": [{"optimizer": "sgd"}]})
    own = app.scene()
    app.button("Dark theme").click()
    app.button("Lessons").click()
    app.page.get_by_role("link", name="Follow the slope").click()
    reach(app, "asking")
    assert app.page.evaluate("document.documentElement.style.colorScheme") == "dark"
    if way_out == "full app":
        app.button("Open in the full app").click()
        app.button("Share").wait_for()
        app.page.wait_for_url("**#scene=*")
        opened = app.scene()
        assert (opened.surface.name, opened.view.embed, opened.view.conceal) == ("parabola", None, False)
        app.button("Undo").click()
    elif way_out == "back":
        app.page.go_back()
        app.page.go_back()
    else:
        if way_out == "reload":
            app.page.reload()
        reach(app, "asking").page.get_by_role("link", name="All lessons").click()
        app.button("Surfaces").click()
    app.handle.wait_for()
    assert app.scene() == own


def test_on_a_phone_nothing_is_cut_off_and_the_answer_is_in_sight_with_the_scene(new_app, server):
    app = answer(visit(new_app(viewport=PHONE, has_touch=True), server.url + SLOPE))
    expect(app.button("Next step")).to_be_in_viewport(ratio=1)
    assert app.page.locator(".lesson").evaluate("lesson => lesson.scrollWidth") <= PHONE["width"]
    plot, explanation = box_of(app.plot), box_of(app.page.locator(".explanation"))
    assert plot["height"] > 200
    assert explanation["y"] > plot["y"] + plot["height"]
    expect(app.plot).to_be_in_viewport(ratio=1)
    expect(app.page.locator(".explanation p").first).to_be_in_viewport(ratio=1)


def test_a_lecturers_folder(new_app, tmp_path):
    write_lesson(tmp_path, "00-mine.md", title="<b>Mine</b>", question=HOSTILE)
    write_lesson(tmp_path, "21-broken.md", scene='{"surface": "bowel"}')
    with LiveServer("--lessons", tmp_path) as server:
        app = new_app()
        app.page.goto(server.url + "#lesson=gone")
        expect(app.page.locator(".problem")).to_contain_text(["no lesson “gone”", "21-broken.md, line 10"])
        card = app.page.locator(".lesson-card").first
        expect(card.locator("polyline")).to_have_count(2)
        assert serious_findings(app.page) == []
        card.get_by_role("link", name="<b>Mine</b>").click()
        assert "<img src=x" in reach(app, "asking").page.inner_text(".question")
        assert app.page.locator(".question :is(img, a)").count() == 0
        write_lesson(tmp_path, "00-mine.md", question="Edited?")
        app.page.reload()
        assert reach(app, "asking").page.inner_text(".question") == "Edited?"


def requests_of(app):
    made = []
    app.page.on("request", lambda request: request.url.startswith(("data:", "blob:")) or made.append(request.url))
    return made


def test_one_lesson_as_one_file(new_app, tmp_path):
    [file] = save_lessons([find_lesson("follow-the-slope")], tmp_path / "slope.html")
    app = new_app(offline=True)
    made = requests_of(app)
    answer(visit(app, file.as_uri()))
    assert "at −0.048" in app.results.inner_text()
    answer(press(app, "PageDown", "asking"))
    assert len(ink(app.pixels(), ORANGE)) > 300
    answer(press(app, "PageDown", "asking"))
    assert "(−0.50, −0.50)" in app.results.inner_text()
    app.page.locator(".run input[type=text]").last.fill("0.4")
    assert "(−0.20, −0.20)" in press(app, "Enter", "explained").results.inner_text()
    assert made == [file.as_uri()]


def test_an_export_carries_images_a_language_and_numbers_from_the_run(new_app, tmp_path):
    Image.new("RGB", (30, 20)).save(tmp_path / "ball.png")
    text = lesson_text(question="**모멘텀(momentum)**은 ![공](ball.png)", scene=NETWORK)
    text = text.replace("Sources", "참고").replace("At the bottom", "{{test_accuracy}} and {{loss}}")
    (tmp_path / "1-ko.md").write_text("---\nlang: ko\n---\n" + text, encoding="utf-8")
    [file] = save_lessons(shelf(tmp_path)[0], tmp_path / "ko.html")
    app = answer(visit(new_app(offline=True), file.as_uri()))
    assert app.page.locator(".question img").evaluate("image => image.naturalWidth") == 30
    expect(app.page.locator(".question strong:lang(ko)")).to_have_css("word-break", "keep-all")
    expect(app.page.locator(".closing summary")).to_have_text("참고")
    accuracy, loss = app.page.locator(".reading").all_inner_texts()
    assert accuracy.endswith("%")
    assert float(loss) > 0
    assert accuracy in app.results.inner_text()
    assert loss in app.results.inner_text()


@pytest.fixture
def course(tmp_path):
    write_lesson(tmp_path, "1-é #1.md", title="First", question=HOSTILE)
    write_lesson(tmp_path, "2-net.md", title="Second", scene=NETWORK)
    return shelf(tmp_path)[0]


def take_the_course(app):
    expect(app.page.locator(".lesson-card svg g")).to_have_count(4)
    app.page.get_by_role("link", name="First").click()
    answer(reach(app, "asking"))
    assert app.page.evaluate("window.ran") is None
    app.button("Next lesson").click()
    expect(app.page.locator(".lesson h1")).to_have_text("2 Second")
    assert "test accuracy" in answer(reach(app, "asking")).results.inner_text()
    app.button("All lessons").click()
    expect(app.page.locator(".lesson-card")).to_have_count(2)


def test_a_course_as_one_file_works_in_a_sandbox(new_app, course, tmp_path):
    [file] = save_lessons(course, tmp_path / "course.html")
    app = new_app(offline=True)
    app.page.goto(file.as_uri())
    take_the_course(app)
    app.page.set_content('<iframe sandbox="allow-scripts" width="1200" height="700"></iframe>')
    app.page.locator("iframe").evaluate("(frame, html) => frame.srcdoc = html", file.read_text(encoding="utf-8"))
    frame = app.page.frame_locator("iframe")
    frame.get_by_role("link", name="First").click()
    expect(frame.locator("[data-phase=asking]")).to_be_visible()


def test_a_site_on_a_plain_file_host(new_app, course, tmp_path):
    files = save_lessons(course, tmp_path / "under/a/path")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        base = f"http://127.0.0.1:{host.server_port}/under/a/path/"
        app = new_app()
        made = requests_of(app)
        app.page.goto(base)
        take_the_course(app)
        host.shutdown()
    assert all(address.startswith(base) for address in made)
    assert len(set(made) - {base}) == len(files)


@pytest.mark.parametrize("lesson", shelf()[0], ids=lambda lesson: lesson.id)
def test_every_built_in_step_opens_with_known_parts_and_good_mathematics(new_app, server, lesson):
    app = new_app(viewport=PROJECTOR)
    app.page.goto(f"{server.url}#lesson={lesson.id}")
    for number, step in enumerate(lesson.steps, 1):
        app.button(f"Step {number} of {len(lesson.steps)}").click()
        app.page.wait_for_selector("[data-phase=asking]")
        assert app.page.get_by_label("Own gradient noise").count() == 0
        assert app.page.locator(".notice, .katex-error").all_inner_texts() == []
        assert app.page.locator(".question .katex").count() == step.question.count('class="math')

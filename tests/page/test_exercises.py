"""Exercises as a student meets them: served, as an offline file, and in a lesson."""

import pytest
from playwright.sync_api import expect

import talweg
from driver import centre, eventually, ink, serious_findings
from figures import inside, ready, show
from lesson_files import lesson_text
from talweg.export.lessons import save_lessons
from talweg.lessons.shelf import shelf

GREEN = "#2b7a1f"
# At a rate of 0.5 the loss is 12.5 / 4ᵗ, which is under 0.5 from step 3 on.
EXERCISE = {
    "surface": "bowl",
    "start": [-4, 3],
    "steps": 30,
    "runs": [{"optimizer": "sgd", "lr": 0.01}],
    "goal": {"loss": 0.5, "within": 7, "free": ["lr"]},
}
RATE = "SGD Learning rate value"


def verdict(app):
    return expect(app.page.locator(".goal > p").get_by_test_id("verdict"))


def handed_in(app):
    app.button("Hand in").click()
    link = app.page.get_by_label("Your link").input_value()
    app.button("Close").click()
    return link


@pytest.fixture(params=["served", "offline"])
def student(request, new_app, tmp_path):
    if request.param == "served":
        return new_app().open(request.getfixturevalue("server").url, EXERCISE)
    return new_app(offline=True).open(talweg.save(EXERCISE, tmp_path / "exercise.html").as_uri())


def test_a_student_solves_it_and_hands_it_in(student):
    app = student
    verdict(app).to_have_text(f"Not met: best {12.5 * 0.99**14:.3g}")

    def shows_the_target():
        assert min(len(ink(app.pixels(plot), GREEN)) for plot in (app.plot, app.page.locator(".chart"))) > 30

    eventually(app.page, shows_the_target)
    app.drag(centre(app.handle), 200, 100)
    app.page.keyboard.press("ArrowRight")
    expect(app.handle).to_have_accessible_name("Start at (−4.00, 3.00). Locked in this exercise.")
    app.page.get_by_text("Steps, noise and start").click()
    for label in ("Start x", "Steps value", "Seed"):
        expect(app.page.get_by_label(label, exact=True)).to_be_disabled()
    for name in ("Add optimizer", "Fair race", "Edit the formula", "Round bowl"):
        expect(app.button(name)).to_have_count(0)
    app.type_into(RATE, "0.5")
    verdict(app).to_have_text("Met at step 3")
    link = handed_in(app)
    assert link.startswith("http://127.0.0.1:")
    [grade] = talweg.check(EXERCISE, link)
    assert (grade.passed, grade.step, grade.note) == (True, 3, "")

    app.page.get_by_label("Step", exact=True).fill("2")
    verdict(app).to_have_text("on its way")
    app.page.get_by_label("Predict first").check()
    verdict(app).to_have_text("?")
    app.page.get_by_label("Step", exact=True).fill("3")
    verdict(app).to_have_text("Met at step 3")


def test_a_file_keeps_the_work_done_in_it(new_app, tmp_path):
    file = talweg.save(EXERCISE, tmp_path / "exercise.html")
    app, html = new_app(offline=True).open(file.as_uri()), file.read_text(encoding="utf-8")
    again, rate = app.button("Start the exercise again"), expect(app.page.get_by_label(RATE))
    expect(again).to_be_disabled()
    app.type_into(RATE, "0.5")

    def opened(name, html):
        ready(show(app, tmp_path, html, name))
        return rate

    opened("copy.html", html).to_have_value("0.01")
    opened(file.name, talweg.to_html({**EXERCISE, "steps": 31})).to_have_value("0.01")
    opened(file.name, html).to_have_value("0.5")
    verdict(app).to_have_text("Met at step 3")
    again.click()
    rate.to_have_value("0.01")
    app.page.keyboard.press("Control+z")
    rate.to_have_value("0.5")
    opened(file.name, html).to_have_value("0.5")
    again.click()
    rate.to_have_value("0.01")
    opened(file.name, html).to_have_value("0.01")
    expect(again).to_be_disabled()

    plain = talweg.to_html({**EXERCISE, "goal": None})
    opened("plain.html", plain)
    app.type_into(RATE, "0.5")
    opened("plain.html", plain).to_have_value("0.01")

    framed = inside(show(app, tmp_path, f'<iframe sandbox="allow-scripts" src="{file.name}" width=1000 height=600>'))
    framed.type_into(RATE, "0.5")
    expect(framed.frame.get_by_test_id("verdict")).to_have_text("Met at step 3")
    framed.button("Start the exercise again").click()
    expect(framed.frame.get_by_label(RATE)).to_have_value("0.01")


def test_every_kind_of_problem_and_the_way_out(new_app, server, tmp_path):
    app = new_app()
    for formula, start in (("x^2/2", [5]), ("f(x, y, z) = (x^2 + y^2 + z^2)/2", [0, 3, 4])):
        goal = {"minimum": [0] * len(start), "within": 6 + len(start)}
        runs = [{"optimizer": "sgd", "lr": 0.5}, {"path": [start, goal["minimum"]]}]
        scene = {**EXERCISE, "surface": {"formula": formula}, "start": start, "runs": runs, "goal": goal}
        app.open(server.url, scene)
        expect(app.page.locator(".goal")).to_contain_text(f"by step {goal['within']}")
        verdict(app).to_have_text("Met by SGD at step 6")
    verdict(app.open(talweg.save(scene, tmp_path / "three.html").as_uri())).to_have_text("Met by SGD at step 6")
    network = {"network": "moons", "steps": 100, "runs": ["adam"], "goal": {"test_accuracy": 0.8}}
    [grade] = talweg.check(network, talweg.link(network))
    app.open(server.url, network)
    verdict(app).to_have_text(f"Met at step {grade.step}")
    app.button("Options of Adam").click()
    app.button("Duplicate").click()
    verdict(app).to_have_text(f"Met by Adam at step {grade.step}")
    assert talweg.check(network, handed_in(app)) == [grade]
    assert serious_findings(app.page) == []
    app.button("Leave the exercise").click()
    expect(app.page.locator(".goal, .locked")).to_have_count(0)
    app.button("Undo").click()
    expect(app.page.locator(".picker.locked")).to_be_visible()


def test_a_lesson_explains_once_its_exercise_is_solved(new_app, tmp_path):
    (tmp_path / "1-mine.md").write_text(lesson_text(scene=talweg.load(EXERCISE).model_dump_json()), encoding="utf-8")
    [file] = save_lessons(shelf(tmp_path)[0], tmp_path / "mine.html")
    app = new_app(offline=True).open(file.as_uri())
    verdict(app).to_contain_text("Not met")
    explanation = expect(app.page.locator(".explanation"))
    explanation.to_have_count(0)
    app.type_into(RATE, "0.02")
    app.page.reload()
    expect(app.page.get_by_label(RATE)).to_have_value("0.02")
    expect(app.button("Start the exercise again")).to_be_visible()
    app.type_into(RATE, "0.5")
    explanation.to_be_visible()
    assert talweg.check(tmp_path / "1-mine.md", handed_in(app))[0].passed
    app.button("Start the exercise again").click()
    verdict(app).to_contain_text("Not met")
    expect(app.page.get_by_label(RATE)).to_have_value("0.01")
    explanation.to_have_count(0)
    app.button("Show an answer").click()
    explanation.to_be_visible()

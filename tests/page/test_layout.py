"""The layout audit: at five sizes, no text is cut, overlaps or is under 11 px, and every named part shows."""

import pytest

import talweg
from driver import LAPTOP, App, box_of
from figures import SMALL, embedded
from layout_audit import SIZES, SLIDE, Audit
from talweg.lessons.shelf import find_lesson, shelf
from talweg.problems.network.datasets import DATASETS
from talweg.problems.surface.catalogue import surfaces

ROSENBROCK, MOONS = {"surface": "rosenbrock"}, {"network": {"dataset": "moons"}, "steps": 100}
STEPS = [(lesson.id, number) for lesson in shelf()[0] for number in range(1, len(lesson.steps) + 1)]
COMMON = ["picker", "view", "timeline", "runs", "sliders", "chart"]
SHARED = ["formula", "params", "timeline", "runs", "sliders", "present"]
ALL = [*COMMON, "formula", "params", "options", "settings", "step", "layers", "maps", "race", "present", "notes"]


@pytest.fixture(scope="module")
def audit(browser, server):
    """One page for all."""
    app = App(browser.new_page(viewport=LAPTOP))
    yield Audit(app, server.url)
    app.page.context.close()
    assert app.errors == []


@pytest.mark.parametrize("name", surfaces())
def test_a_surface(audit, name):
    audit.open({"surface": name})
    audit.check(name, ["landscape", "formula", *COMMON], scrolls_at=SIZES)


@pytest.mark.parametrize("name", DATASETS)
def test_a_data_set(audit, name):
    audit.open({"network": {"dataset": name}, "steps": 20})
    audit.check(name, ["landscape", "predictions", "diagram", "model", *COMMON], scrolls_at=SIZES)


@pytest.mark.parametrize(("lesson", "number"), STEPS)
def test_a_lesson_step(audit, lesson, number):
    view = talweg.load(find_lesson(lesson).steps[number - 1].scene).view
    audit.open_step(lesson, number)
    audit.check(f"{lesson} {number}", [*view.embed.parts, *["working"] * (view.inspect is not None)])


@pytest.mark.parametrize("lesson", [lesson.id for lesson in shelf()[0]])
def test_a_lessons_first_question(audit, lesson):
    audit.open_question(lesson, 1)
    audit.check(lesson, [])


def test_embeds(audit):
    for name, scene, parts, more in [
        ("every part", ROSENBROCK, ALL, {"caption": "A caption"}),
        ("large type", ROSENBROCK, [*SHARED, "chart"], {"magnification": 1.25}),
        ("eight runs", {**SMALL, "runs": ["sgd", "momentum"] * 4}, [*SHARED[2:], "chart"], {}),
        ("a network", MOONS, ["landscape", "predictions", "diagram", *COMMON], {}),
    ]:
        audit.open(embedded(scene, parts=parts, **more))
        audit.check(name, parts)
    # Among a network's views, the landscape is the largest.
    audit.at(SLIDE)
    assert box_of(audit.app.plot)["height"] > SLIDE[1] / 2


def test_present(audit):
    for name, scene, parts in [
        ("Rosenbrock", ROSENBROCK, ["formula"]),
        ("the longest formula", {"surface": "muller_brown"}, ["formula"]),
        ("a network", MOONS, ["predictions"]),
    ]:
        audit.present(scene)
        audit.check(f"Present {name}", ["picker", "landscape", "runs", "Predict first", *parts])
    audit.present(ROSENBROCK)
    audit.at((1024, 768))
    assert box_of(audit.app.plot)["width"] == 1024
    for keys in ("s", "s++++++"):
        audit.page.keyboard.type(keys)
        audit.check(f"Present after {keys}", ["picker", "formula", "runs", "Predict first"], scrolls_at=SIZES)


def test_what_unfolds(audit):
    for name, scene, parts in [
        ("a step", {**SMALL, "runs": ["adam"], "view": {"inspect": 0, "step": 5}}, ["working"]),
        ("basins", {**SMALL, "view": {"maps": {"show": "basins", "resolution": 128}}}, []),
        ("a hyperparameter map", {**SMALL, "view": {"maps": {"show": "hypermap", "resolution": 128}}}, []),
        ("diagnostics", {**MOONS, "view": {"network": {"diagnostics": True}}}, ["diagnostics", "landscape"]),
    ]:
        audit.open(scene)
        audit.check(name, parts, scrolls_at=SIZES)
    audit.open(ROSENBROCK)
    for button in ("Options of Adam", "Rosenbrock", "Add optimizer", "Share"):
        audit.app.button(button).click()
        audit.check(button, [])
        audit.page.keyboard.press("Escape")


def test_a_long_formula_is_whole(audit):
    terms = " + ".join(f"sin({n}x + y)/{n}" for n in range(2, 14))
    audit.open({**SMALL, "surface": {"formula": f"x^2 + y^2 + {terms}"}})
    audit.check("a long formula", ["formula"], scrolls_at=[])


def test_a_formula_that_only_just_fits_keeps_to_one_line(audit):
    audit.open({"surface": "double_well", "goal": {"loss": 0}})
    for width in (410, 415, 420):
        audit.at((width, 720))
        assert box_of(audit.page.locator(".formula"))["height"] < 30


def test_the_audit_can_fail(audit):
    audit.open(embedded(ROSENBROCK, parts=ALL))
    assert audit.at(SLIDE, ALL, may_scroll=False) == []
    for damage, fault in {
        ".formula { overflow: clip; text-indent: -3rem }": "clipped: “f(x",
        ".run .status { margin-left: -9rem; margin-right: 9rem }": "overlap: “",
        ".chart-title { margin-bottom: -2rem }": "overlap: “Loss” and “Loss",
        ".caption, .step { font-size: 9px !important }": "small: “step",
        ".landscape > canvas { scale: 0.5 }": "small: “Adam”",
        ".charts { display: none !important }": "not visible: chart",
        ".about { height: 40rem }": "out of view: runs",
        ".track { width: 1rem }": "no track: “SGD Learning rate”",
    }.items():
        sheet = audit.page.add_style_tag(content=damage)
        found = audit.at(SLIDE, ALL, may_scroll=False)
        sheet.evaluate("sheet => sheet.remove()")
        assert any(one.startswith(fault) for one in found), damage


def test_the_layout_does_not_depend_on_when_the_font_comes(new_app, server):
    app, held = new_app(), []
    app.page.route("**/*.woff2", lambda route: held.append(route))
    app.page.goto(talweg.link(MOONS, server.url), wait_until="commit")
    app.plot.wait_for()
    app.settle()
    assert held
    while held:
        held.pop().continue_()
    app.page.unroute("**/*.woff2")
    app.page.evaluate("document.fonts.ready.then(() => {})")
    heights = "() => [...document.querySelectorAll('select, input, button')].map((one) => one.offsetHeight)"
    late = app.settle().page.evaluate(heights)
    app.page.evaluate("document.body.style.display = 'none', document.body.offsetWidth, document.body.style = ''")
    assert app.settle().page.evaluate(heights) == late

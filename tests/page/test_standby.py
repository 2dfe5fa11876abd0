"""The browser's engine where there is no site: behind a served page, and in a single file with pickers."""

import gzip

from playwright.sync_api import expect

from driver import BreakableSocket, DelayedSocket, assert_drag_is_answered
from figures import ask, assert_true_to_jax, embedded, ready, show
from talweg.api.scenes import problem_of
from talweg.site.contents import Selection
from talweg.site.single_file import page_with_pickers
from talweg.site.standby import standby_of

SURFACES, OPTIMIZERS = ["rosenbrock", "six_hump_camel", "line_fit"], ["sgd", "momentum", "adam", "lbfgs"]


def test_a_served_page_carries_on_while_its_server_is_slow_or_gone(new_app, server):
    """The standby is put in the answer's place, since one on disk would reach the other tests' servers."""
    app, script = new_app(), gzip.decompress(standby_of(Selection(SURFACES, OPTIMIZERS, [], [], functions=[])).gzipped)
    delayed, breakable = DelayedSocket(app), BreakableSocket(app)
    app.page.route("**/standby.js", lambda route: route.fulfill(body=script, content_type="text/javascript"))
    app.open(server.url, {"surface": {"formula": "x^2 + 3y^2"}, "runs": ["sgd"]})
    with delayed.held("paths"):
        assert_drag_is_answered(app)
    with breakable.cut():
        expect(app.page.get_by_text("Your browser carries on")).to_be_visible()
        assert_drag_is_answered(app)
        app.button("Your formula").click()
        app.page.get_by_role("button", name="Six-hump camel").click()
        assert app.scene().surface.name == "six_hump_camel"
        app.button("Add optimizer").click()
        app.page.get_by_role("dialog").get_by_role("button", name="Adam").first.click()
        expect(app.results).to_contain_text("Adam")
        assert_drag_is_answered(app)
    # Only the server offers this one.
    app.open(server.url, {"surface": "booth"})


def test_a_single_file_keeps_its_pickers(new_app, tmp_path):
    typed = embedded({"surface": {"formula": "x^2 + 3y^2"}, "runs": ["sgd"]})
    html = page_with_pickers(problem_of(typed), selection=Selection(SURFACES[:2], OPTIMIZERS, [], [], functions=[]))
    app = ready(show(new_app(), tmp_path, html))
    app.button("Add optimizer").click()
    app.page.get_by_role("dialog").get_by_role("button", name="Adam").first.click()
    expect(app.results).to_contain_text("Adam")
    app.button("Your formula").click()
    app.page.get_by_role("button", name="Six-hump camel").click()
    state = ask(app.settle())
    assert (state["scene"]["surface"]["name"], len(state["runs"])) == ("six_hump_camel", 2)
    assert_true_to_jax(state)

"""Keys do the same wherever the focus was left."""

from playwright.sync_api import expect

from driver import App, box_of
from figures import SMALL, embedded, exported, ready


def test_a_clicker_works_after_typing_and_after_the_speed_menu(new_app, server):
    app = new_app().open(server.url, SMALL)
    app.button("Present").click()
    app.page.keyboard.press("s")
    app.type_into("SGD Learning rate value", "0.002")
    app.page.keyboard.press("PageDown")
    expect(app.button("Pause")).to_be_visible()
    speed = app.page.get_by_label("Speed")
    speed.press("PageDown")
    expect(app.button("Play")).to_be_visible()
    expect(speed).to_have_value("1")


def test_the_hint_about_keys_is_clear_of_the_timeline_and_ends_with_present(new_app, server):
    app = new_app(viewport={"width": 1024, "height": 768}).open(server.url, SMALL)
    hint = app.page.get_by_text("Space plays")
    app.button("Present").click()
    box = box_of(hint)
    assert box["y"] + box["height"] <= box_of(app.page.locator(".timeline"))["y"]
    app.button("Stop presenting").click()
    app.button("Present").wait_for()
    assert hint.count() == 0
    app.button("Present").click()
    expect(hint).to_be_visible()
    expect(hint).to_be_hidden()


def test_space_plays_after_a_click_and_presses_after_tab(new_app, server):
    app = new_app().open(server.url, SMALL)
    app.button("Hide SGD").click()
    app.page.keyboard.press("Space")
    expect(app.button("Pause")).to_be_visible()
    assert app.scene().runs[0].hidden
    for key in ("Tab", "Shift+Tab", "Space"):
        app.page.keyboard.press(key)
    assert not app.scene().runs[0].hidden


def test_space_in_a_lesson_does_not_press_the_last_button_again(new_app, server):
    app = new_app()
    app.page.goto(server.url + "#lesson=follow-the-slope")
    app.page.wait_for_selector("[data-phase=asking]")
    app.button("Show what happens").click()
    app.page.wait_for_selector("[data-phase=playing]")
    app.page.keyboard.press("Space")
    expect(app.button("Play")).to_be_visible()
    expect(app.page.locator(".explanation")).to_have_count(0)
    app.button("Full screen").click()
    app.page.wait_for_function("() => document.fullscreenElement")
    app.page.keyboard.press("Space")
    expect(app.button("Pause")).to_be_visible()
    assert app.page.evaluate("!!document.fullscreenElement")


def test_the_focus_outlives_a_name_remove_and_reset(app):
    app.type_into("Name of SGD", "Mine")
    expect(app.page.get_by_label("Name of Mine")).to_be_focused()
    app.button("Options of Mine").click()
    app.button("Zoom in").click()
    for name, around in (("Remove", ".runs"), ("Reset the view", ".plot-tools")):
        app.button(name).press("Enter")
        expect(app.button(name)).to_have_count(0)
        expect(app.page.locator(f"{around} :focus")).to_have_count(1)


def test_arrows_reach_the_deck_after_typing_and_after_full_screen(new_app):
    host = new_app().page
    host.set_content("""<iframe allowfullscreen width="960" height="540"></iframe><script>
        let turned = 0;
        addEventListener("keydown", ({ key }) => turned += key === "ArrowRight");
        addEventListener("message", ({ data }) => turned += data === '{"method":"triggerKey","args":[39]}');
    </script>""")
    frame = host.locator("iframe")
    frame.evaluate("(frame, html) => frame.srcdoc = html", exported(embedded(SMALL)))
    app = ready(App(host, frame.element_handle().content_frame()))
    app.type_into("SGD Learning rate value", "0.002")
    host.keyboard.press("ArrowRight")
    host.wait_for_function("() => turned === 1")
    app.button("Present").click()
    app.button("Stop presenting").click()
    app.settle().page.keyboard.press("ArrowRight")
    host.wait_for_function("() => turned === 2")

"""How often new paths are painted during a drag while a map computes, against the display's frames."""

from dragging import DISPLAY_RATE, SIX, counting_app, report_drag

from driver import App, chromium
from live_server import LiveServer

# Six runs at 1024² take far longer than the drag.
MAPS = {"resolution": 1024, "run": 4}
TITLES = {"basins": "six basin maps", "hypermap": "a hyperparameter map", "cloud": "six clouds"}


def put_back(app: App) -> None:
    """Where a drag ends in one view may be out of sight in the next."""
    app.page.mouse.up()
    app.button("Undo").click()


def main() -> None:
    with LiveServer() as server, chromium() as browser:
        display = browser.new_page().evaluate(DISPLAY_RATE)
        app = counting_app(browser, server.url, {**SIX, "noise": 0.01, "view": {"maps": MAPS}})
        report_drag(app, "Dragging six noisy runs × 1,000 steps, with no map", display)
        put_back(app)
        chooser, progress = app.page.get_by_label("Map", exact=True), app.page.locator(".map-progress")
        for show, title in TITLES.items():
            chooser.select_option("none")
            progress.wait_for(state="detached")
            chooser.select_option(show)
            # The first pass has come, so nothing is still being compiled.
            progress.wait_for(timeout=120_000)
            report_drag(app, f"The same while computing {title}", display)
            if not progress.count():
                raise RuntimeError(f"The drag outlasted {title}.")
            put_back(app)


if __name__ == "__main__":
    main()

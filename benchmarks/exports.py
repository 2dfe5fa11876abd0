"""An exported page's size, the time to export it, and how it drags, against `talweg run` and the live page."""

import json
import resource
import tempfile
from pathlib import Path

from dragging import SIX, drag_rate
from formulas import LONG
from timing import median_seconds, report

from driver import LAPTOP, App, chromium
from live_server import LiveServer
from support import command

# Counts the display frames that show new results, whichever engine computed them.
COUNT_RESULTS = """() => {
    const table = document.querySelector("[data-testid=results]");
    let last;
    requestAnimationFrame(function count() {
        if (table.textContent !== last) [last, window.paints] = [table.textContent, window.paints + 1];
        requestAnimationFrame(count);
    });
}"""


def seconds(*arguments: object) -> float:
    return median_seconds(lambda: command(*arguments).check_returncode(), 3)


def long_formula(folder: Path) -> None:
    """It must come first, since the memory is the most of any child so far."""
    scene = json.dumps({"surface": {"formula": LONG}})
    export = seconds("export", scene, "-o", folder / "long.html")
    size = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
    figures = f"{export:.1f} s, {size:.2f} GB: {export / seconds('run', json.dumps(SIX)):.2f}× `talweg run`"
    report("Exporting a formula of 3,900 operations", figures, "5 s, 1 GB", export < 5 and size < 1)


def main(folder: Path) -> None:
    long_formula(folder)
    scene, file = json.dumps(SIX), folder / "six.html"
    export, run = seconds("export", scene, "-o", file), seconds("run", scene)
    size = file.stat().st_size / 1e6
    report("A six-run 2D page", f"{size:.2f} MB", "under 1 MB", size < 1)
    figures = f"{export:.1f} s: {export / run:.2f}× `talweg run`"
    report("Exporting it, from a cold start", figures, "under 2×", export < 2 * run)
    with LiveServer() as server, chromium() as browser:
        rates = []
        for address, given in ((server.url, SIX), (file.as_uri(), None)):
            app = App(browser.new_page(viewport=LAPTOP)).open(address, given)
            app.page.evaluate(COUNT_RESULTS)
            rates.append(max(drag_rate(app) for _ in range(2)))
            app.page.close()
    live, offline = rates
    figures = f"{offline:.0f} new results a second: {offline / live:.2f}× the live page"
    report("Dragging its start", figures, "1×", round(offline) >= round(live))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))

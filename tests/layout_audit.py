"""Opens scenes in one page, and resizes it to find what is cut, overlaps, is missing or is too small."""

import os
from pathlib import Path

import talweg
from driver import KEEP_WRITING, LAPTOP

PHONES = [(390, 720), (844, 390)]
SLIDE = (960, 540)
SIZES = [*PHONES, SLIDE, (1024, 768), (1440, 900)]

SELECTORS = {
    "picker": ".picker",
    "formula": ".formula .katex",
    "params": ".about .option",
    "view": "[aria-label=View], .plot-tools button",
    "timeline": ".timeline",
    "runs": ".run .name, .run .status",
    "sliders": ".run .option",
    "options": ".run-tools [aria-expanded]",
    "settings": ".settings > summary",
    "chart": "[aria-label=Chart] .plot",
    "data": ".data-plot .plot",
    "step": ".step-button",
    "notes": "[aria-label='Add a note']",
    "layers": ".layer-menu",
    "maps": ".map-chooser",
    "race": ".runs > .actions > button",
    "present": ".figure-tool",
    "landscape": ".landscape",
    "predictions": ".predictions",
    "diagram": ".diagram",
    "model": ".about summary",
    "diagnostics": ".diagnostics .plot",
    "option": ".option",
    # Not parts, but to be seen all the same.
    "working": ".step-panel .working, .step-panel .plot",
    "Predict first": ".timeline .switch",
}


class Audit:
    """Set TALWEG_SCREENSHOTS to a folder to see what it saw."""

    def __init__(self, app, url):
        self.app, self.page, self.url, self.sizes = app, app.page, url, list(SIZES)
        self.page.add_init_script(KEEP_WRITING)
        self.page.add_init_script(path=Path(__file__).with_suffix(".js"))

    def open(self, scene):
        # Out of a dialog or a presentation.
        self.page.keyboard.press("Escape")
        self.page.goto(talweg.link(scene, self.url))
        self.page.locator(".figure").wait_for()
        self.app.settle()

    def open_question(self, lesson, number):
        self.page.keyboard.press("Escape")
        self.page.goto(f"{self.url}#lesson={lesson}&step={number}")
        self.page.wait_for_selector(".lesson[data-phase=asking]")

    def open_step(self, lesson, number):
        """With its answer shown."""
        self.open_question(lesson, number)
        for phase in ("playing", "explained"):
            self.page.keyboard.press("PageDown")
            self.page.wait_for_selector(f"[data-phase={phase}], [data-phase=explained]")
            if self.page.locator("[data-phase=explained]").count():
                break

    def present(self, scene):
        self.page.set_viewport_size(LAPTOP)
        self.open(scene)
        # A full screen cannot be resized.
        self.page.evaluate("document.documentElement.requestFullscreen = async () => {}")
        self.app.button("Present").click()

    def at(self, size, parts=(), may_scroll=True):
        self.page.set_viewport_size({"width": size[0], "height": size[1]})
        selectors = {part: SELECTORS[part.partition(":")[0]] for part in parts}
        return self.page.evaluate("(given) => auditLayout(...given)", [selectors, may_scroll])

    def check(self, name, parts, scrolls_at=PHONES):
        """At every size. Each of the parts must be in view, or at the sizes in `scrolls_at` within a swipe."""
        faults = []
        for size in self.sizes:
            faults += [f"{name} at {size}: {fault}" for fault in self.at(size, parts, size in scrolls_at)]
            if folder := os.environ.get("TALWEG_SCREENSHOTS"):
                self.page.screenshot(path=Path(folder, f"{name} {size[0]}.png"))
        # The next scene begins at the size where this one ended.
        self.sizes.reverse()
        assert not faults, "\n".join(faults)

"""A user who acts at random.

An action works the page, and gives what it asked for as `SceneModel.expect` takes it, or None if it is not on offer.
"""

import random
from contextlib import contextmanager

from driver import BreakableSocket, centre, drop
from scene_model import CHOSEN, FREE, MOVED, SET, SceneModel, values_of
from talweg.scene.sources import parse_link

ACTIONS = {}
TABLE = "\n".join(["height,girth,tree", *(f"{row % 7},{row * 3 % 11},{'ab'[row % 7 > 3]}" for row in range(40))])
PROBLEMS = {"surface": ["Himmelblau", "Booth", "Line fit"], "network": ["Moons", "Circles", "trees.csv"]}
TABS = {"surface": "Surfaces", "network": "Networks"}


def action(method):
    ACTIONS[method.__name__] = method
    return method


@contextmanager
def unfolded(control):
    folds = control.evaluate_handle("""(control) => [...document.querySelectorAll("details:not([open])")]
        .filter((fold) => fold.contains(control) && (fold.open = true))""")
    yield control
    folds.evaluate("(folds) => folds.forEach((fold) => fold.open = false)")


class RandomUser(SceneModel):
    def __init__(self, app, seed):
        super().__init__(app.page)
        self.app, self.random, self.link = app, random.Random(seed), BreakableSocket(app)

    def act(self, name):
        """Gives whether it was on offer. A failing test shows what was printed."""
        if (asked := ACTIONS[name](self)) is None:
            return False
        print(name, {} if "*" in asked else asked)
        self.app.settle()
        self.expect(asked)
        return True

    def _control(self, label):
        return self.page.get_by_label(label, exact=True)

    def type_into(self, label, value):
        with unfolded(self._control(f"{label} value")) as box:
            box.fill(str(value))
            box.press("Enter")

    def _run(self):
        run = self.random.choice([run for run in self.scene["runs"] if not run["hidden"]])
        return run, f"runs.{run['slot']}."

    def _drag(self, start):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*(at + self.random.choice([-25, -12, 12, 25]) for at in start), steps=3)
        self.page.mouse.up()

    def open(self, link):
        self.page.goto(link)
        self.app.results.wait_for()
        self.app.settle()
        self.expect(self._returning_to((values_of(parse_link(link)), {}), None))
        # As the user's own, so that no other problem brings its thousands of steps.
        self.type_into("Steps", 40)
        self.expect({"steps": 40})
        self.app.settle()

    @action
    def type_a_rate(self):
        run, path = self._run()
        if "lr" not in run:
            return None
        rate = float(f"{run['lr'] * self.random.choice([0.3, 0.7, 1.5]):.2g}")
        self.type_into(f"{run['label']} Learning rate", rate)
        return {path + "lr": rate}

    @action
    def type_a_setting(self):
        label, path, values = self.random.choice([("Steps", "steps", [25, 40, 70]), ("Seed", "seed", [1, 2, 3])])
        self.type_into(label, value := self.random.choice([one for one in values if one != self.values[path]]))
        return {path: value}

    @action
    def drag_a_slider(self):
        run, path = self._run()
        slider = self._control(f"{run['label']} Learning rate")
        if not slider.count():
            return None
        slider.scroll_into_view_if_needed()
        self._drag(centre(slider))
        return {path + "lr": MOVED}

    @action
    def drag_on_the_map(self):
        if not (handle := self.page.get_by_test_id("setting-handle")).count():
            return None
        self._drag(centre(handle))
        return {f"runs.{self.scene['runs'][self.values['view.maps.run']]['slot']}.*": SET}

    @action
    def edit_the_formula(self):
        if self.kind != "surface":
            return None
        self.app.button("Edit the formula").click()
        field = self._control("Formula")
        field.press("End")
        field.press_sequentially("+1")
        field.press("Enter")
        field.wait_for(state="detached")
        named = {"surface.formula": MOVED, "surface.name": None, "surface.based_on": FREE}
        return named | {"runs.*.lr": CHOSEN}

    @action
    def change_the_model(self):
        if self.kind == "surface":
            self.type_into("Gradient noise", noise := self.random.choice([0.1, 0.5]))
            return {"noise": noise}
        with unfolded(self._control("Activation")) as menu:
            menu.select_option(activation := "relu" if self.values["network.activation"] == "tanh" else "tanh")
        return {"network.activation": activation, "network.plane.*": None, "view.window": None}

    @action
    def drag_the_start(self):
        if not self.app.handle.count():
            return None
        self._drag(centre(self.app.handle.first))
        return {"start": MOVED} if self.kind == "surface" else {"network.plane.start": MOVED, "network.plane.*": FREE}

    @action
    def zoom(self):
        self.app.button(self.random.choice(["Zoom in", "Zoom out"])).first.press("Enter")
        return {"view.window" if self.values["view.mode"] == "2d" else "view.eye": MOVED}

    @action
    def hide_or_show(self):
        run = self.random.choice(self.scene["runs"])
        if [other for other in self.scene["runs"] if not other["hidden"]] == [run]:
            return None
        self.app.button(f"{'Show' if run['hidden'] else 'Hide'} {run['label']}").click()
        return {f"runs.{run['slot']}.hidden": not run["hidden"]}

    @action
    def rename(self):
        run, path = self._run()
        self._control(f"Name of {run['label']}").fill(name := f"Mine {self.random.randrange(1000)}")
        self.page.keyboard.press("Enter")
        return {path + "label": name}

    @action
    def add_a_run(self):
        taken = {run["slot"] for run in self.scene["runs"]}
        if len(taken) > 3:
            return None
        self.app.button("Add optimizer").click()
        self.page.get_by_role("dialog").get_by_text(self.random.choice(["SGD", "Adam"]), exact=True).last.click()
        new = f"runs.{min({*range(9)} - taken)}."
        return {new + "optimizer": MOVED, new + "*": FREE}

    @action
    def remove_a_run(self):
        run, path = self._run()
        if sum(not other["hidden"] for other in self.scene["runs"]) < 2:
            return None
        self.app.button(f"Options of {run['label']}").click()
        self.app.button("Remove").click()
        return {path + "*": None} | dict.fromkeys(["view.inspect", "view.maps.run", "view.maps.axes"], FREE)

    @action
    def change_the_problem(self):
        picker = self.page.get_by_role("main").locator("[aria-haspopup=dialog]").first
        shown = picker.inner_text().strip()
        title = self.random.choice([title for title in PROBLEMS[self.kind] if title != shown])
        if title.endswith(".csv"):
            drop(self.app, TABLE.encode(), title)
        else:
            picker.click()
            self.page.get_by_role("dialog").get_by_text(title, exact=True).click()
        self.app.button(title).wait_for()
        afresh = dict.fromkeys(["view.window", "view.inspect", "view.maps.run", "view.maps.axes", "batch_size"], FREE)
        if self.kind == "surface":
            # Rates belong to their surface. Runs that the user did not choose give way to its own race.
            runs = {"runs.*.lr": FREE, "runs.*": CHOSEN}
            return afresh | {"steps": CHOSEN, "surface.*": FREE, "start": FREE} | runs
        return afresh | {"steps": CHOSEN, "network.plane.*": None, "network.*": CHOSEN}

    @action
    def change_the_tab(self):
        other = next(kind for kind in TABS if kind != self.kind)
        self.app.button(TABS[other]).click()
        self.undone = []
        return self._returning_to(self.latest[other], self.latest[other][0].get("view.step"))

    @action
    def choose_a_map(self):
        offered = self._control("Map").evaluate("(menu) => [...menu.options].map(({ value }) => value)")
        show = self.random.choice([name for name in offered if name != self.values["view.maps.show"]])
        self._control("Map").select_option(show)
        closes = {} if show == "none" else {"view.inspect": None}
        return {"view.maps.show": show} | closes | ({"view.mode": "2d"} if show == "basins" else {})

    @action
    def switch_3d(self):
        mode = "3d" if self.values["view.mode"] == "2d" else "2d"
        self.app.button(mode.upper()).click()
        return {"view.mode": mode}

    @action
    def look_inside(self):
        if self.kind == "network":
            self.page.get_by_text("Diagnostics", exact=True).first.click()
            return {"view.network.diagnostics": MOVED}
        self.app.button("Inside a step").click()
        closes = {} if "view.inspect" in self.values else {"view.maps.show": "none", "view.step": FREE}
        if closes and self.revealed == self.values["steps"]:
            self.revealed = 3
        return {"view.inspect": MOVED} | closes

    @action
    def conceal(self):
        self.page.get_by_role("switch", name="Predict first").click()
        return {"view.conceal": MOVED, "view.step": FREE}

    @action
    def seek(self):
        self._control("Step").fill(str(step := self.random.randrange(1, self.values["steps"])))
        self.revealed = step
        return {} if self.values["view.conceal"] else {"view.step": step}

    def _travel(self, version):
        """The timeline stays where it is, unless Predict first takes it over or lets it go."""
        stays = version[0]["view.conceal"] == self.values["view.conceal"]
        return self._returning_to(version, self.values.get("view.step") if stays else FREE)

    @action
    def undo(self):
        if len(self.past) < 2:
            return None
        self.app.button("Undo").click()
        self.undone.append(self.past.pop())
        return self._travel(self.past.pop())

    @action
    def redo(self):
        if not self.undone:
            return None
        self.app.button("Redo").click()
        return self._travel(self.undone.pop())

    @action
    def lose_the_server(self):
        """One change needs the server and waits, while another is made."""
        with self.link.cut():
            waiting = self.add_a_run()
            self.expect(self.random.choice([self.type_a_rate, self.type_a_setting, self.drag_the_start])() or {})
        return waiting or {}

    @action
    def reload(self):
        self.page.reload()
        self.app.results.wait_for()
        self.past, self.undone, self.revealed = [(self.values, self.own)], [], None
        return {}

"""What a page's scene should be, after each thing that its user does."""

import re
from fnmatch import fnmatchcase

from driver import eventually
from talweg.scene.sources import parse_link

# It may change; it may, and is then the user's own; it must, and is then theirs; it may unless it is theirs.
FREE, SET, MOVED, CHOSEN = "<free>", "<set>", "<moved>", "<chosen>"


def _own_name(run):
    return None if run["label"] == run["auto_label"] else run["label"]


def values_of(tree, path=""):
    """By path. A run goes by its slot, which it keeps when others are removed. A name that was chosen is left out."""
    if path == "runs.":
        tree = {run["slot"]: run | {"auto_label": None, "label": _own_name(run)} for run in tree}
    if not isinstance(tree, dict):
        return {} if tree is None else {path[:-1]: tree}
    return {at: value for key, part in tree.items() for at, value in values_of(part, f"{path}{key}.").items()}


class SceneModel:
    def __init__(self, page):
        self.page = page
        self.scene, self.values = {}, {}
        # The values that the user set, by path.
        self.own = {}
        # (values, own) for each step of the undo history, and for the latest scene of each kind.
        self.past, self.undone, self.latest = [], [], {}
        # The step at which a concealed scene was revealed.
        self.revealed = None

    @property
    def kind(self):
        return "network" if self.scene["network"] else "surface"

    def expect(self, asked):
        """Check that the scene changed as asked and in no other way, and bring the model up to date.

        `asked` gives a value, or one of the four permissions, for each pattern of paths. The first that fits counts.
        """

        def rule(path):
            return next((value for pattern, value in asked.items() if fnmatchcase(path, pattern)), before.get(path))

        def check():
            self.scene = parse_link(self.page.evaluate("location.href"))
            after = values_of(self.scene)
            for path in {*before, *after, *(pattern for pattern in asked if "*" not in pattern)}:
                wanted, value = rule(path), after.get(path)
                if wanted == MOVED:
                    assert value != before.get(path), f"{path} did not change"
                elif wanted not in (FREE, SET) and (wanted != CHOSEN or path in self.own):
                    assert value == (self.own[path] if wanted == CHOSEN else wanted), f"{path} is {value}"
            return after

        before = self.values
        self.values = eventually(self.page, check)
        changed = {path for path in {*before, *self.values} if before.get(path) != self.values.get(path)}
        self.own = {path: value for path, value in self.own.items() if value == self.values.get(path)}
        if "*" not in asked:
            self.own |= {path: self.values.get(path) for path in changed if rule(path) not in (FREE, CHOSEN)}
            self.undone = [] if changed - {"view.step"} else self.undone
        only_for_show = all(re.fullmatch(r"view\..*|runs\.\d+\.(hidden|label)", path) for path in changed)
        if not (self.values["view.conceal"] and only_for_show):
            self.revealed = None
        if changed - {"view.step"}:
            self.past.append((self.values, self.own))
        self.latest[self.kind] = (self.values, self.own)

    def _returning_to(self, version, step):
        values, self.own = version
        return values | {"view.step": step, "*": None}

"""All that an exported page carries for one scene. The front end is packed apart, in `front_end`.

Each file in `contents/` has `add(package)`, which is called for every scene and adds its feature's
jobs if `package.scene` needs them. The page `offers` only the jobs that were added. There are two kinds.

Live: `package.live("layer", {"layer": Program(function, shapes).code()}, layout)` carries translated
programs. The job's handler goes in the front end's `features/NAME/offline.ts`; see `engine/offline/live.ts`.

Recorded: `package.record("map", ask={"run": 0}, when={"ask.run": 0}, regardless_of=["start"])` performs
the server's job now, and the page replays its messages. It needs no TypeScript. Pass `answer=` to
record other messages in their place, such as thinned ones.

A scene can be edited only if its "paths" job is live. Otherwise the page hides what would change it.
"""

import base64
import pkgutil
import zlib
from collections.abc import Collection, Iterable, Mapping
from importlib import import_module
from typing import Any

import numpy as np
from pydantic_core import to_json

from talweg.describe import describe
from talweg.export import contents
from talweg.jobs import perform
from talweg.core.arrays import encode
from talweg.messages.export import Recording, ScenePackage
from talweg.scene import Scene
from talweg.scene.embed import Embed
from talweg.core.stream import Message, items

_FOR_SHOW = {"view": True, "runs": {"__all__": {"label", "hidden", "color"}}}


def packed_element(kind: str, contents: Message) -> str:
    """As HTML. In base64 no text of the user's can end the element."""
    return f'<script type="{kind}">{base64.b64encode(zlib.compress(encode(contents))).decode()}</script>'


class Package:
    def __init__(self, scene: Scene, with_3d: bool = False) -> None:
        view = scene.view.model_copy(update={"embed": scene.view.embed or Embed()})
        self.scene = scene.model_copy(update={"view": view})
        # The front end's lazy chunks that the scene needs, by file name without its hash.
        self.chunks = {"surface"} if with_3d or view.mode == "3d" else set()
        # TeX that the page may typeset besides the description's. It decides which fonts are packed.
        self.tex: list[str] = []
        self.contents = ScenePackage(description=describe(self.scene), programs={}, live={}, recordings={})
        for file in pkgutil.iter_modules(contents.__path__):
            import_module(f"{contents.__name__}.{file.name}").add(self)

    def shows(self, part: str) -> bool:
        """Whether the figure shows a part. A hidden part's jobs need not be added."""
        embed = self.scene.view.embed
        return embed is None or embed.parts is None or part in embed.parts

    def live(self, job: str, programs: Mapping[str, str], layout: Any = None) -> None:
        self.contents["programs"].update(programs)
        self.contents["live"][job] = layout

    def record(
        self,
        job: str,
        ask: Any = None,
        *,
        when: Mapping[str, Any] | None = None,
        regardless_of: Collection[str] = (),
        answer: Iterable[Message] | None = None,
    ) -> None:
        """The first recording whose `when` fits a question answers it.

        Once the reader edits any top-level key but those in `regardless_of`, the job is no longer offered.
        """
        if answer is None:
            answer = items(perform(job, self.scene.model_dump(), ask or {}))
        computed = self.scene.model_dump(exclude=_FOR_SHOW)  # type: ignore[arg-type]
        # A scene that cannot be edited never goes stale.
        kept = computed.keys() - regardless_of if self.scene.surface else ()
        recording = Recording(
            when=dict(when or {}),
            made_with={key: computed[key] for key in sorted(kept)},
            messages=np.frombuffer(b"".join(map(encode, answer)), np.uint8),
        )
        self.contents["recordings"].setdefault(job, []).append(recording)

    def text(self) -> str:
        """All the words and mathematics that it may show."""
        return to_json([self.contents["description"], self.tex]).decode()

    def element(self) -> str:
        return packed_element("application/x-talweg", self.contents)

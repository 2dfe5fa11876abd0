"""Jobs of the Share dialog."""

from typing import Any

from talweg.export.page import scene_page
from talweg.analysis.python_code import python_code
from talweg.jobs import Job
from talweg.messages.export import ExportAsk, OfflinePage, PythonCode
from talweg.scene import Scene, validated
from talweg.core.stream import SLOW, Stream


def _export(scene: Any, ask: Any) -> Stream:
    yield SLOW
    yield OfflinePage(type="page", html=scene_page(validated(Scene, scene), validated(ExportAsk, ask).with_3d))


def _python(scene: Any, ask: Any) -> Stream:
    yield SLOW
    yield PythonCode(type="python", code=python_code(validated(Scene, scene)))


JOBS: dict[str, Job] = {"export": _export, "python": _python}

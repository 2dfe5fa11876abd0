"""Compiles the Python that a site starts with. From source, a browser spends over half of the start on that.

Only the browser's own version of Python can write its bytecode, so Pyodide is run here, in Deno.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from talweg.core.errors import SceneError

_PYTHON = """
import marshal, sys
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from talweg.site.in_browser.start import start

start()
import numpy.ma
from talweg.jobs import basins, cloud, echo, hypermap, paths, python

for module in list(sys.modules.values()):
    if (spec := getattr(module, "__spec__", None)) and (spec.origin or "").endswith(".py"):
        top, _, name = spec.origin.rpartition(".zip/") if ".zip/" in spec.origin else spec.origin.partition("/pyodide/")
        path = Path("/out", "own" if top == "/home" else "standard", name + "c")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(MAGIC_NUMBER + bytes(12) + marshal.dumps(spec.loader.get_code(spec.name)))
"""
_SCRIPT = """
import { loadPyodide } from "./pyodide.mjs";
const runtime = await loadPyodide({ env: { PYTHONHASHSEED: "0" } });
runtime.unpackArchive(Deno.readFileSync("own.zip"), "zip");
runtime.mountNodeFS("/out", "out");
runtime.runPython(Deno.args[0]);
"""


def bytecode(pyodide: dict[str, bytes], archive: bytes) -> list[dict[str, bytes]]:
    """The `.pyc` of each module that the start loads: those of the standard library, and those of the archive."""
    try:
        from deno import find_deno_bin
    except ImportError:
        raise SceneError("", 'A site needs Deno to compile its Python: pip install "talweg[site]".') from None
    with tempfile.TemporaryDirectory() as folder:
        for name, data in (pyodide | {"own.zip": archive, "compile.js": _SCRIPT.encode()}).items():
            Path(folder, name).write_bytes(data)
        (out := Path(folder, "out")).mkdir()
        command = [find_deno_bin(), "run", "--no-config", "--allow-read=.", "--allow-write=.", "compile.js", _PYTHON]
        settings = os.environ | {"DENO_NO_UPDATE_CHECK": "1", "DENO_DIR": folder, "NO_COLOR": "1"}
        if (ended := subprocess.run(command, cwd=folder, env=settings, capture_output=True, text=True)).returncode:
            raise SceneError("", f"The site’s Python could not start.\n{ended.stderr}")
        return [
            {path.relative_to(top).as_posix(): path.read_bytes() for path in top.rglob("*.pyc")}
            for top in (out / "standard", out / "own")
        ]

"""The engine that a served page keeps for while its server is slow or gone: what a site has of surfaces, as one script.

Its programs are functions of that script, so the page needs no leave to evaluate text.
"""

import base64
import gzip
import json
import zlib
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from talweg.core.jax_settings import own_settings
from talweg.core.program_files import program_path, stored
from talweg.jobs.wire import encode
from talweg.site.contents import Contents, Selection


class Standby(NamedTuple):
    gzipped: bytes
    version: str


class _Named(Contents):
    def __init__(self, selection: Selection) -> None:
        self.names: dict[str, str] = {}
        super().__init__(selection)

    def carried(self, source: str) -> str:
        return self.names.setdefault(source, f"standby {len(self.names)}")


@own_settings()
def standby_of(selection: Selection) -> Standby:
    contents = _Named(selection)
    packed = zlib.compress(encode({"index": contents.add(encode(contents.index)), "files": contents.files}))
    programs = ",\n".join(f"{json.dumps(name)}: () => ({source})" for source, name in contents.names.items())
    script = f'export const site = "{base64.b64encode(packed).decode()}";\nexport const programs = {{\n{programs}}};\n'
    return Standby(gzipped := gzip.compress(script.encode(), mtime=0), sha256(gzipped).hexdigest()[:16])


def make_standby() -> Standby:
    return standby_of(Selection(datasets=(), lessons=(), functions=()))


@cache
def _read() -> Standby:
    return stored(make_standby)


def kept_standby() -> Standby | None:
    """If it is on disk."""
    return _read() if (path := program_path(make_standby)) and path.exists() else None

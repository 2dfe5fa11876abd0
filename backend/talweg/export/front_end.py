"""The front end as one script that unpacks itself, cut down to what some scenes need."""

import base64
import gzip
import json
import re
from collections.abc import Iterable
from functools import lru_cache

from talweg.core.bundle import STATIC
from talweg.export.package import Package

_BUILT = STATIC / "offline"
_FONT_FACE = re.compile(r"@font-face\{[^}]*?url\(\./([^)]+)\)[^}]*\}")
# The start of a font's file name, and the text that calls for it. The rest are left out.
_FONTS = {
    "source-sans-3-latin-wght": "",
    "source-sans-3-latin-ext": "[\u0100-\u024f]",
    "source-sans-3-greek-wght": "",
    "source-sans-3-cyrillic-wght": "[\u0400-\u045f]",
    "source-sans-3-vietnamese": "[\u1ea0-\u1ef9]",
    "KaTeX_Main-Regular": "",
    "KaTeX_Math-Italic": "",
    "KaTeX_Size": "",
    "KaTeX_Main-Bold-": r"\\(mathbf|textbf)",
    "KaTeX_Main-Italic": r"\\(mathit|textit)",
    "KaTeX_Math-BoldItalic": r"\\(boldsymbol|bm)\b",
    "KaTeX_Caligraphic-Regular": r"\\mathcal",
    "KaTeX_SansSerif-Regular": r"\\(mathsf|textsf)",
    "KaTeX_Typewriter": r"\\(mathtt|texttt)",
    "KaTeX_Fraktur-Regular": r"\\mathfrak",
    "KaTeX_Script": r"\\mathscr",
    "KaTeX_AMS": r"\\(mathbb|lesssim|gtrsim|[lg]eqslant|varkappa)",
}


def front_end(packages: Iterable[Package]) -> str:
    """JavaScript for a script element, inline or in a file that pages share. It shows the page's first package."""
    needs = [(package.chunks, package.text()) for package in packages]
    fonts = tuple(font for font, sign in _FONTS.items() if any(re.search(sign, text) for _, text in needs))
    return _packed(frozenset(chunk for chunks, _ in needs for chunk in chunks), fonts)


def _read(name: str) -> str:
    return (_BUILT / name).read_text(encoding="utf-8")


@lru_cache(maxsize=4)
def _packed(chunks: frozenset[str], fonts: tuple[str, ...]) -> str:
    manifest = json.loads(_read("manifest.json"))
    entry = next(built for built in manifest.values() if built.get("isEntry"))
    wanted = [entry, *(built for built in manifest.values() if built.get("name") in chunks)]
    modules = {}
    while wanted:
        built = wanted.pop()
        if built["file"] not in modules:
            modules[built["file"]] = _read(built["file"])
            wanted += [manifest[name] for name in built.get("imports", [])]

    def inlined(face: re.Match[str]) -> str:
        if not face[1].startswith(fonts):
            return ""
        data = base64.b64encode((_BUILT / face[1]).read_bytes()).decode()
        return face[0].replace(f"./{face[1]}", f"data:font/woff2;base64,{data}")

    style = _FONT_FACE.sub(inlined, _read(manifest["style.css"]["file"]))
    whole = {"entry": entry["file"], "modules": modules, "chunks": sorted(chunks), "style": style}
    packed = base64.b64encode(gzip.compress(json.dumps(whole, ensure_ascii=False).encode(), mtime=0)).decode()
    return (STATIC / "unpack.js").read_text(encoding="utf-8") + f'unpack("{packed}");\n'

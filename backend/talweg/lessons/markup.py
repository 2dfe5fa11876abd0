"""Markdown with mathematics, to HTML that can run nothing and fetch nothing."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from talweg.lessons.cjk import cjk_plugin
from talweg.lessons.images import Images, is_remote

_READING = re.compile(r"\{\{([^{}\n]{1,200})\}\}")


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """No scheme but the web's. One letter is a drive, which earns an image a clear refusal."""
        return is_remote(url) or not re.match(r"[a-z][a-z0-9+.-]+:", url.strip().lower())


def _reading(state: StateInline, silent: bool) -> bool:
    """`{{LABEL: MEASURE}}` stands for a number that the page reads from the run."""
    if not (found := _READING.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("reading", "span", 0).content = found[1]
    state.pos = found.end()
    return True


def _reading_html(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    return f'<span class="reading"{renderer.renderAttrs(tokens[at])}></span>'


# With no digit allowed against a dollar sign, "$5 and $6" stays text.
_MARKDOWN = (
    _Markdown("commonmark", {"html": False, "typographer": True})
    .enable(["table", "smartquotes"])
    .use(dollarmath_plugin, allow_labels=False, allow_digits=False, allow_blank_lines=False, double_inline=True)
    .use(front_matter_plugin)
    .use(cjk_plugin)
)
_MARKDOWN.inline.ruler.push("reading", _reading)
_MARKDOWN.add_render_rule("reading", _reading_html)


def line_of(token: Token) -> int:
    return token.map[0] + 1 if token.map else 1


def inlines(tokens: Sequence[Token]) -> Iterator[tuple[Token, int]]:
    """What the paragraphs, headings and cells are made of, each with its line."""
    for token in tokens:
        line = line_of(token)
        for child in token.children or []:
            yield child, line
            line += child.type in ("softbreak", "hardbreak")


def parse(text: str, images: Images) -> list[Token]:
    tokens = _MARKDOWN.parse(text)
    is_link = False
    for token, line in inlines(tokens):
        address = str(token.attrs.get("href", token.attrs.get("src", "")))
        if token.type == "link_open":
            is_link = address.lower().startswith(("http://", "https://"))
            token.attrs |= {"target": "_blank", "rel": "noreferrer"}
        if token.tag == "a" and not is_link:
            # No file beside the lesson is served, so only the words are kept.
            token.type = "text"
        elif token.type == "image" and is_remote(address):
            # It would be fetched from elsewhere, so it becomes its description.
            token.type = "text"
        elif token.type == "image":
            token.attrs["src"] = images.embedded(address, line)
    return tokens


def html(tokens: Sequence[Token]) -> str:
    return _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}).strip()


def plain(inline: Token) -> str:
    return "".join(child.content for child in inline.children or []).strip()

"""Markdown for Chinese, Japanese and Korean, where no space need stand between a word and what follows it."""

import unicodedata

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis


def _is_hangul(letter: str) -> bool:
    return "HANGUL" in unicodedata.name(letter, "")


def _is_cjk(letter: str) -> bool:
    # Emoji are wide too.
    is_wide = unicodedata.east_asian_width(letter) in ("W", "F", "H") and unicodedata.category(letter) != "So"
    return is_wide or _is_hangul(letter)


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark takes `)**은` for the inside of a word. Beside a CJK letter, only a space keeps `*` from counting."""
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before = state.src[start - 1] if start else " "
    after = state.src[state.pos] if state.pos < state.posMax else " "
    if state.src[start] == "*" and (_is_cjk(before) or _is_cjk(after)):
        for delimiter in state.delimiters[known:]:
            delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True


def _join_lines(state: StateCore) -> None:
    """A line's end would show as a space, which Chinese and Japanese do not use."""
    for line in (token.children or [] for token in state.tokens):
        written = [token for token in line if token.content or token.type == "softbreak"]
        for before, token, after in zip(written, written[1:], written[2:], strict=False):
            ends = before.content[-1:] + after.content[:1]
            if token.type == "softbreak" and all(_is_cjk(letter) and not _is_hangul(letter) for letter in ends):
                token.type = "text"


def cjk_plugin(markdown: MarkdownIt) -> None:
    markdown.inline.ruler.at("emphasis", _emphasis)
    markdown.core.ruler.push("cjk_lines", _join_lines)

"""Reads one lesson file."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from markdown_it.token import Token

from talweg.lessons.images import Images
from talweg.lessons.lesson import Lesson, LessonError, Step
from talweg.lessons.markup import html, line_of, parse, plain
from talweg.lessons.readings import link_readings, refuse_unlinked
from talweg.lessons.scenes import step_scene
from talweg.lessons.settings import read_settings

MAX_LESSON_BYTES = 2**20
MAX_STEPS = 50
_NAME = re.compile(r"(?:(?P<number>[0-9]+)[-_ ]+)?(?P<id>.+)", re.DOTALL)


@dataclass
class _Section:
    opening: Token
    heading: Token
    body: list[Token] = field(default_factory=list)


def identity(file: Path) -> tuple[int | None, str]:
    """The number and the id in a name such as `02-ravines.md`."""
    name = _NAME.fullmatch(file.stem)
    assert name
    return int(name["number"]) if name["number"] else None, name["id"]


def read_lesson(file: Path) -> Lesson:
    """Raises `LessonError`. A file and its images are read each time, since their author may be editing them."""
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_LESSON_BYTES + 1)
    except OSError as error:
        raise LessonError(file, 1, f"cannot read it: {error.strerror}.") from None
    if len(content) > MAX_LESSON_BYTES:
        raise LessonError(file, 1, "it is larger than 1 MB, the limit for a lesson.")
    return _lesson(file, content)


def _lesson(file: Path, content: bytes) -> Lesson:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise LessonError(file, line, "this is not UTF-8 text. Save the file as UTF-8.") from None
    # Pasted text has no-break spaces, which end no heading mark and indent no JSON. `&nbsp;` still gives one.
    tokens = parse(text.replace("\xa0", " "), images := Images(file))
    settings = tokens.pop(0).content if tokens and tokens[0].type == "front_matter" else ""
    head, *sections = _sections(file, tokens)
    if scenes := _scene_blocks(head):
        raise LessonError(file, line_of(scenes[0]), 'a scene belongs to a step. Put "## A heading" above its question.')
    if not head.body:
        raise LessonError(file, line_of(head.opening), "write a short summary under the title.")
    closing = sections.pop() if len(sections) > 1 and _is_closing(sections[-1]) else None
    if not 1 <= len(sections) <= MAX_STEPS:
        remedy = f'give 1 to {MAX_STEPS} steps, each under "## A heading", not {len(sections)}.'
        raise LessonError(file, line_of(head.opening), remedy)
    number, name = identity(file)
    steps = tuple(_step(file, section) for section in sections)
    refuse_unlinked(file, tokens)
    language, cover = read_settings(file, settings, len(steps), images)
    return Lesson(
        file=file,
        id=name,
        number=number,
        title=plain(head.heading),
        language=language,
        cover=cover,
        heading=html([head.heading]),
        summary=html(head.body),
        closing_heading=html([closing.heading] if closing else []),
        closing=html(closing.body if closing else []),
        steps=steps,
    )


def _sections(file: Path, tokens: list[Token]) -> list[_Section]:
    """The title's, then one for each second-level heading."""
    if not tokens or tokens[0].tag != "h1":
        raise LessonError(file, line_of(tokens[0]) if tokens else 1, 'begin with the title, as in "# Momentum".')
    sections: list[_Section] = []
    remaining = iter(tokens)
    for token in remaining:
        if token.level or token.tag not in ("h1", "h2"):
            sections[-1].body.append(token)
            continue
        if sections and token.tag == "h1":
            raise LessonError(file, line_of(token), 'a lesson has one title. Begin a step with "##".')
        heading, _ = next(remaining), next(remaining)
        if not plain(heading):
            raise LessonError(file, line_of(token), "this heading is empty. Give it a few words.")
        sections.append(_Section(token, heading))
    return sections


def _scene_blocks(section: _Section) -> list[Token]:
    return [token for token in section.body if token.type == "fence" and token.info.strip().lower() == "scene"]


def _is_unclosed(block: Token) -> bool:
    """It then runs on into the next scene, or to the end of the file."""
    first, end = block.map or (0, 0)
    return "```scene" in block.content or len(block.content.encode().splitlines()) > end - first - 2


def _is_closing(section: _Section) -> bool:
    """JSON in it is more likely a step's scene that is wrongly marked."""
    has_json = any(
        token.type in ("fence", "code_block") and token.content.lstrip()[:1] == "{" for token in section.body
    )
    return not has_json and not _scene_blocks(section)


def _step(file: Path, section: _Section) -> Step:
    if not (blocks := _scene_blocks(section)):
        remedy = "this step has no scene. Put its JSON between a line ```scene and a line ```."
        remedy += " Only a closing section, at the end, has none."
        raise LessonError(file, line_of(section.opening), remedy)
    block, *more = blocks
    if more:
        raise LessonError(file, line_of(more[0]), 'a step has one scene. Begin another step with "## A heading".')
    if block.level:
        raise LessonError(file, line_of(block), "move the scene out of the list or quotation: remove its indent.")
    if _is_unclosed(block):
        raise LessonError(file, line_of(block), "this scene is never closed. End it with a line ```.")
    scene, problem = step_scene(file, line_of(block), block.content)
    at = section.body.index(block)
    question, explanation = section.body[:at], section.body[at + 1 :]
    if not question:
        raise LessonError(file, line_of(block), "ask for a prediction above the scene.")
    # An exercise may keep its answer back.
    if not explanation and not problem.scene.goal:
        raise LessonError(file, line_of(block), "say what happens, and why, below the scene.")
    link_readings(file, explanation, problem)
    return Step(html([section.heading]), html(question), html(explanation), scene)

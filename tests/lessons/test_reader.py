import base64
import dataclasses
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lesson_files import SCENE, lesson_text, write_lesson
from talweg.lessons.images import MAX_IMAGE_BYTES, Images
from talweg.lessons.lesson import LessonError
from talweg.lessons.markup import html, parse
from talweg.lessons.reader import read_lesson
from talweg.lessons.shelf import shelf

GOOD = lesson_text()
PNG = b"\x89PNG\r\n\x1a\n"
PARTS = '"steps": 30, "view": {"embed": {"parts": ["runs",\n"%s"]}},'


def rendered(text):
    return html(parse(text, Images(Path(__file__))))


def read(folder, content):
    file = folder / "20-mine.md"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_lesson(file)


def test_the_parts_of_a_file(tmp_path):
    lesson = read(tmp_path, GOOD)
    [step] = lesson.steps
    assert (lesson.number, lesson.id, lesson.title, lesson.summary) == (20, "mine", "A lesson", "<p>Its summary.</p>")
    assert step.question == '<p>Where will <span class="math inline">x_1</span> end?</p>'
    assert re.fullmatch(r'<p>At the bottom:</p>\s*<div class="math block">\s*x = 0\s*</div>', step.explanation)
    assert 'href="https://example.org/paper"' in lesson.closing
    assert step.scene["view"]["conceal"]
    assert "timeline" in step.scene["view"]["embed"]["parts"]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + GOOD,
        GOOD.replace("\n", "\r\n"),
        "\ufeff" + GOOD.replace("\n", "\r\n"),
        GOOD.replace("\n", "\r"),
        "\n\n" + GOOD.rstrip(),
        GOOD.replace("```scene", "``` Scene "),
        GOOD.replace(" ", "\xa0"),
    ],
    ids=range(7),
)
def test_how_a_file_was_saved_makes_no_difference(tmp_path, saved):
    assert dataclasses.asdict(read(tmp_path, saved)) == dataclasses.asdict(read(tmp_path, GOOD))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("# A lesson\n\n", "", 1, "begin with the title"),
        ("Its summary.", "", 1, "summary"),
        ("## A step", "", 9, "belongs to a step"),
        ("## A step", "# A step", 5, "one title"),
        ("## A step", "##", 5, "empty"),
        ("Where will $x_1$ end?", "", 9, "ask for a prediction"),
        ("At the bottom:\n\n$$\nx = 0\n$$", "", 9, "say what happens"),
        ("```scene", "```json", 5, "no scene"),
        ("At the bottom:", f"```scene\n{SCENE}\n```", 20, "one scene"),
        ("}\n```", "}", 9, "never closed"),
        ("## A step", "## Sources\n\n## A step", 5, "closing section, at the end"),
        ('"steps": 30,', '"steps": 30', 12, "not valid JSON"),
        ('"bowl"', '"bowel"', 11, "Did you mean 'bowl'"),
        ('"lr": 0.2', '"lr": "fast"', 15, r"runs\[1\].lr"),
        ('"lr": 0.2', '"rate": 0.2', 15, r"runs\[1\].rate"),
        ('"sgd", "lr": 0.1', '"sdg", "lr": 0.1', 13, "unknown optimizer"),
        ('"steps": 30,', PARTS % "timline", 12, "unknown part 'timline'. Did you mean 'timeline'"),
        ('"steps": 30,', PARTS % "option:rl", 12, "Did you mean 'option:lr'"),
        ("## Sources\n\n- [A paper](https://example.org/paper)", "## B\n\n```json\n{}\n```", 26, "no scene"),
        ("At the bottom:", "At\n{{lose}}", 21, "unknown measure 'lose'. Did you mean 'loss'"),
        ("At the bottom:", "{{Adam: loss}}", 20, "name one run"),
        ("Where will", "{{loss}}", 7, "belongs below its scene"),
        ("# A lesson", "---\nlang: Korean!\n---\n# A lesson", 2, "use a code such as ko"),
        ("# A lesson", "---\nlang: ko\nlnag: ko\n---\n# A lesson", 3, "Did you mean 'lang'"),
        ("# A lesson", "---\npicture: step 2\n---\n# A lesson", 2, "a step from 1 to 1"),
        (SCENE, "[1]", 10, "object"),
        (SCENE, "3", 10, "object"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, ending, old, new, line, words):
    assert old in GOOD
    with pytest.raises(LessonError, match=rf"^20-mine.md, line {line}: .*{words}"):
        read(tmp_path, GOOD.replace(old, new).replace("\n", ending))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lesson_text(question="Où?").encode("cp1252"), "line 7: .*Save the file as UTF-8"),
        (GOOD.encode("utf-16"), "line 1: .*Save the file as UTF-8"),
        (b"", "line 1: begin with the title"),
        (b"a" * 2**21, "larger than 1 MB"),
    ],
    ids=range(4),
)
def test_a_file_that_is_no_lesson(tmp_path, content, message):
    with pytest.raises(LessonError, match=message):
        read(tmp_path, content)


def test_a_language_a_picture_a_reading_and_a_closing_section_with_any_title(tmp_path):
    text = GOOD.replace("Sources", "참고 문헌").replace("At the bottom", "{{ Mine: b : loss }} `{{loss}}` $x^{{2}}$")
    text = text.replace('"lr": 0.2', '"lr": 0.2, "label": "Mine: b"')
    lesson = read(tmp_path, '---\nlang: "ko"\npicture: chart of step 1\n---\n' + text)
    assert (lesson.language, lesson.cover.is_chart, lesson.closing_heading) == ("ko", True, "참고 문헌")
    assert re.findall(r'class="reading"[^>]*', lesson.steps[0].explanation) == [
        'class="reading" data-run="1" data-measure="loss"'
    ]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("**모멘텀(momentum)**은", "<strong>모멘텀(momentum)</strong>은"),
        ("これは**「重要」**です", "これは<strong>「重要」</strong>です"),
        ("**注意。**Adam", "<strong>注意。</strong>Adam"),
        ("*(가)*는 ** 나 **", "<em>(가)</em>는 ** 나 **"),
        ("**a(b)**c", "**a(b)**c"),
        ("梯度\n**下降**", "梯度<strong>下降</strong>"),
        ("경사\n하강", "경사\n하강"),
        ("[notes](notes.pdf)", "notes"),
    ],
)
def test_emphasis_and_line_ends_beside_cjk_letters(text, shown):
    assert rendered(text) == f"<p>{shown}</p>"


def test_an_image_is_carried_in_the_text_and_read_afresh(tmp_path):
    (tmp_path / "my figures").mkdir()
    for content in (PNG, PNG + b"edited"):
        (tmp_path / "my figures/공.png").write_bytes(content)
        lesson = read(tmp_path, lesson_text(question='![A "ball"](<my figures/공.png>)'))
        assert f'<img src="data:image/png;base64,{base64.b64encode(content).decode()}" alt=' in lesson.steps[0].question


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["../outside.png"], "outside the lesson's folder"),
        (["%2e%2e/outside.png"], "outside the lesson's folder"),
        (["{around}/outside.png"], "outside the lesson's folder"),
        (["link.png"], "outside the lesson's folder"),
        (["gone.png"], "is not there"),
        (["."], "is not there"),
        (["a" * 5000], "cannot be read|is not there"),
        (["20-mine.md"], "is not PNG"),
        (["large.png"], "larger than 2 MB"),
        (["fits.png"] * 5, "past 8 MB"),
    ],
    ids=range(10),
)
def test_an_image_must_be_one_and_lie_in_the_folder_within_the_limits(tmp_path, names, words):
    (folder := tmp_path / "lessons").mkdir()
    (tmp_path / "outside.png").write_bytes(PNG)
    (folder / "link.png").symlink_to(tmp_path / "outside.png")
    (folder / "fits.png").write_bytes(PNG.ljust(MAX_IMAGE_BYTES))
    (folder / "large.png").write_bytes(PNG.ljust(MAX_IMAGE_BYTES + 1))
    question = "Look:\n" + " ".join(f"![a]({name.format(around=tmp_path)})" for name in names)
    with pytest.raises(LessonError, match=f"line 8: the image .*({words})"):
        read(folder, lesson_text(question=question))


def test_prices_are_not_mathematics():
    assert rendered("It costs $5 or $6.") == "<p>It costs $5 or $6.</p>"


class Harmless(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag in {"p", "a", "em", "strong", "span", "div", "code", "pre", "br", "hr", "blockquote", "ul", "li"}
        assert {name for name, _ in attributes} <= {"href", "title", "target", "rel", "class"}
        assert dict(attributes).get("href", "http").lower().startswith("http")


PIECES = [
    *("<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "[a](javascript:alert(1))", "<javascript:a>"),
    *("![<b>](https://example.org/a.png)", "[a](data:text/html,a)", "[a](//example.org)", "[a](https://example.org"),
    *("$", "$$", "`", "```", "\n", "\n\n", '"', ")", " ", "*", "(label)", "&lt;"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_text_never_becomes_script_or_a_request(text):
    Harmless().feed(rendered(text))


def test_a_broken_file_leaves_the_others_and_edits_show_at_once(tmp_path):
    write_lesson(tmp_path, "10-last.md")
    write_lesson(tmp_path, "9-first.md")
    write_lesson(tmp_path, "11-last.md")
    for name in ("README.md", ".#9-first.md", "notes.txt", "3-broken.md"):
        (tmp_path / name).write_text("Notes")
    lessons, problems = shelf(tmp_path)
    assert [lesson.id for lesson in lessons] == ["first", "last"]
    assert [problem.split(",")[0] for problem in problems] == ["3-broken.md", "11-last.md"]
    write_lesson(tmp_path, "3-broken.md", title="Mended")
    assert shelf(tmp_path)[0][0].title == "Mended"


def test_every_built_in_lesson_is_whole():
    lessons, problems = shelf()
    assert problems == []
    assert len({lesson.number for lesson in lessons}) == len(lessons) > 0
    assert [lesson.id for lesson in lessons if not (4 <= len(lesson.steps) <= 7 and lesson.closing)] == []

import json
import re
import sys
from pathlib import Path

import pytest

from lesson_files import write_lesson
from live_server import LiveServer, request
from talweg.cli import main
from talweg.lessons import shelf


@pytest.fixture
def talweg(monkeypatch, capsys, tmp_path):
    """Runs the command in this process, in an empty folder. Gives its status, output and errors."""
    monkeypatch.setattr(shelf, "_folders", list(shelf._folders))
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["talweg", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capsys.readouterr()

    return run


def test_listing_adds_replaces_and_names_what_is_broken(talweg, tmp_path):
    write_lesson(tmp_path, "99-mine.md", title="[bold]Mine")
    write_lesson(tmp_path, "01-follow-the-slope.md", title="My own slope")
    write_lesson(tmp_path, "98-broken.md", scene="{")
    status, out, errors = talweg("lessons", "--format", "json", "--lessons", tmp_path)
    titles = [(lesson["id"], lesson["title"]) for lesson in json.loads(out)]
    assert (status, titles[0], titles[-1]) == (0, ("follow-the-slope", "My own slope"), ("mine", "[bold]Mine"))
    assert "98-broken.md, line 10" in errors
    assert re.search(r"99 +mine +\[bold\]Mine +1", talweg("lessons")[1])


def test_the_example_in_the_manual_is_a_lesson(talweg, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/teach/lessons.md").read_text(encoding="utf-8")
    (tmp_path / "20-overshoot.md").write_text(re.search(r"````markdown\n(.*?)````", manual, re.DOTALL)[1])
    assert '"overshoot"' in talweg("lessons", "--format", "json", "--lessons", tmp_path)[1]


def test_a_site_shares_one_script_and_can_be_written_again(talweg, tmp_path):
    write_lesson(tmp_path, "1-a.md")
    write_lesson(tmp_path, "2-index.md")
    assert [talweg("export", ".", "-o", "site")[0] for _ in range(2)] == [0, 0]
    [script], pages = (sorted((tmp_path / "site").glob(pattern)) for pattern in ("*.js", "*.html"))
    assert [page.name for page in pages] == ["index.html", "lesson-a.html", "lesson-index.html"]
    assert all(script.name in page.read_text() and page.stat().st_size < script.stat().st_size / 5 for page in pages)


def test_all_takes_every_folder(talweg, tmp_path):
    shelf._folders.clear()
    write_lesson(tmp_path)
    assert talweg("export", "all", "--lessons", ".", "-o", "site")[0] == 0
    assert (tmp_path / "site/lesson-mine.html").exists()


def test_a_site_does_not_replace_someone_elses_page(talweg, tmp_path):
    (tmp_path / "index.html").write_text("My course")
    status, _, errors = talweg("export", "follow-the-slope", "-o", ".")
    assert (status, (tmp_path / "index.html").read_text()) == (2, "My course")
    assert "not from an earlier export" in errors


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("folow-the-slope -o a.html", "Did you mean 'follow-the-slope'"),
        ("follow-the-slope -o a.png", "save lessons as .html"),
        ("follow-the-slope -o a.html --theme dark", "theme: this is for a scene"),
        ("missing.md -o a.html", "missing.md, line 1: cannot read"),
        (". -o a.html", "there are none"),
    ],
)
def test_a_bad_export_says_why(talweg, tmp_path, arguments, words):
    status, _, errors = talweg("export", *arguments.split())
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert words in errors


def test_a_folder_reaches_the_workers(tmp_path):
    write_lesson(tmp_path)
    with LiveServer("--lessons", tmp_path, "--workers", 2) as server, server.socket() as socket:
        assert "mine" in [lesson["id"] for lesson in request(socket, "lessons")[0]["lessons"]]

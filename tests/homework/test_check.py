"""`talweg check`, on what a class hands in."""

import csv
import io
import json
import subprocess
import sys
import zipfile
from urllib.parse import quote

import openpyxl
import pytest
from openpyxl.worksheet.hyperlink import Hyperlink

import talweg
from support import CASES
from talweg.api.grading import grade_book

RUN = {"optimizer": "sgd", "lr": 0.01}
GOAL = {"loss": 1e-3, "within": 7}
EXERCISE = {"surface": "bowl", "start": [-4, 3], "steps": 30, "runs": [RUN], "goal": GOAL}
SOLVED = {**RUN, "lr": 0.5}


def link(exercise=EXERCISE, **changes):
    return talweg.link(exercise | changes)


def outcome(exercise, **changes):
    [grade] = talweg.check(exercise, link(exercise, **changes))
    return grade.passed, grade.note.removeprefix("Changed what is locked: ")


def test_a_link_is_run_again():
    failed, passed = talweg.check(EXERCISE, link(), link(runs=["momentum", {**SOLVED, "label": "Mine"}]))
    assert (failed.passed, failed.step, failed.reached) == (False, None, pytest.approx(12.5 * 0.99**14))
    assert (passed.passed, passed.step, passed.run, passed.note) == (True, 7, "Mine", "")


@pytest.mark.parametrize(
    ("changes", "note"),
    [
        ({"start": [0, 0]}, "start."),
        ({"runs": [{**RUN, "start": [0, 0]}]}, "start."),
        ({"runs": [SOLVED], "steps": 31, "seed": 1}, "steps, seed."),
        ({"surface": "booth"}, "the problem."),
        ({"surface": {"formula": "0 x y"}}, "the problem."),
        ({"surface": None, "network": "moons", "start": [0, 0]}, "the problem."),
        ({"start": [0, 0], "goal": {**GOAL, "free": ["start"]}}, "start."),
        ({"goal": {"loss": 100}}, "The link's goal was changed, so the exercise's own was used."),
        ({"runs": [RUN, {"path": [[-4, 3], [0, 0]]}]}, "A recorded run does not count."),
        ({"runs": []}, "There is no run."),
    ],
)
def test_cheating_is_noticed(changes, note):
    assert outcome(EXERCISE, **changes) == (False, note)


def test_what_is_free_and_what_is_locked():
    valley = {**EXERCISE, "surface": "valley", "runs": [{"optimizer": "momentum", "momentum": 0.5}]}
    rate_only, but_momentum = ({**valley, "goal": GOAL | own} for own in ({"free": ["lr"]}, {"locked": ["momentum"]}))
    for exercise in (rate_only, but_momentum):
        assert outcome(exercise, runs=[{**valley["runs"][0], "lr": 0.02, "hidden": True}]) == (False, "")
        assert outcome(exercise, runs=["momentum"]) == (False, "momentum.")
        assert outcome(exercise, runs=[SOLVED]) == (False, "optimizer.")
        assert outcome(exercise, surface={"name": "valley", "params": {"kappa": 1}})[1].startswith(
            "surface.params.kappa"
        )
    assert outcome({**EXERCISE, "goal": {**GOAL, "free": ["start"]}}, start=[0, 0]) == (True, "")
    # A run of its own would shed the handicap.
    assert outcome({**EXERCISE, "runs": [{**RUN, "noise": 5}]}, runs=[SOLVED]) == (False, "noise.")


def test_a_network_keeps_its_data_and_its_model():
    network = {"table": CASES / "tables/clean.csv", "hidden": []}
    exercise = {"network": network, "steps": 5, "runs": ["adam"], "goal": {"loss": 1e9}}
    assert outcome(exercise) == (True, "")
    assert outcome(exercise, network=network | {"test_share": 0.5}) == (False, "network.test_share.")
    assert outcome(exercise, runs=[{"optimizer": "adam", "data_size": 2}]) == (False, "data_size.")
    assert not outcome(exercise, network=network | {"table": CASES / "tables/iris.csv"})[0]


GOOD, POOR = link(runs=[SOLVED]), link()


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("links.txt", f"김민수: {GOOD}\n\nBo <{POOR}>.\nCy\n", "utf-8"),
        ("sheet.csv", f"Homework 3;\r\n\r\nStudent;Link\r\n김민수;{GOOD}\r\nBo;{POOR}\r\nCy;\r\n", "utf-8-sig"),
        ("tabs.txt", f"김민수\t{GOOD}\rBo\t{POOR}\rCy\t\r", "utf-8"),
        (
            "form.csv",
            f'Name,Your link\n김민수,"Here:\n{GOOD}"\nBo,https://mail.test/?u={quote(POOR)}&x=1\nCy,?',
            "utf-8",
        ),
        ("quote.csv", f'김민수,{GOOD}\n"Bo,{POOR}\nCy,\n', "utf-8"),
    ],
)
def test_a_list_as_it_was_collected(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    grades = talweg.check(EXERCISE, tmp_path / name)
    assert [(*grade.who.values(), grade.passed, bool(grade.note)) for grade in grades] == [
        ("김민수", True, False),
        ("Bo", False, False),
        ("Cy", False, True),
    ]


def test_a_list_in_another_encoding_is_refused(tmp_path):
    (tmp_path / "unicode.txt").write_text(f"Bo\t{GOOD}", encoding="utf-16")
    with pytest.raises(ValueError, match="Save it as CSV UTF-8"):
        talweg.check(EXERCISE, tmp_path / "unicode.txt")


def test_a_link_behind_a_cells_words(tmp_path):
    sheet = (book := openpyxl.Workbook()).active
    for row in ([], [None, "Email", "Link"], [None, "ann@uni.test", "mine"], [None, "bo@uni.test", "here"]):
        sheet.append(row)
    sheet["B3"].hyperlink, sheet["C3"].hyperlink = "mailto:ann@uni.test", GOOD
    # As Excel writes it.
    sheet["C4"].hyperlink = Hyperlink("C4", target=POOR.split("#")[0], location=POOR.split("#")[1])
    book.save(tmp_path / "links.xlsx")
    grades = [(one.who, one.passed, one.note) for one in talweg.check(EXERCISE, tmp_path / "links.xlsx")]
    assert grades == [({"Email": "ann@uni.test"}, True, ""), ({"Email": "bo@uni.test"}, False, "")]


def word_document(body):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"<w:p>{body}</w:p><w:p><w:t>Thanks</w:t></w:p>")
    return content.getvalue()


def test_a_file_for_each_student(tmp_path):
    files = {
        "ann/online text.html": f'<a href="{POOR}">old</a> <a href="{GOOD}">new</a>',
        "bo.json": json.dumps(EXERCISE),
        "cy.pdf": "%PDF\0",
        "di.docx": word_document(f"<w:t>{GOOD[:60]}</w:t><w:t>{GOOD[60:]}</w:t>"),
        "ed.docx": word_document(f'<w:hyperlink w:anchor="{GOOD.split("#")[1]}"><w:t>mine</w:t></w:hyperlink>'),
        ".DS_Store": "",
    }
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
        archive.extractall(tmp_path / "all")
    for source in ("all", "all.zip"):
        grades = [(one.who["student"], one.passed, one.note) for one in talweg.check(EXERCISE, tmp_path / source)]
        unread = "No link can be read from this .pdf file. Open it, and check its link."
        assert grades[:3] == [("ann/online text", True, ""), ("bo", False, ""), ("cy", False, unread)]
        assert grades[3:] == [("di", True, ""), ("ed", True, "")]


def test_the_grade_book_holds_no_formula(tmp_path):
    answer = link(runs=[{**SOLVED, "label": "=1+1"}])
    (tmp_path / "form.csv").write_text(f'=name,passed,link\n@SUM(A1),"x;=2\n=3",{answer}\n')
    assert list(csv.reader(io.StringIO(grade_book(talweg.check(EXERCISE, tmp_path / "form.csv"))))) == [
        ["'=name", "passed (given)", "passed", "step", "reached", "run", "note"],
        ["'@SUM(A1)", "x;'=2 =3", "true", "7", "0.000762939", "'=1+1", ""],
    ]


def test_the_command_gives_every_bad_link_a_row(tmp_path):
    (tmp_path / "exercise.json").write_text(json.dumps(EXERCISE))
    links = [GOOD[:-40], "http://127.0.0.1:8765/#lesson=adam&step=5", "lnks.txt", "-"]
    command = [sys.executable, "-m", "talweg", "check", "exercise.json", *links]
    done = subprocess.run(command, input=f"Ann {GOOD}", cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)
    rows = list(csv.DictReader(io.StringIO(done.stdout.removeprefix("\ufeff"))))
    assert [row["passed"] for row in rows] == ["false", "false", "false", "true"]
    for row, words in zip(rows, ("cut short", "Hand in", "No such file"), strict=False):
        assert words in row["note"]
    assert done.stderr.endswith("1 of 4 passed.\n")


def test_the_manuals_exercise_fails_as_given_and_can_be_solved():
    manual = (CASES.parents[1] / "docs/teach/exercises.md").read_text(encoding="utf-8")
    exercise = json.loads(manual.split("```")[1].removeprefix("json"))
    assert outcome(exercise) == (False, "")
    assert outcome(exercise, runs=[{"optimizer": "momentum", "lr": 0.05, "momentum": 0.6}]) == (True, "")


def test_an_exercise_needs_a_goal():
    with pytest.raises(ValueError, match="goal: the exercise has none"):
        talweg.check({"surface": "bowl"}, GOOD)
    with pytest.raises(ValueError, match="The steps with a goal are: 6"):
        talweg.check("ravines:1", GOOD)

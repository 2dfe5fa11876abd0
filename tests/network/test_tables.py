"""Tables as people have them: what is read, what is used, and what is said."""

import base64
import io
import json

import numpy as np
import openpyxl
import pytest

import talweg
from live_server import request
from support import CASES, command
from talweg.core.limits import MAX_CELLS, MAX_ROWS, MAX_TABLE_BYTES
from talweg.problems.network.describe import notices_of
from talweg.problems.network.plan import data_of
from talweg.problems.network.reader import read_bytes, read_file, read_table
from talweg.problems.network.resolving import rows_of

TABLES = CASES / "tables"
HEADER, *LINES = (TABLES / "clean.csv").read_text().splitlines()
CELLS = [line.split(",") for line in LINES]
NUMBERS = np.array([row[1:3] for row in CELLS], float)
INPUTS = ("site = north", "site = south", "site = west", "length", "mass")


def network(table, **keys):
    table = read_table("\n".join(table)) if isinstance(table, list) else table
    return talweg.load({"network": {"table": table, **keys}}).network


def with_column(title, cells, last=False):
    pairs = zip([title, *cells], [HEADER, *LINES], strict=True)
    return [f"{line},{cell}" if last else f"{cell},{line}" for cell, line in pairs]


def assert_clean(spec):
    rows = rows_of(spec)
    assert (rows.names, rows.target_name, rows.classes) == (INPUTS, "kind", ("emu", "kiwi"))
    np.testing.assert_array_equal(rows.inputs[:, 3:], NUMBERS)
    assert rows.target.tolist() == [0] * 15 + [1] * 15
    assert spec.size == 30


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets:
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


SHEET = [HEADER.split(","), *([site, float(length), float(mass), kind] for site, length, mass, kind in CELLS)]


@pytest.mark.parametrize(
    ("name", "notices"),
    [
        ("clean.csv", []),
        ("counter-first.csv", ["'Id' left out: it only numbers the rows."]),
        ("sparse-column.csv", ["'age' left out: it is mostly empty."]),
        (
            "remarks-last.csv",
            [
                "The target is 'kind', the last column of data.",
                "'Remarks' left out: it is mostly empty.",
            ],
        ),
    ],
)
def test_a_column_that_is_not_data_is_left_out_and_python_says_so(name, notices, caplog):
    spec = network(TABLES / name)
    assert_clean(spec)
    assert notices_of(spec) == [text.removeprefix("Note: ") for text in caplog.messages] == notices


def test_an_error_in_the_first_row_is_one_gap():
    spec = network(TABLES / "error-in-first-row.csv")
    rows = rows_of(spec)
    assert (rows.names, len(rows.inputs), np.argwhere(np.isnan(rows.inputs)).tolist()) == (INPUTS, 30, [[0, 3]])
    assert notices_of(spec) == ["1 missing or unreadable value in 'length' filled with the training rows' mean."]


@pytest.mark.parametrize("bad", ["#DIV/0!", "#WERT!", "inf", "-Infinity", "NA", "", "<0.1", "see log", "1e999"])
@pytest.mark.parametrize("header", [[HEADER], []])
@pytest.mark.parametrize("first", ["south,{0},871.0,emu", "south,{0},{0},emu"])
def test_no_bad_cell_makes_a_row_the_header(bad, header, first):
    table = read_table("\n".join([*header, first.format(bad), *LINES[1:]]))
    assert table.columns[1].name == ("length" if header else "column 2")
    assert table.columns[1].values == [None, *NUMBERS[1:, 0]]


def test_units_below_the_header_and_years_in_it():
    assert_clean(network([HEADER, "place,cm,g,bird", *LINES, "Total,1,2,", "Mean,3,4,"]))
    assert rows_of(network(["site,2019,2020,kind", *LINES])).names[3:] == ("2019", "2020")


def test_spaces_set_columns_apart():
    table = read_file(TABLES / "spaces.data")
    assert [column.name for column in table.columns] == ["column 1", "column 2", "column 3"]
    assert [column.values for column in table.columns] == [*NUMBERS.T.tolist(), [0] * 15 + [1] * 15]


@pytest.mark.parametrize(
    "write",
    [
        lambda line: line.replace(",", "   ") + " ",
        lambda line: line.replace(",", " ").replace(".", ","),
        lambda line: line.replace(",", "\t", 1).replace(",", " ", 1).replace(",", "\t"),
        lambda line: "# " * (line == HEADER) + line.replace(",", " "),
        lambda line: line.replace(",", ", "),
    ],
)
def test_spaced_files_read_as_clean_ones(write):
    assert_clean(network([write(line) for line in (HEADER, *LINES)]))


def test_a_short_row_between_spaces_is_not_shifted_into_other_columns():
    table = read_table("a b c\n1.5 2 3\n4 5\n6 7 8\n")
    assert (table.columns[0].values, table.rows_left_out) == ([1.5, 6], 1)


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("Unnamed: 0", range(30)),
        ("bird", range(1001, 1031)),
        ("X", np.random.RandomState(0).permutation(30)),
        ("PassengerId", range(7, 3000, 100)),
        ("Sample code number", [5, *range(5, 2900, 100)]),
        ("name", [f"Bird {row % 28}" for row in range(30)]),
        ("Comments", ["ok", "checked"] * 15),
    ],
)
def test_what_only_names_a_row_is_no_input(title, cells):
    spec = network(with_column(title, cells))
    assert_clean(spec)
    assert list(rows_of(spec).ignored) == [title]


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("Id", range(30)),
        ("who", [f"Bird {row}" for row in range(30)]),
        ("who", [f"Bird {row % 28}" for row in range(30)]),
        ("extra", ["wet", "", "", "torn", ""] * 6),
        ("Field notes", ["ok", "checked"] * 15),
    ],
)
def test_a_last_column_of_names_or_remarks_is_not_the_target(title, cells):
    assert_clean(network(with_column(title, cells, last=True)))


@pytest.mark.parametrize(
    ("title", "cells"), [("year", range(1990, 2020)), ("acid", range(7, 3000, 100)), ("store_id", [1, 2, 3] * 10)]
)
def test_a_measurement_that_resembles_a_counter_is_kept(title, cells):
    assert rows_of(network(with_column(title, cells))).names == (title, *INPUTS)


def test_a_counter_is_the_input_of_a_curve_and_classes_may_be_called_name():
    assert rows_of(network(["x,y", *(f"{x},{x**0.5}" for x in range(20))])).names == ("x",)
    assert rows_of(network([HEADER.replace("kind", "Name"), *LINES])).target_name == "Name"


def test_the_user_can_choose_what_is_ignored():
    file = TABLES / "counter-first.csv"
    assert rows_of(network(file, ignored=[])).names == ("Id", *INPUTS)
    chosen = network(file, ignored=["Id", "site"])
    assert (rows_of(chosen).names, notices_of(chosen)) == (("length", "mass"), [])
    with pytest.raises(ValueError, match=r"network\.ignored: unknown column 'mas'. Did you mean 'mass'"):
        network(file, ignored=["mas"])
    with pytest.raises(ValueError, match=r"network\.ignored: no column is left"):
        network(file, ignored=["Id", "site", "length", "mass"])


def test_text_in_a_scene_never_opens_a_file():
    with pytest.raises(ValueError, match=r"pathlib\.Path"):
        network(str(TABLES / "clean.csv"))


def gappy(**keys):
    """Two rows in three lack a number or a label."""
    lines = [
        ",".join("" if place == row % 3 < 2 else cell for place, cell in enumerate(CELLS[row])) for row in range(30)
    ]
    return talweg.load({"network": {"table": read_table("\n".join([HEADER, *lines])), **keys}})


def test_rows_with_gaps_are_kept():
    scene = gappy()
    assert data_of(scene).size == 30
    assert np.isfinite(data_of(scene).inputs).all()
    assert notices_of(scene.network)[0].startswith("20 missing or unreadable values in 'site', 'length' filled")


def test_a_scene_saved_with_only_its_complete_rows_keeps_them_in_their_order():
    complete = talweg.load({"network": {"table": read_table("\n".join([HEADER, *LINES[2::3]]))}})
    np.testing.assert_array_equal(data_of(gappy(size=10)).raw_inputs[:, -2:], data_of(complete).raw_inputs[:, -2:])
    assert notices_of(gappy(size=10).network) == ["Of the table's 30 rows, 10 that have no gap are used."]


def test_a_scene_saved_with_a_counter_among_its_two_inputs_still_opens():
    saved = json.loads((CASES / "saved/v1/table.json").read_bytes())
    saved["network"]["table"]["columns"][0]["values"] = list(range(24))
    assert rows_of(talweg.load(saved).network).names == ("girth",)
    saved["network"]["polar"] = True
    assert rows_of(talweg.load(talweg.load(saved)).network).names == ("height", "girth")


def test_a_scene_saved_when_gaps_hid_some_classes_still_opens():
    saved = json.loads((CASES / "saved/v1/table.json").read_bytes())
    height, _, tree = saved["network"]["table"]["columns"]
    height["values"][12:] = [None] * 12
    tree.update(values=[0, 1] * 6 + list(range(2, 14)), labels=[])
    saved["network"]["size"] = 12
    assert len(rows_of(talweg.load(talweg.load(saved)).network).classes) == 14


def test_full_width_forms_and_full_stops_make_no_new_labels():
    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in LINES[0]).replace("\uff0c", ",")
    assert_clean(network([HEADER, wide, LINES[1] + ".", *LINES[2:]]))


def test_the_target_never_moves_in_silence():
    spec = network(with_column("verdict", [""] * 30, last=True))
    assert notices_of(spec)[0] == "The target is 'kind', the last column of data."
    with pytest.raises(ValueError, match="'kind' is empty, or is text with over 40 values"):
        network(["a,b,kind", *(f"{row % 3},{row % 5},kind {row % 50}" for row in range(200))])


def test_a_long_table_is_sampled_from_end_to_end():
    lines = ["n,x,kind", *(f"{row},{row % 7},{'ab'[row >= 20_000]}" for row in range(25_000))]
    spec = network(lines)
    assert (spec.size, rows_of(spec).names) == (MAX_ROWS, ("x",))
    assert rows_of(spec).target.mean() == pytest.approx(0.2, abs=0.01)
    assert "20,000 of its 25,000 rows were sampled" in notices_of(spec)[0]


def test_a_table_too_large_for_a_scene_is_sampled_to_fit():
    table = read_table((",".join([repr(1 / 3)] * 200) + "\n") * 900)
    assert 0.9 * MAX_TABLE_BYTES < len(table.model_dump_json()) <= MAX_TABLE_BYTES
    assert table.sampled_from == 900


def test_many_rows_of_many_labels_are_cut_to_the_limit():
    labelled = {"values": [row % 40 for row in range(MAX_ROWS)], "labels": list(map(str, range(40)))}
    assert network({"columns": [{"name": name, **labelled} for name in "abcd"]}).size == MAX_CELLS // 120


def test_a_workbook_reads_as_its_csv():
    content = workbook(("About", [["Birds"], ["Weighed in", "May"]]), ("Birds", [["Survey"], [], *SHEET]))
    spec = network(read_bytes(content, "birds.XLSX"))
    assert_clean(spec)
    assert notices_of(spec) == ["The workbook has several sheets; 'Birds' was read."]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HEADER.encode(), "cannot be read"),
        (workbook(("Birds", SHEET))[:-99], "cannot be read"),
        (workbook(), "is empty"),
        (workbook(("Birds", [*SHEET, *[[]] * 300, {"XFD": 1}])), "spans over"),
    ],
    ids=["text", "cut short", "empty", "a stray cell"],
)
def test_a_bad_workbook_names_the_cause(content, cause):
    with pytest.raises(ValueError, match=cause):
        read_bytes(content, "birds.xlsx")


def test_the_command_and_the_socket_read_a_workbook_and_give_its_notices(server, tmp_path):
    content = workbook(("Birds", [[number or "Id", *row] for number, row in enumerate(SHEET)]))
    (file := tmp_path / "birds.xlsx").write_bytes(content)
    notice = "'Id' left out: it only numbers the rows."
    done = command("run", '{"network": {"hidden": []}, "steps": 2, "runs": ["sgd"]}', "--data", file)
    assert notice in str(done.stderr)
    with server.socket() as socket:
        table = request(socket, "read_table", content=base64.b64encode(content).decode(), name=file.name)[0]["table"]
        described = request(socket, "describe", {"network": {"table": table}})[0]["network"]
    assert_clean(network(table))
    assert (described["notices"], described["ignored"]) == ([notice], ["Id"])

import pytest

from talweg.problems.network.reader import read_table
from talweg.problems.network.table import table_rows

CLEAN = "length,width,kind\n1.5,2,oak\n0.25,3,elm\n4.125,1,oak\n2,7.5,elm\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Leaves, measured\n\n" + CLEAN.replace("\n", "\n,,\n"),
        "Leaves;;\n" + CLEAN.replace(",", ";"),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(text):
    rows = table_rows(read_table(text), None, "auto")
    assert rows.inputs.tolist() == [[1.5, 2], [0.25, 3], [4.125, 1], [2, 7.5]]
    assert (rows.names, rows.classes, rows.target.tolist()) == (("length", "width"), ("elm", "oak"), [1, 0, 1, 0])


def test_rows_left_out_are_counted():
    assert table_rows(read_table(CLEAN + "1,2,\n1,2,elm,9\n"), None, "auto").rows_left_out == 2


def test_an_ambiguous_number_is_named():
    with pytest.raises(ValueError, match="'1,234' in column 'a' could be"):
        read_table("a;b\n1,234;1\n7;2\n")


def test_three_decimals_after_every_comma_read_as_in_a_clean_file():
    assert read_table("a;b\n166,526;1\n31,250;2\n").columns[0].values == [166.526, 31.25]

import sys

import pytest

from cart_cli.data.convert import encode_cell
from cart_cli.errors import DataError


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        *(("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1 234", 1234), ("1\u202f234,5", 1234.5)),
        *(("1'234.5", 1234.5), ("1,234,567", 1234567), ("1.234.567", 1234567), ("0,125", 0.125)),
        *(("12,34,567", 1234567), ("$12", 12), ("-$12", -12), ("$-12", -12), ("12,5 €", 12.5)),
        *(("$1,234", 1234), ("($1,200.50)", -1200.5), ("R$ 3,5", 3.5), ("12%", 12), ("12 %", 12)),
        *(("(5)", -5), ("−5", -5), ("5-", -5), ("+5", 5), ("1E3", 1000), ("1,5e-3", 0.0015)),
        *((".5", 0.5), ("５．５", 5.5), ("-Inf", -sys.float_info.max)),
        ("0.1000000000000000055511151231257827", 0.1),
    ],
)
def test_a_number_as_people_write_it(column, cell, number):
    assert column([cell, "7"]) == [number, 7]


@pytest.mark.parametrize("cell", ["10²", "1 2", "1,2,3", "0x10", "1_000", "1-2", "--5", "(5", "$"])
def test_what_is_not_a_number_is_never_read_as_one(column, cell):
    with pytest.raises(DataError, match="line 102, column 'x'"):
        column([*range(100), cell])


@pytest.mark.parametrize("token", ["", "NA", "N/A", "NaN", "null", "?", "-", ".", "#N/A", " NA "])
def test_missing_numbers(column, token):
    assert column(["1.5", token]) == [1.5, None]
    assert column(["$1.5", token]) == [1.5, None]


def test_na_tokens_are_remembered_by_the_model(read, contents, stream):
    table = read("x,y\n-999,a\n-999.0,b\nn.d.,a\n4,b\n", na=("-999", "n.d."))
    assert contents(table)["x"] == [None, None, None, 4]
    assert stream("x\n-999\n5\n", table.features) == {"x": [None, 5]}


@pytest.mark.parametrize(("cell", "delimiter"), [("1,234", ","), ("1,234", ";"), ("1.234", ";")])
def test_a_number_that_reads_two_ways_needs_the_option(column, cell, delimiter):
    with pytest.raises(DataError, match=r"line 3, column 'x'.*decimal"):
        column(["12", cell], delimiter)
    assert column([cell], delimiter, decimal=cell[1]) == [1.234]
    assert column([cell], delimiter, decimal="," if cell[1] == "." else ".") == [1234]


def test_the_column_or_its_neighbours_settle_the_mark(column, read, contents):
    assert column(["1.234", "2,5"], ";") == [1234, 2.5]
    assert column(["1,234", "2.5"], ";") == [1234, 2.5]
    assert contents(read("x;z;y\n1.234;2,5;a\n"))["x"] == [1234]
    assert contents(read('x,z,y\n"1,234",2.5,a\n'))["x"] == [1234]


def test_a_point_between_tabs_is_taken_as_decimal_with_a_notice(column, notices):
    assert column(["1.234"], "\t") == [1.234]
    assert "--decimal" in notices()


@pytest.mark.parametrize("size", [64, 1 << 20])
@pytest.mark.parametrize("cell", ["12O", '"1,5"', "True"])
def test_a_late_bad_cell_is_located(read, stream, chunk_size, cell, size):
    good = "x,y\n" + "".join(f"{row}.5,a\n" for row in range(300))
    columns = read(good).features
    chunk_size(size)
    message = f"line 302, column 'x': '{cell.strip(chr(34))}'"
    with pytest.raises(DataError, match=message):
        read(f"{good}{cell},b\n")
    with pytest.raises(DataError, match=message):
        stream(f"{good}{cell},b\n", columns)


def test_a_letter_typed_for_a_digit_is_an_error_even_in_a_short_column(column):
    with pytest.raises(DataError, match="'12O' is not a number"):
        column(["110", "12O", "130"])


def test_a_word_among_few_numbers_makes_categories(column, notices):
    cells = ["9", "10", "11", "12"] * 30 + ["other"]
    assert column(cells) == cells
    assert "'x' is read as categories" in notices()


def test_many_cells_that_are_not_numbers_make_categories(column, notices):
    cells = ["5", "6", "7", "8", "9"] * 4 + ["5 or 6", "many"]
    assert column(cells) == cells
    assert "2 of its 22 cells are not numbers" in notices()


@pytest.mark.parametrize("size", [32, 1 << 20])
@pytest.mark.parametrize(
    "cells", [["90210"] * 25 + ["01234"], ["1234567890123456789", "1234567890123456788"]]
)
def test_codes_stay_text(column, chunk_size, cells, size):
    chunk_size(size)
    assert column(cells) == cells


def test_one_padded_number_does_not_make_codes(column):
    assert column([*range(50), "07"]) == [*range(50), 7]


def test_a_file_to_predict_on_may_have_another_style(read, stream):
    columns = read("x,y\n1.5,a\n").features
    assert stream("z;x\na;1.234\n" + "b;2,5\n" * 3, columns) == {"x": [1234, 2.5, 2.5, 2.5]}


def test_the_model_settles_what_a_file_to_predict_on_does_not(read, stream, notices):
    columns = read("x;y\n1.234,5;a\n").features
    assert stream("x\n1.234\n", columns) == {"x": [1234]}
    assert "as in the training data" in notices()
    assert stream("x\n1.234\n", columns, decimal=".") == {"x": [1.234]}
    assert stream("x,z\n1.234,a\n", columns) == {"x": [1234]}


def test_percent_signs_that_come_and_go_get_a_notice(read, stream, notices):
    columns = read("x,y\n12%,a\n").features
    stream("x\n50%\n", columns)
    assert not notices()
    stream("x\n50\n", columns)
    assert "percent signs in training, but not here" in notices()


def test_one_typed_cell_reads_like_a_files(read):
    number, level = read("x,z,y\n1,red,a\n2,blue,b\n").features
    assert (encode_cell(" $1,234.5", number), encode_cell("RED", level)) == (1234.5, 1)
    with pytest.raises(DataError, match="'red' is not a number"):
        encode_cell("red", number)


def test_a_unit_may_end_in_a_digit(column):
    assert column(["52 m2", "110 m2", "73.5 m2"]) == [52, 110, 73.5]

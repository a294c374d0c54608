import pytest

from cart_cli.data.schema import Kind
from cart_cli.errors import DataError


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31", "2024/1/31", "2024.01.31", "31/01/2024", "1/31/2024", "31.01.2024"),
        *("31/01/24", "31 Jan 2024", "31-JAN-24", "January 31, 2024", "31st January 2024"),
        *("Wednesday, January 31, 2024", "Wed 31 Jan 2024", "2024年1月31日", "31. 1. 2024"),
    ],
)
def test_a_date_as_people_write_it(column, cell):
    assert column([cell, "NA"]) == ["2024-01-31", None]


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31 13:05", "2024-01-31T13:05:00Z", "2024-01-31T18:35:00+05:30"),
        *("2024-01-31 08:05:00 -0500", "2024-01-31 13:05:00.000000000", "1/31/2024 1:05 PM"),
        *("31.01.2024, 13:05:00", "2024-01-31 13:05:00 UTC", "Wed, 31 Jan 2024 13:05:00 GMT"),
    ],
)
def test_a_moment_is_read_in_utc(column, cell):
    assert column([cell]) == ["2024-01-31 13:05:00"]
    assert column([cell, "2 Feb 2024"]) == ["2024-01-31 13:05:00", "2024-02-02"]


def test_months_and_distant_years(column):
    assert column(["2024-03", "Sept 2024", "1066-10-14", "9999-12-31"]) == [
        *("2024-03-01", "2024-09-01", "1066-10-14", "9999-12-31")
    ]


def test_times_of_day(column):
    cells = ["8:30", "12:15 am", "12:15 PM", "23:59:59.5"]
    assert column(cells) == ["08:30:00", "00:15:00", "12:15:00", "23:59:59.500000"]


@pytest.mark.parametrize("cells", [["1.2.10", "1.3.11"], ["10-14", "15-19"], ["May", "June"]])
def test_what_only_resembles_a_date_is_text(column, cells):
    assert column(cells) == cells


def test_one_cell_settles_day_and_month_for_the_column(column):
    assert column(["01/02/2024", "13/02/2024"]) == ["2024-02-01", "2024-02-13"]
    assert column(["01/02/2024", "02/13/2024"]) == ["2024-01-02", "2024-02-13"]


@pytest.mark.parametrize(
    "cells", [["01/02/2024"], ["13/01/2024", "01/13/2024"], ["24-01-05"], ["1/1/24", "2/1/24"]]
)
def test_day_and_month_are_never_guessed(column, cells):
    with pytest.raises(DataError, match="date_format"):
        column(cells)


def test_the_option_settles_them(column):
    cells = ["01/02/2024", "03.04.2024 10:00", "2024-05-06"]
    expected = ["2024-02-01", "2024-04-03 10:00:00", "2024-05-06"]
    assert column(cells, date_format="%d/%m/%Y") == expected
    with pytest.raises(DataError, match="'01/13/2024' does not fit"):
        column([*cells, "01/13/2024"], date_format="%d/%m/%Y")


def test_dates_of_digits_alone_need_the_option_once(read, contents, stream):
    table = read("day,n,y\n20240131,202411,a\n20231205,7,b\n", date_format="%Y%m%d")
    assert contents(table)["day"] == ["2024-01-31", "2023-12-05"]
    assert stream("day,n\n20240229,1\n", table.features) == {"day": ["2024-02-29"], "n": [1]}


def test_an_impossible_date_is_located(column):
    with pytest.raises(DataError, match="line 30, column 'x': '2023-02-29' is not a date"):
        column([f"2023-02-{day:02}" for day in range(1, 30)])


def test_prediction_takes_the_files_order_and_else_the_models(read, stream):
    day_first, iso = (read(f"x,y\n{cell},a\n").features for cell in ("31/01/2024", "2024-01-31"))
    assert stream("x\n01/02/2024\n", day_first) == {"x": ["2024-02-01"]}
    assert stream("x\n01/02/2024\n" + "01/13/2024\n" * 3, day_first)["x"][0] == "2024-01-02"
    with pytest.raises(DataError, match="date_format"):
        stream("x\n01/02/2024\n", iso)


def test_a_stream_never_changes_its_order(read, stream, chunk_size):
    columns = read("x,y\n01/31/2024,a\n").features
    chunk_size(16)
    assert (
        stream("x,z\n01/01/2024,a\n02/02/2024,a\n01/02/2024,a\n", columns)["x"][2] == "2024-01-02"
    )
    with pytest.raises(DataError, match="'13/02/2024' does not fit"):
        stream("x,z\n" + "01/02/2024,a\n" * 9 + "13/02/2024,a\n", columns)


@pytest.mark.parametrize(
    ("cell", "kind", "step"),
    [
        ("2024-01-31", Kind.DATE, 86_400_000_000),
        ("2024-01-31 10:00:01", Kind.DATE, 1_000_000),
        ("10:30", Kind.TIME, 60_000_000),
    ],
)
def test_the_step_is_the_coarsest_unit(read, cell, kind, step):
    [column] = read(f"x,y\n{cell},a\n,b\n").features
    assert (column.kind, column.step) == (kind, step)


def test_dates_in_an_unknown_format_get_a_notice(column, notices):
    cells = [f"2024-01-{day:02} 10h30" for day in range(1, 26)]
    assert column(cells) == cells
    assert "--date-format" in notices()
    assert column(cells, date_format="%Y-%m-%d %Hh%M")[0] == "2024-01-01 10:30:00"


@pytest.mark.parametrize("word", ["today", "now"])
def test_a_word_is_never_read_from_the_clock(column, word):
    cells = [f"{day:02}.01.2024" for day in range(1, 31)]
    with pytest.raises(DataError, match=f"line 32, column 'x': '{word}'"):
        column([*cells, word], date_format="%d.%m.%Y")

"""No single cell, and no other column, changes what a column's cells mean."""

import pytest

from cart_cli.data.labelled import read_labelled
from cart_cli.data.options import ReadOptions
from cart_cli.errors import DataError

MONTHS = [f"{month:02}/01/2022" for month in range(1, 13)]
GERMAN = "x;rate;y\n8.403;0,57;a\n950;0,41;b\n"


@pytest.mark.parametrize("size", [16, 1 << 20])
def test_a_slip_does_not_overturn_the_models_order(read, stream, chunk_size, size):
    columns = read("x,y\n31/01/2024,a\n").features
    chunk_size(size)
    with pytest.raises(DataError, match="line 5, column 'x': '01/13/2024' does not fit"):
        stream("x\n01/12/2024\n02/11/2024\n03/10/2024\n01/13/2024\n", columns)


@pytest.mark.parametrize("size", [40, 1 << 20])
def test_several_cells_show_another_order_whole_or_streamed(
    read, stream, file, chunk_size, notices, size
):
    table = read("x,y\n31/01/2024,a\n")
    chunk_size(size)
    new = "x,y\n" + "".join(f"02/{day:02}/2024,a\n" for day in range(1, 29))
    assert stream(new, table.features)["x"] == [f"2024-02-{day:02}" for day in range(1, 29)]
    assert notices().count("its cells show the date format") == 1
    [days] = read_labelled(file(new), table.features, table.target, ReadOptions()).values
    assert set(days[1:] - days[:-1]) == {86_400e6}


def test_another_column_does_not_overturn_the_models_mark(read, stream):
    columns = read(GERMAN).features[:1]
    assert stream("x;version\n5.500;2.1\n7.250;2.1\n", columns) == {"x": [5500, 7250]}
    with pytest.raises(DataError, match=r"line 3, column 'x': '7\.25' does not fit"):
        stream("x;version\n5.500;2.1\n7.25;2.1\n", columns)


@pytest.mark.parametrize(
    ("cells", "slip", "option"),
    [(MONTHS * 9, "15/01/2022", "date_format"), (["8,403", "5,650"] * 54, "6,50", "decimal")],
)
def test_one_cell_among_many_decides_nothing(column, cells, slip, option):
    with pytest.raises(DataError, match=f"line 110, column 'x': '{slip}'.*slip.*{option}"):
        column([*cells, slip])


def test_a_leading_year_is_not_taken_for_the_day(column):
    cells = [f"22/{month:02}/{day:02}" for month in (3, 6, 10) for day in (5, 15, 20, 28)]
    with pytest.raises(DataError, match="date_format"):
        column(cells)
    assert column(cells, date_format="%y/%m/%d")[0] == "2022-03-05"


def test_thousands_beside_hundreds_are_not_taken_for_decimals(column):
    cells = ["8.701 €", "950 €", "1.041 €", "6.673 €"]
    with pytest.raises(DataError, match="decimal"):
        column(cells)
    assert column(cells, decimal=",") == [8701, 950, 1041, 6673]


def test_two_digit_years_stay_together_and_the_model_remembers(read, contents, stream):
    years = range(1945, 2001)
    table = read("x,y\n" + "".join(f"13/01/{year % 100:02},a\n" for year in years))
    assert contents(table)["x"] == [f"{year}-01-13" for year in years]
    assert stream("x\n01/02/50\n", table.features) == {"x": ["1950-02-01"]}


def test_a_databases_open_ends_lie_beyond_every_date(column):
    cells = ["2024-01-31", "infinity", "-infinity", "2024-02-01"]
    assert column(cells) == ["2024-01-31", "9999-12-31", "0001-01-01", "2024-02-01"]


@pytest.mark.parametrize(("trained", "new"), [("12%", "0.9"), ("0.12", "90%")])
def test_fractions_and_percentages_are_not_mixed_up(read, stream, file, trained, new):
    table = read(f"x,y\n{trained},a\n")
    with pytest.raises(DataError, match=r"line 2, column 'x'.*percent sign"):
        stream(f"x\n{new}\n", table.features)
    with pytest.raises(DataError, match="percent sign"):
        read_labelled(file(f"x,y\n{new},a\n"), table.features, table.target, ReadOptions())


def test_many_small_files_may_still_differ_in_style(read, contents, file, tmp_path):
    for number in range(60):
        file(f"x,y\n{'31/01/2024' if number % 2 else '01/31/2024'},a\n", f"{number:02}.csv")
    assert contents(read(tmp_path / "*.csv"))["x"] == ["2024-01-31"] * 60


def test_many_small_files_keep_their_order_and_their_names(read, contents, file, tmp_path):
    for number in range(60):
        file(f"x,y\n{number}.5,a\n{number},b", f"{number:02}.csv")
    assert contents(read(tmp_path / "*.csv"))["x"] == [n + d for n in range(60) for d in (0.5, 0)]
    file("x,y\n1,a\n12O,b\n", "41.csv")
    with pytest.raises(DataError, match=r"41\.csv, line 3, column 'x'"):
        read(tmp_path / "*.csv")


def test_a_euro_sign_on_either_side_leaves_the_mark_in_doubt(column):
    with pytest.raises(DataError, match="decimal"):
        column(["€8.701", "€1.041", "€6.673"])


def test_choices_in_any_order_are_not_decimals_without_a_notice(column, notices):
    column(["2,1", "3", "2,3", "4,1"])
    assert "lists of choices" in notices()

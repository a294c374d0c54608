"""What is not data is skipped or named, and a file that trains also predicts."""

import io
import tarfile

import pytest

from cart_cli.errors import DataError, OptionError

SALES = {"East": [(3, 31), (5, 47), (2, 26)], "West": [(7, 68), (4, 45), (9, 83)]}
ROWS = {name: "".join(f"{name},{x},{y}\n" for x, y in rows) for name, rows in SALES.items()}
EAST, WEST = ROWS.values()
HEADER = "region,x,y\n"

REPORTS = {
    "subtotals": f"{EAST}East Total,10,104\n{WEST}West Total,20,196\nGrand Total,30,300\n",
    "unnamed total": f"{EAST}{WEST},30,300\n",
    "total under another name": f"{EAST}{WEST}All,30,300\n",
    "total on top": f"Total,30,300\n{EAST}{WEST}",
    "total with a mean": f"{EAST}{WEST}TOTAL:,5,300\n",
    "average": f"{EAST}{WEST}Average,5,50\n",
    "statistics around a total": f"{EAST}{WEST}Mean,5,50\nTotal,30,300\nMax,9,83\n",
    "a count under a total": f"{EAST}{WEST}Total,30,300\nCount,6,6\n",
    "a rule": f"{EAST}{WEST}-----\n",
    "footnotes": f"{EAST}{WEST}\nSource: Office of Examples\nFigures are provisional.\n",
    "padded footnotes": f"{EAST}{WEST},,\nSource: Office of Examples,,\n",
    "total and footnote": f"{EAST}{WEST}Total,30,300\n* Rounded, and provisional\n",
    "notes under a heading": f"{EAST}{WEST}\nNotes\n(1) See a,b\n",
    "a source in two cells": f"{EAST}{WEST},,\nSource:,World Bank,\n",
    "header again": f"{EAST}{HEADER}{WEST}",
    "padded sections": f"{EAST}Western offices,,\n{HEADER}{WEST}",
}


@pytest.mark.parametrize("size", [24, 1 << 20])
@pytest.mark.parametrize("name", REPORTS)
def test_a_report_trains_on_its_data_and_predicts(
    read, contents, stream, chunk_size, notices, name, size
):
    clean = contents(read(HEADER + EAST + WEST))
    chunk_size(size)
    table = read(HEADER + REPORTS[name])
    assert contents(table) == clean
    assert "skipped" in notices()
    assert set(clean["x"]) <= set(stream(HEADER + REPORTS[name], table.features)["x"])


@pytest.mark.parametrize("name", ["Total", "All days"])
def test_a_total_under_dates_is_skipped_in_prediction_too(read, contents, echo, notices, name):
    text = "day,y\n" + "".join(f"2024-01-{n:02},{n}\n" for n in range(1, 21)) + f"{name},210\n"
    table = read(text)
    assert contents(table)["day"][-1] == "2024-01-20"
    assert echo(text, table.features).splitlines()[-1] == "2024-01-20,20,p"
    assert notices().count("line 22") == 2


def test_prediction_skips_only_what_it_cannot_read(read, echo):
    text = "firm,x,y\n,kg,\nTotal,1,5\nBP,2,7\nTotal,4,9\nfirm,x,y\nBP,2,7\n"
    table = read(text)
    assert [row.split(",")[1] for row in echo(text, table.features).split()] == list("x1242")


def test_a_firm_called_total_stays_though_one_row_adds_up(read):
    rows = "BP,1,a\nEni,2,b\nTotal,3,a\n" + "BP,5,a\nEni,6,b\nTotal,4,a\n" * 3
    assert len(read(HEADER + rows).joined().y) == 12


def test_a_level_called_average_stays_though_it_is_last(read):
    assert len(read(f"{HEADER}{EAST}{WEST}Average,5,61\n").joined().y) == 7
    assert len(read(f"{HEADER}Average,5,50\n{EAST}{WEST}Average,5,50\n").joined().y) == 8


def test_units_are_skipped_and_not_counted_as_a_blank_target(read, stream, notices):
    text = f"{HEADER},kg/m2,\n{EAST}{WEST}"
    table = read(text)
    assert table.n_blank_target == 0
    assert "line 2 is more of the header" in notices()
    assert stream(text, table.features)["x"] == [3, 5, 2, 7, 4, 9]


def test_a_last_row_that_adds_up_by_chance_stays(read):
    assert len(read("a,b,y\n" + "2,40,u\n" * 6 + "12,50,v\n").joined().y) == 7


HEADERLESS = "59,21.3,yes\n53,27.1,no\n27,29.7,no\n36,20.5,yes\n"


@pytest.mark.parametrize("target", ["yes", "c3"])
def test_a_file_without_a_header_stops(read, target):
    with pytest.raises(DataError, match=r"line 1 looks like data.*no_header"):
        read(HEADERLESS, {"target": target})


def test_years_may_name_the_columns(read):
    assert read("2019,2020,2021\n5,3,1\n2,8,0\n", {"target": "2021"}).target.name == "2021"


def test_the_model_remembers_that_there_is_no_header(read, stream):
    columns = read(HEADERLESS, {"target": "c1"}, no_header=True).features
    for new in ("1,2.5,no\n", "2.5,no\n", "c3,c2\nno,2.5\n"):
        assert stream(new, columns) == {"c2": [2.5], "c3": ["no"]}
    with pytest.raises(DataError, match="has 4 columns"):
        stream("1,2,3,4\n", columns)


ANSWERS = "".join(f"{20 + n},{n % 5},{'ab'[n % 2]}\n" for n in range(20))


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f"Q1,Q2,y\nYour age?,Content?,Return?\n{{id:1}},{{id:2}},{{id:3}}\n{ANSWERS}", "2,3"),
        (f"Q1,Q2,y\nResponse,Response,Response\n{ANSWERS}", "2"),
        (f"Q1,Q2,y\n{ANSWERS}\nSouth region\nQ1,Q2,y\n1,1,a\n", "23"),
    ],
)
def test_what_cannot_be_skipped_unasked_is_named_with_the_way_through(read, text, lines):
    with pytest.raises(DataError, match=f"line {lines.split(',')[0]} .*skip_lines='?{lines}"):
        read(text)
    assert read(text, skip_lines=lines).target.levels == ("a", "b")


def test_skipped_lines_keep_the_numbers_of_the_others(read, contents):
    text = 'x,y\n"junk\n1,a\n2,b\n12O,a\n3,b\n'
    assert contents(read(text, skip_lines="2,5-"))["x"] == [1, 2]
    with pytest.raises(DataError, match="line 5, column 'x'"):
        read(text, skip_lines=[2])
    with pytest.raises(OptionError, match="line numbers from 1"):
        read(text, skip_lines="5-2")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ('"x"\t"y"\n"1"\t43\t"a"\n"2"\t5\t"b"\n', {}),
        ('"x" "y"\n"Mazda RX4" 43 "a"\n"Valiant" 5 "b"\n', {"delimiter": "space"}),
        ("   x    y\n  43    a\n   5    b\n", {"delimiter": "space"}),
    ],
)
def test_tables_as_r_writes_and_prints_them(read, contents, text, options):
    assert contents(read(text, **options)) == {"x": [43, 5], "y": ["a", "b"]}


def tarred():
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("data.csv"))
    return out.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.arff", b"% made up\n@relation picnic\n@attribute y {a,b}\n", "ARFF"),
        ("a.csv", b'x,y\nmug,a\n"pan 12\\", steel",b\n', "line 3: a backslash"),
        ("a.csv", b'x,y\nmug,a\n"a \\"big\\" pan",b\n', "line 3: a backslash"),
        ("a.csv", b"x,y\nRen\x8ee,a\nFran\x8dois,b\n", "not cp1252 either"),
        ("a.csv.zst", b"\x28\xb5\x2f\xfd\x04\x58", "Zstandard"),
        ("a.tar.gz", tarred(), "tar archive"),
        ("a.json", b'[{"x": 1, "y": "a"}]', "JSON"),
        ("a.xlsx", b"x,y\n1,a\n", "not a workbook"),
        ("a.parquet", b"x,y\n1,a\n", "not a Parquet file"),
    ],
)
def test_another_format_is_called_by_its_name(read, file, name, content, cause):
    with pytest.raises(DataError, match=cause):
        read(file(content, name))


def test_a_blank_row_stays_though_one_small_number_adds_up(read):
    rows = "".join(f"r{i},{x},a\n" for i, x in enumerate([1.2, -0.7, 0.3, -1.5, 0.9, 0.2]))
    assert len(read(f"{HEADER}{rows},0.4,b\nr9,2.2,b\n").joined().y) == 8

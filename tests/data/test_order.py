"""What is ordered stays ordered, and what is distinct stays distinct."""

import pandas as pd
import pytest

from cart_cli.data.labelled import read_labelled
from cart_cli.data.options import ReadOptions
from cart_cli.data.schema import Kind
from cart_cli.data.thresholds import threshold_text
from cart_cli.errors import DataError, OptionError


def table_of(cells):
    return "x,y\n" + "".join(f'"{cell}",{"ab"[row % 2]}\n' for row, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["70.3 kg", "60kg", "59"], [70.3, 60, 59]),
        (["1 year", "2 Years", "10+ years"], [1, 2, 10]),
        (["$200K", "$1.7M", "€2 bn"], [2e5, 1.7e6, 2e9]),
        (["21.5 °C", "-3 °C"], [21.5, -3]),
        (["00", "07", "23"], [0, 7, 23]),
    ],
)
def test_amounts_are_numbers(column, cells, numbers):
    assert column(cells) == numbers


def test_a_value_at_a_limit_lies_just_past_it(column):
    below, five, _, above = column(["<5", "5", "7.5", ">7.5"])
    assert 4.999 < below < five < 7.5 < above < 7.501


def test_money_with_a_suffix_is_a_quantity_to_predict(read):
    table = read("x,y\n" + "".join(f"1,${n}.5M\n" for n in range(30)))
    assert table.joined().y.tolist() == [n * 1e6 + 5e5 for n in range(30)]


@pytest.mark.parametrize(
    "cells",
    [
        ["5 kg", "9 lb", "7 kg"],
        ["1st", "2nd", "3rd"],
        ["2WD", "4WD"],
        ["2. Divorced"],
        ["<25", "25-"],
        ["<=50", ">50"],
        ["01", "75"],
    ],
)
def test_mixed_units_and_names_are_text(column, cells):
    assert column(cells) == cells


def test_another_unit_is_an_error_where_it_is_alone_or_new(column, read, stream):
    cells = [f"{n} kg" for n in range(50)]
    with pytest.raises(DataError, match=r"line 52.*'9 lb' is not a number in 'kg'"):
        column([*cells, "9 lb"])
    with pytest.raises(DataError, match="'9 lb' is not a number in 'kg'"):
        stream("x\n9 lb\n", read(table_of(cells)).features)


@pytest.mark.parametrize(
    "order",
    [
        ("5-9", "10-14", "95-99", "100-104"),
        ("Under 18", "18 to 24", "25 to 64", "65+"),
        ("< $10,000", "$10,000-$19,999", "$20,000 or more"),
        ("(0, 5]", "(5, 10]", "(10, 20]"),
        ("1993-1996", "1997-1999", "2000-"),
        ("[0-10)", "[10-20)", "[100-110)"),
        ("(-5, -1]", "(-1, 0]", "(0, 2]"),
        ("0", "1-2", "3-5", "more than 5"),
    ],
)
def test_ranges_are_ordered(read, order):
    [column] = read(table_of(sorted(order))).features
    assert column.order == order
    assert threshold_text(column, 0.5) == order[1]


def test_a_new_range_takes_its_place(read, stream):
    columns = read(table_of(["720-724", "725-729", "735-739"])).features
    placed = stream("x\n730-734\n800-804\n600-604\nNA\n", columns)["x"]
    assert placed == ["725-729", "735-739", "720-724", None]


def test_scores_that_overlap_are_not_ranges(read):
    assert read(table_of(["0-2", "1-3", "1-2"])).features[0].kind is Kind.CATEGORY


@pytest.mark.parametrize("ordered", [["x=S,M,L"], {"X": ["S", "M", "L"]}])
def test_any_order_can_be_declared(read, stream, ordered):
    table = read(table_of(["L", "S", "", "M"]), {"ordered": ordered})
    assert table.joined().values[0][[0, 1, 3]].tolist() == [2, 0, 1]
    with pytest.raises(DataError, match=r"line 2.*'XL' is not among the ordered levels"):
        stream("x\nXL\n", table.features)


def test_an_ordered_categorical_keeps_its_order(read):
    x = pd.Categorical(["high", "low"], ["low", "mid", "high"], ordered=True)
    assert read(pd.DataFrame({"x": x, "y": x})).joined().values[0].tolist() == [2, 0]


@pytest.mark.parametrize("ordered", ["x", "x=S", "x=S,S", "y=a,b"])
def test_a_bad_order_is_refused(read, ordered):
    with pytest.raises(OptionError, match="ordered"):
        read(table_of(["S"]), {"ordered": ordered})


@pytest.mark.parametrize("cells", [["3.1", "3.10", "3.2"], ["038.1", "038.10", "250.0", "250.00"]])
def test_versions_and_codes_are_separate_levels_on_request(column, notices, cells):
    assert column(cells, roles={"categorical": "x"}) == cells
    assert not notices()
    assert column(cells) == list(map(float, cells))
    assert "--categorical x" in notices()


def test_inner_capitals_tell_levels_apart_but_case_alone_does_not(column, read, stream):
    cells = ["100 Mbps", "100 MBps", "10 Gbps", "1", "1.0", "fast", "FAST", "Fast", "fast", "1"]
    assert column(cells) == [*cells[:3], "1", "1", *["fast"] * 4, "1"]
    columns = read(table_of(cells)).features
    assert stream("x\n100  MBps\n100 MBPS\n", columns) == {"x": ["100 MBps", "100 Mbps"]}


def test_lists_of_choices_are_levels(column, notices):
    cells = ["1,2", "2", "1,3", "3", "1,2,4"]
    assert column(cells) == cells
    assert "--categorical" in notices()
    assert column(cells[:4], decimal=",") == [1.2, 2, 1.3, 3]


def test_codes_among_numbers_are_not_called_missing(column, notices):
    column(["PC 170", "PC 171", *map(str, range(3400, 3410))])
    assert "'PC 170'" in notices()
    assert "--na" not in notices()


def test_a_class_called_na_is_named_and_can_be_kept(read, contents, file, notices):
    text = "x,y\n1,Europe\n2,NA\n3,Asia\n"
    assert read(text).n_blank_target == 1
    assert "'NA' in 1 row" in notices()
    assert "--not-na NA" in notices()
    table = read(text, not_na="NA")
    assert contents(table)["y"] == ["Europe", "NA", "Asia"]
    again = read_labelled(file(text), table.features, table.target, ReadOptions())
    assert again.y.tolist() == table.joined().y.tolist()


def test_labels_that_are_mostly_unknown_stop_the_scoring(read, file):
    table = read("x,y\n1,<=50K\n2,>50K\n")
    path = file("x,y\n1,<=50K.\n2,>50K.\n3,>50K\n")
    with pytest.raises(DataError, match=r"'<=50K\.', '>50K\.', and training had '<=50K', '>50K'"):
        read_labelled(path, table.features, table.target, ReadOptions())

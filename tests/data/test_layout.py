"""Separators, line ends, headers and malformed rows."""

import pytest

from cart_cli.data import limits
from cart_cli.errors import DataError, OptionError

CLEAN = "x,kind,y\n1.5,red,a\n2.5,blue,b\n-3,red,a\n"
EXPECTED = {"x": [1.5, 2.5, -3], "kind": ["red", "blue", "red"], "y": ["a", "b", "a"]}
HEADER, ROWS = CLEAN.split("\n", 1)

SAVED = {
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "no final line end": CLEAN.strip(),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "sep line": "sep=:\r\n" + CLEAN.replace(",", ":"),
    "title": "Sales, by region\n\n" + CLEAN,
    "padded title": "Sales,,\n,,\n" + CLEAN,
    "title that is the target": "y\n" + CLEAN,
    "padded title that is the target": "y;;\n" + CLEAN.replace(",", ";"),
    "title with quotes": '"Best" pipes of 5"\n' + CLEAN,
    "group names": "inputs,,output\n" + CLEAN,
    "full group names": "in,in,out\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n  \n"),
    "separator rows": CLEAN.replace("b\n", "b\n,,\n , , \n") + ",,\n,,\n",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators on rows": HEADER + "\n" + ROWS.replace("\n", ",\n"),
    "trailing separator on header": HEADER + ",\n" + ROWS,
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "quotes": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "spaces around quotes": '"' + CLEAN.strip().replace(",", '" , "').replace("\n", '"\n"') + '"',
    "header again": CLEAN.replace("b\n", f"b\n{HEADER}\n"),
    "totals": "kind,x,y\nred,1.5,a\nblue,2.5,b\nred,-3,a\nTotal,1,a\n",
}


@pytest.mark.parametrize("size", [5, 1 << 20])
@pytest.mark.parametrize("way", SAVED)
def test_a_resaved_file_reads_like_the_clean_one(read, contents, chunk_size, way, size):
    chunk_size(size)
    assert contents(read(SAVED[way])) == EXPECTED


def test_skipped_rows_are_reported(read, notices):
    read("Report\nMarch\n" + SAVED["totals"])
    assert "header is on line 3" in notices()
    assert "line 7 is a row of totals" in notices()


def test_a_last_row_called_total_stays_unless_it_adds_up(read):
    assert len(read("brand,x,y\nShell,1,a\nBP,2,b\nTotal,7,a\n").joined().y) == 3


def test_an_inch_mark_is_text(read, contents):
    text = 'part,y\n5" pipe,a\n"a, b",b\n6" pipe,a\n'
    assert contents(read(text))["part"] == ['5" pipe', "a, b", '6" pipe']


def test_an_address_on_two_lines_is_one_cell(read, contents):
    text = 'n,home,y\n1,"3 Elm St, Flat 2\nLeeds, UK",a\n2,none,b\n'
    assert contents(read(text))["home"] == ["3 Elm St, Flat 2\nLeeds, UK", "none"]


@pytest.mark.parametrize("size", [7, 1 << 20])
@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("4,red\n", "line 5 has 2 cells, but the header has 3"),
        ("4,red,a,b\n", "line 5 has 4 cells"),
        ("4,red\n5,red,a,b\n", "line 5 has 2 cells"),
        ('4,"two\nlines",a\n\n5\n', "line 8 has 1 cell,"),
        ('4,"red,a\n5,red,b\n', "line 5: a quote opens in this row and is never closed"),
        ('4,"red"dish,a\n', "line 5: a stray quote"),
        ('4,"red,a\n5,"blue,b\n', "line 5: a stray quote.* on line 6"),
        ('4,"red,a\n5,blue",b\n', "line 5: a stray quote opens here and closes on line 6"),
    ],
)
def test_a_malformed_row_is_named(read, chunk_size, rows, message, size):
    chunk_size(size)
    with pytest.raises(DataError, match=message):
        read(CLEAN + rows + "6,red,a\n")


def test_a_stray_quote_in_the_header_is_named(read):
    with pytest.raises(DataError, match="line 1: a quote opens"):
        read('"' + CLEAN)


def test_one_more_cell_in_every_row_does_not_shift_the_columns(read):
    with pytest.raises(DataError, match="line 2 has 3 cells"):
        read("x,y\n1,2,a\n3,4,b\n")


def test_an_odd_trailing_separator_gets_a_notice(read, notices):
    read(CLEAN + "4,red,a,\n")
    assert "line 5 has 4 cells" in notices()


def test_a_repeated_name_matters_only_if_it_is_used(read):
    text = "x,note,note,y\n1,a,b,a\n2,c,d,b\n"
    with pytest.raises(DataError, match="'note' fits more than one column"):
        read(text)
    assert [column.name for column in read(text, {"ignore": ("note",)}).features] == ["x"]


@pytest.mark.parametrize("typed", ["species", " SPECIES", "Ｓpecies"])
def test_a_name_matches_in_another_case_or_form(read, typed):
    assert read("x,Species\n1,a\n", {"target": typed}).target.name == "Species"


def test_an_exact_name_wins_and_a_loose_one_must_be_unique(read):
    text = "Age,AGE,x\n1,2,3\n"
    assert read(text, {"target": "AGE"}).target.name == "AGE"
    with pytest.raises(DataError, match="more than one column"):
        read(text, {"target": "age"})


def test_an_unknown_name_lists_the_nearest(read):
    with pytest.raises(DataError, match=r"No column 'Speces'.*Nearest: 'Species'"):
        read("Title\nx;Species\n1;a\n2;b\n", {"target": "Speces"})


@pytest.mark.parametrize("text", [CLEAN, "kind,y\nred,a\nblue,b\nred,b\n"])
def test_a_row_of_data_is_not_taken_for_the_header(read, text):
    with pytest.raises(DataError, match=r"No column 'blue'.*The columns are .*'kind', 'y'"):
        read(text, {"target": "blue"})


def test_lists_of_names_split_on_commas_unless_a_column_is_so_named(read):
    text = 'a,b,"c, d",e,y\n1,2,3,4,u\n'
    assert [c.name for c in read(text, {"ignore": ("a, b", "c, d")}).features] == ["e"]


def test_another_separator_can_be_given(read, contents):
    assert contents(read(CLEAN.replace(",", " "), delimiter="space")) == EXPECTED


@pytest.mark.parametrize(
    "options",
    [
        *({"delimiter": "::"}, {"decimal": ";"}, {"date_format": "DD"}, {"na": ["\udcff"]}),
        *({"encoding": "hex"}, {"encoding": "locale"}, {"date_format": "%d\udcff"}),
    ],
)
def test_a_malformed_option_is_refused(read, options):
    with pytest.raises(OptionError, match="`"):
        read(CLEAN, **options)


def test_too_many_columns_are_refused(read):
    with pytest.raises(DataError, match="more than 100,000 columns"):
        read("x," * limits.MAX_COLUMNS + "y\n")


@pytest.mark.parametrize("quote", ["", '"'])
def test_the_limit_on_a_cell_is_exact(read, quote):
    longest = "w" * limits.MAX_CELL_CHARACTERS
    assert read(f"x,y\n{quote}{longest}{quote},a\n").features[0].levels == (longest,)
    with pytest.raises(DataError, match="line 3: a cell is over the limit"):
        read(f"x,y\nw,a\n{quote}{longest}w{quote},a\n")


@pytest.mark.parametrize("start", ["", CLEAN])
def test_an_endless_line_is_refused(read, start):
    with pytest.raises(DataError, match="limit of 16 MB"):
        read(start + "w" * (limits.MAX_ROW_BYTES + 100))


@pytest.mark.parametrize("width", [3, 300])
def test_quoted_separators_are_not_counted_in_rows_of_any_width(read, contents, width):
    header = ",".join(f"x{at}" for at in range(width)) + ",y\n"
    row = '"' + "," * 256 + '",' + "7," * (width - 1) + "a\n"
    found = contents(read(header + row * 2))
    assert (found["x0"], found["x2"]) == (["," * 256] * 2, [7, 7])
    with pytest.raises(DataError, match=f"line 3 has {width + 257} cells"):
        read(header + row + row.replace('"', ""))

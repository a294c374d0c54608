import pytest


def test_spellings_of_a_word_are_one_level_in_the_commonest(read, notices):
    [column] = read("x,y\nYes,a\nyes ,a\nyes,a\nNO,b\nno,b\nno,b\n").features
    assert column.levels == ("no", "yes")
    assert column.spellings == (("no", "NO"), ("yes", "Yes"))
    assert "'NO' as 'no'" in notices()


@pytest.mark.parametrize(
    "cells",
    [
        ["café", "cafe\u0301", "CAFÉ"],
        ["New York", "new  york", "New\u00a0York"],
        ["O'Brien", "O’Brien"],
        ["TRUE", "True", "true"],
        ["Y", "y"],
    ],
)
def test_one_level(column, cells):
    assert set(column([*cells, cells[0]])) == {cells[0]}


@pytest.mark.parametrize(
    "cells",
    [["AA", "Aa", "aa"], ["007", "7", "07"], ["None", "Some"], ["EU", "NA", "US"], ["+", "-"]],
)
def test_separate_levels(column, cells):
    assert column(cells) == cells


@pytest.mark.parametrize("others", [["male", "female"], ["M", "F"], ["YES", "NO"]])
def test_na_among_words_is_missing(column, others):
    assert column([*others, "NA"]) == [*others, None]


def test_na_keeps_its_meaning_at_prediction(read, stream):
    columns = read("region,sex,y\nEU,male,a\nNA,NA,b\n").features
    assert stream("region,sex\nNA,NA\n", columns) == {"region": ["NA"], "sex": [None]}


def test_levels_are_sorted_with_numbers_by_value(read):
    text = "x,y\nb,10\n10,9\nA,1.0\n9,1\nc,1\n"
    table = read(text, {"task": "classification"})
    assert table.features[0].levels == ("9", "10", "A", "b", "c")
    assert table.target.levels == ("1", "9", "10")


@pytest.mark.parametrize(("common", "rare"), [("VC", "vc"), ("kept", "kept.")])
def test_a_rare_lookalike_stays_separate_with_a_notice(column, notices, common, rare):
    assert column([common] * 10 + [rare] * 5)[-1] == rare
    assert not notices()
    assert column([common] * 20 + [rare])[-1] == rare
    assert f"'{rare}' and '{common}' are separate levels" in notices()


def test_a_lone_category_that_looks_like_a_number(read, stream):
    columns = read("x,y\n9,a\n10,b\nother,a\n").features
    assert stream("extra,X\nq,10.0\n", columns) == {"x": ["10"]}


def test_an_unseen_level_is_marked(read, stream):
    columns = read("x,y\nred,a\n").features
    assert stream("x\nRed\nteal\n", columns) == {"x": ["red", "(unseen)"]}

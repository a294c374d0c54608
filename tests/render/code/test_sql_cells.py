"""Column types, collations and spellings on which an engine might take another branch."""

import math
import random
from datetime import date, timedelta

import pytest

from cart_cli.data.schema import Column, Kind
from cart_cli.data.spelling import folded
from cart_cli.model.date_parts import DatePart, Period
from cart_cli.render.code.sql import levels
from cart_cli.render.code.sql.dialects import BY_NAME
from tests.render import trees

DAY = Column("c", Kind.DATE, step=trees.DAY)


def sorter(column, tests, derived=()):
    """Saves a model with a leaf for missing cells, for each test in turn, and for the rest."""
    columns = [column, *(part.column(column) for part in derived)]
    splits = [None, *((len(derived), *test) for test in tests), None]
    order = [(0, math.inf, {}), *(step for split in splits[1:] for step in (split, None))][:-1]
    steps = iter([*order, None])
    model = trees.build(columns, trees.AMOUNT, lambda *_: next(steps))
    model.tree.default_left[:] = False
    model = type(model)((column,), model.target, model.tree, model.record, tuple(derived))
    model.save("model.pkl")
    return model


def by_level(*texts, **more):
    tests = [(math.nan, {at: True}) for at in range(len(texts))]
    return sorter(trees.category("c", texts, **more), tests)


def both(target, model, sql_type, cells):
    """The leaf of each cell by SQL, and by `predict`."""
    rows = [[cell] for cell in cells]
    expected = [int(each["leaf"]) for each in trees.predictions(target.cart, model, rows, "--leaf")]
    return target.leaves({"c": sql_type}, rows), expected


def check(target, model, sql_type, cells):
    found, expected = both(target, model, sql_type, cells)
    assert found == expected
    assert len(set(found)) > 1


@pytest.mark.parametrize("sql_type", ["NUMERIC(5,2)", "DOUBLE PRECISION", "REAL"])
def test_a_category_of_numbers(target, sql_type):
    model = by_level("0", "1", "2.50", "10", "-0.1", blanks=("-99",))
    check(target, model, sql_type, [0, 1, 2.5, 10, 100, -0.1, 2.55, -99, -3, None])


def test_a_real_on_a_threshold_or_a_code_is_the_number_that_it_shows(target):
    thresholds = [0.1, 0.7, 2.45, 4.35]  # as floats of 32 bits, some are above and some below
    column = Column("c", Kind.NUMBER, blanks=("-99.9",))
    model = sorter(column, [(threshold, {}) for threshold in thresholds])
    check(target, model, "REAL", [*thresholds, -99.9, 0.69999, None])


def test_ordered_levels_are_folded_and_have_no_unseen_one(target):
    model = sorter(Column("c", Kind.NUMBER, order=("S", "Large", "10")), [(0.5, {}), (1.5, {})])
    check(target, model, "TEXT", ["S", "LARGE", "10.0", "?", "NA"])
    assert target.leaves({"c": "TEXT"}, [["s"], ["Medium"]]) == [None, None]


def test_a_collation_changes_nothing(target):
    if target.name == "postgresql":
        locale = "und-u-kn-true-ka-shifted-ks-level1"
        options = f"provider = icu, locale = '{locale}', deterministic = false"
        target.engine.execute(f"CREATE COLLATION IF NOT EXISTS loose ({options})")
    collations = {"postgresql": "loose", "mysql": "utf8mb4_general_ci", "spark": "UNICODE_CI_AI"}
    text = "STRING" if target.name == "spark" else "TEXT"
    sql_type = f"{text} COLLATE {collations.get(target.name, 'NOCASE')}"
    model = by_level("AA", "Aa", "rose", "rosé", "a-b-c")
    check(target, model, sql_type, ["AA", "Aa", "aa", "Rose", "rosé", "abc", "na", "NA", None])
    model = sorter(Column("c", Kind.DATE, step=1000), [(1_500_000, {})])
    cells = ["1970-01-01", "1970-01-01 00:00:01.25", "1970-01-01T00:00:01.6", "2024-01-01", ""]
    check(target, model, sql_type, cells)


def test_n_is_a_level_where_a_backslash_escapes(target):
    settings = {
        "postgresql": ["SET standard_conforming_strings = off", "RESET ALL"],
        "mysql": ["SET sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI'", "SET sql_mode = DEFAULT"],
    }
    for setting in settings.get(target.name, [None]):
        if setting:
            target.engine.execute(setting)
        check(target, by_level("N", "Y", "back\\"), "TEXT", ["N", "Y", "\\N", "back\\", "back"])


def test_the_dates_infinity_and_minus_infinity(target):
    if target.name not in ("postgresql", "duckdb"):
        pytest.skip("it has none")
    for test, parts in (((0, {}), []), ((math.nan, {0: True}), [DatePart(0, Period.WEEKDAY)])):
        check(target, sorter(DAY, [test], parts), "DATE", ["-infinity", "infinity"])


def test_a_zone_is_never_ignored(target):
    if target.name not in ("postgresql", "duckdb"):
        pytest.skip("it has no such type")
    model, cells = sorter(DAY, [(0, {})]), ["1969-12-31 23:30:00+00", "1970-01-01 00:30:00+00"]
    target.engine.execute("SET TIME ZONE 'Asia/Kolkata'")
    found, expected = both(target, model, "TIMESTAMPTZ", cells)
    assert found == (expected if target.dialect else [None, None])
    target.engine.execute("SET TIME ZONE 'UTC'")
    check(target, model, "TIMESTAMPTZ", cells)


def test_weekdays_over_the_centuries(target):
    tests = [(math.nan, {at: True}) for at in range(7)]
    model = sorter(DAY, tests, [DatePart(0, Period.WEEKDAY)])
    days = [date(1700, 1, 1) + timedelta(n) for n in range(0, 200_000, 397)]
    days += [date(year, 3, 1) - timedelta(n) for year in (1900, 2000, 2024) for n in (0, 1)]
    check(target, model, "DATE", days)


def test_a_format_that_looks_like_iso_is_not_taken_for_it(target):
    model = sorter(Column("c", Kind.DATE, step=trees.DAY, date_format="%Y-%d-%m"), [(1e13, {})])
    if not target.dialect:
        assert "--dialect" in target.cart("export", "model.pkl", "--format", "sql", code=2).err
        return
    assert both(target, model, "TEXT", ["1970-12-01"])[0] == [None]


def test_text_that_is_no_number_or_date_has_no_answer(target):
    numbers = ["12O", "1.2.3", "3-4", "e", "0x", "1 2"]
    dates = ["0000-00-00", "2024-13-01", "today", "2024-01-01  9:30", "20240101"]
    for column, texts in ((Column("c", Kind.NUMBER), numbers), (DAY, dates)):
        sorter(column, [(1, {})])
        for text in texts:
            try:
                found = target.leaves({"c": "TEXT"}, [[text]])
            except target.engine.error:
                continue
            assert found == [None], text


def test_a_boolean_is_a_level_but_its_text_is_not(target):
    model = by_level("no", "yes")
    words, expected = both(target, model, "TEXT", ["no", "yes", "true"])
    if target.dialect:
        assert words == expected
    if target.name not in ("sqlite", "mysql"):
        assert target.leaves({"c": "BOOLEAN"}, [[False], [True]]) == expected[:2]


LEVELS = {
    "words": [
        "New York",
        "café",
        "Éclair",
        "O'Neil",
        "a-b",
        "istanbul",
        "Straße",
        "AA",
        "é",
        "fin",
    ],
    "scripts": ["Москва", "οδός", "東京", "ガス", "서울", "Łódź", "İzmir"],
    "numbers": ["0", "1", "2.5", "-3", "100", "007", "1e3", "0.5", "1,000", "e"],
}
RESPELLINGS = [
    *(str, str.upper, str.lower, str.title, str.swapcase, "{}\xa0".format, "\t{}".format),
    *("{}0".format, "{}.0".format, "{}.".format, "+{}".format, "-{}".format, "{}e+00".format),
    *("{}\u200b".format, "{}x".format, lambda text: text[1:] or "x"),
    *(
        lambda text, pair=pair: text.replace(*pair)
        for pair in zip(
            " 'é-1.ißガ", ["  ", *"’", "e\u0301", *"–１,İ", "ss", "カ\u3099"], strict=True
        )
    ),
]


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("kind", LEVELS)
def test_a_respelled_level_takes_its_branch_or_none(target, kind, exact):
    rng, model = random.Random(0), by_level(*LEVELS[kind], exact=exact)
    once = [respell(level) for respell in RESPELLINGS for level in LEVELS[kind]]
    twice = [rng.choice(RESPELLINGS)(text) for text in once * 3]
    sure = [*LEVELS[kind], "unseen", "Zürich"]
    cells = [*sure, *dict.fromkeys(once + twice)]
    found, expected = both(target, model, "TEXT", cells)
    assert found[: len(sure)] == expected[: len(sure)]
    wrong = [
        text
        for text, *pair in zip(cells, found, expected, strict=True)
        if pair[0] not in (None, pair[1])
    ]
    assert not wrong


def test_plain_characters_do_not_combine():
    letters = [chr(alphabet[0]) for alphabet in levels.ALPHABETS]
    plain = levels.plain_characters(set(letters), BY_NAME["duckdb"]).replace(" ", "")
    for before in "aеカ가":
        text = before.join(plain)
        assert folded(text) == text.lower()

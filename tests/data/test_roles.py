"""Groups, times, exposures, counts, and columns that may be absent."""

import numpy as np
import pandas as pd
import pytest

from cart_cli.data.batches import read_batches
from cart_cli.data.labelled import read_labelled
from cart_cli.data.options import ReadOptions
from cart_cli.errors import DataError


def visits(name, cell=str, n_entities=40):
    rows = (f"{cell(n % n_entities)},{n % 7},{'ab'[n % 2]}\n" for n in range(120))
    return f"{name},x,y\n" + "".join(rows)


@pytest.mark.parametrize("roles", [{}, {"features": "x"}])
@pytest.mark.parametrize(
    "text", [visits("id"), visits("PatientID", "p{}".format), visits("Subject", n_entities=12)]
)
def test_an_identifier_that_repeats_is_the_group(read, notices, text, roles):
    table = read(text, roles)
    assert [column.name for column in table.features] == ["x"]
    assert table.role_names == {"group": text.partition(",")[0]}
    assert "--independent" in notices()
    names = [line.partition(",")[0] for line in text.splitlines()[1:]]
    groups = table.joined().roles["group"]
    assert (pd.factorize(groups)[0] == pd.factorize(np.array(names))[0]).all()


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        (visits("id"), {"independent": True}),
        (visits("id"), {"features": "id,x"}),
        (visits("region_id", n_entities=12), {}),
        (visits("age"), {}),
        (visits("subject", lambda n: "art" + "s" * n, 12), {}),
    ],
)
def test_otherwise_it_is_a_predictor(read, text, roles):
    table = read(text, roles)
    assert (len(table.features), table.role_names) == (2, {})


def test_each_role_is_read_and_only_the_time_stays_a_predictor(read):
    text = "shop,day,years,y\nA,1970-01-02,0.5,0\nB,1970-01-03,2,1\nA,1970-01-02,1,0\n"
    table = read(text, {"group": "shop", "time": "day", "exposure": "years"})
    roles = table.joined().roles
    assert ([column.name for column in table.features], table.target.levels) == (["day"], ())
    assert roles["exposure"].tolist() == [0.5, 2, 1]
    assert (roles["time"] / 86_400e6).tolist() == [1, 2, 1]
    assert roles["group"][0] == roles["group"][2] != roles["group"][1]


@pytest.mark.parametrize(
    ("row", "roles", "message"),
    [
        ("0,1", {"exposure": "z"}, "line 3, column 'z': '0' is not an exposure"),
        (",1", {"exposure": "z"}, "line 3, column 'z': '' is not an exposure"),
        (",1", {"time": "z"}, "line 3, column 'z': '' is not a time"),
        ("soon,1", {"time": "z"}, "dates or numbers"),
        ("1,-1", {"nonnegative_target": True}, "line 3, column 'y': '-1'"),
    ],
)
def test_a_cell_that_does_not_suit_its_role(read, row, roles, message):
    with pytest.raises(DataError, match=message):
        read(f"x,z,y\n1,1,1\n2,{row}\n", roles)


@pytest.mark.parametrize(
    ("counts", "are_classes"),
    [
        ([800, 130, 40, 12, 5, 1, 2, 1], False),
        ([110, 112, 55, 18, 5, 1], False),
        ([15, 45, 67, 67, 50, 30, 15, 6, 3, 1], False),
        ([100] * 10, True),
        ([900, 10, 60, 30], True),
        ([900, 33, 33, 33], True),
        ([5, 20, 60, 200, 400], True),
        ([900, 90, 10], True),
    ],
)
def test_counts_are_a_quantity_and_codes_are_classes(read, counts, are_classes):
    frame = pd.DataFrame({"x": 1, "y": np.repeat(np.arange(len(counts)), counts)})
    assert bool(read(frame).target.levels) == are_classes


def test_an_optional_column_may_be_absent(read, file):
    table, path = read("x,z,y\n1,red,a\n"), file("x\n2.50\n", "new.csv")
    batches = read_batches(path, table.features, ReadOptions(), optional=["z"])
    [batch] = batches
    assert np.array_equal(batch.values, [[2.5], [np.nan]], equal_nan=True)
    assert batches.absent == ("z",)
    rows = read_labelled(path, table.features, table.target, ReadOptions(), optional=["z", "y"])
    assert (rows.absent, np.isnan(rows.y).tolist()) == (("z", "y"), [True])


def test_an_optional_target_that_is_not_known_yet_is_absent(read, file):
    table, path = read("x,y\n1,a\n"), file("x,y\n2,\n3,NA\n", "new.csv")
    rows = read_labelled(path, table.features, table.target, ReadOptions(), optional=["y"])
    assert (rows.absent, rows.values[0].tolist()) == (("y",), [2, 3])


@pytest.mark.parametrize(("no", "yes"), [("FALSE", "TRUE"), ("no", "Yes")])
def test_yes_and_no_count_as_one_event_and_none(read, no, yes):
    table = read(f"x,years,y\n1,2,{yes}\n2,3,{no}\n3,1,{yes}\n", {"exposure": "years"})
    assert table.joined().y.tolist() == [1, 0, 1]

"""The notices about rows that are unlike training's."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cart_cli
from cart_cli.core.split import Split, SplitKind, Splits, Surrogates
from cart_cli.model.ranges import histogram, usual_range


def table(seed=0, n_rows=600):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "height": random.normal(170, 9, n_rows).round(),
            "debt": random.lognormal(10, 0.5, n_rows).round() * (random.random(n_rows) < 0.4),
            "date": pd.Timestamp("2020") + pd.to_timedelta(random.integers(0, 700, n_rows), "D"),
            "unused": random.normal(50, 1, n_rows),
        }
    )
    return frame.assign(y=(frame.height > 170) + 2.5 * (frame.debt > 2e4) + (frame.date > "2021"))


@pytest.fixture
def notices(caplog):
    def of(model, frame):
        caplog.clear()
        model.predict(frame)
        return caplog.messages

    return of


@pytest.fixture(scope="module")
def model():
    return cart_cli.train(table(), "y", task="regression", prune="none")


@pytest.mark.parametrize(("name", "factor"), [("height", 0.01), ("height", 10), ("debt", 0.001)])
def test_a_change_of_unit_gets_one_notice(model, notices, name, factor):
    new = table(1)
    new[name] *= factor
    (notice,) = notices(model, new)
    assert f"In {(new[name] > 0).sum()} of 600 rows, '{name}' lies outside" in notice


def test_later_dates_unused_columns_and_a_few_strays_get_none(model, notices):
    new = table(1)
    new.loc[:20, "height"] = 999
    assert notices(model, new.assign(date=new.date + pd.Timedelta(days=3000), unused=0.1)) == []
    assert notices(model, new[:1]) == []


def test_a_stream_gets_the_notice_once(cart, model):
    model.save("model.pkl")
    header, _, rows = table().assign(height=1.7).to_csv(index=False).partition("\n")
    err = cart("predict", "model.pkl", "--only", stdin=f"{header}\n{rows * 200}").err
    assert err.count("note:") == 1
    assert "In 120,000 of 120,000 rows" in err


@pytest.mark.parametrize("centre", [-1e-9, 0, 7, 1e12])
def test_a_range_is_coarse_omits_strays_and_merges(centre):
    values = np.random.default_rng(0).normal(centre, abs(centre) / 5 or 1, 5000)
    values[:4] = np.nan, 0, 1e200, -1e200
    found = usual_range(histogram(values, len(values)))
    assert found == pytest.approx(np.nanquantile(values, [0.005, 0.995]), rel=0.15)
    assert all(float(f"{end:.2g}") == end for end in found)
    parts = [histogram(part, len(values)) for part in np.array_split(values, 7)]
    assert sum(parts, Counter()) == histogram(values, len(values))


def test_blanks_are_counted_only_where_a_split_met_them(notices):
    frame = pd.DataFrame(
        {"a": [0, 0, 0, 1, 1, 1, 1], "b": [1, 2, 3, 1, 1, 2, 3], "y": list("pppqqrr")}
    )
    model = cart_cli.train(frame, "y", prune="none")
    (notice,) = notices(model, frame.assign(b=np.nan))
    assert notice.startswith("In 4 of 7 rows, 'b' is blank")
    assert "larger branch" in notice
    frame.loc[6, "b"] = np.nan
    assert notices(cart_cli.train(frame, "y", prune="none"), frame.assign(b=np.nan)) == []


def test_a_new_level_is_counted_only_where_a_split_met_it(notices):
    frame = pd.DataFrame({"a": [0, 0, 0, 1, 1, 1, 1], "b": list("uvvuuvv"), "y": list("pppqqrr")})
    (notice,) = notices(cart_cli.train(frame, "y", prune="none"), frame.assign(b=list("kkkmunn")))
    assert notice.startswith("In 3 of 7 rows, 'b' has a level that training never saw: 'm', 'n'.")


def test_a_surrogates_column_is_optional(cart, notices):
    frame = pd.DataFrame({"a": [1, 2, 3, 4, 5], "b": [9, 8, 7, 6, 5], "y": list("ppqqq")})
    model = cart_cli.train(frame, "y", prune="none")
    split = Splits.of([Split(1, SplitKind.THRESHOLD, 7.5)])
    stand_in = Surrogates(np.array([0]), split, np.array([True]), np.array([1.0]))
    model = replace(model, tree=model.tree._replace(surrogates=stand_in))
    assert list(model.predict(frame[["a"]])) == list(frame.y)
    assert model.evaluate(frame[["a", "y"]], importance=True).scores["accuracy"] == 1
    (notice,) = notices(model, frame.assign(a=np.nan, b=[9, 8, 7, 6, None]))
    assert "In 5 of 5 rows, 'a' is blank" in notice
    assert "placed 4" in notice
    model.save("model.pkl")
    out = cart("predict", "model.pkl", "--only", "--explain", stdin="a,b\n,9\n,\n1,1\n").out
    assert out.splitlines()[1:] == [
        "p,because a is missing (surrogate: b ≥ 7.5)",
        "q,because a is missing",
        "p,because a < 2.5",
    ]
    cart("predict", "model.pkl", "--explain", "-o", "out.parquet", stdin="a,b\n,9\n,\n1,1\n")
    assert list(pd.read_parquet("out.parquet").reason) == [r[2:] for r in out.splitlines()[1:]]

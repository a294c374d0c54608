"""A model holds only the levels that its splits need, and is never saved unless it would open."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

import cart_cli


def customers(n_rows=600):
    rng = np.random.default_rng(0)
    x = rng.normal(size=n_rows)
    shop = np.where(x < 0, rng.choice(["secret", "hidden"], n_rows), rng.choice(["a", "b"], n_rows))
    email = [f"person{i}@example.com" for i in rng.integers(n_rows // 2, size=n_rows)]
    y = np.where(x < 0, 0, 20 + 5 * (shop == "a")) + rng.normal(size=n_rows)
    return pd.DataFrame({"email": email, "x": x, "shop": shop, "y": y})


def test_levels_that_no_split_lists_are_in_no_file(cart, tmp_path):
    customers().to_csv("t.csv", index=False)
    assert "email (" in cart("train", "t.csv", "--target", "y", "--surrogates", 0).out
    written = [(tmp_path / "model.pkl").read_bytes()]
    written += [cart("export", "model.pkl", "--format", f).raw for f in ("json", "python", "html")]
    for content in written:
        assert not any(word in content for word in (b"example.com", b"secret"))
    frame = customers()
    expected = np.where(frame.x < 0, 0, 20 + 5 * (frame.shop == "a"))
    assert cart_cli.load("model.pkl").predict(frame) == pytest.approx(expected, abs=0.5)


def test_a_model_that_would_not_open_is_not_saved(tmp_path):
    model = cart_cli.train(customers(), "y")
    tree = model.tree._replace(predicted=model.tree.predicted * np.nan)
    with pytest.raises(cart_cli.ModelError, match="not a number"):
        dataclasses.replace(model, tree=tree).save(tmp_path / "m.pkl")
    assert not list(tmp_path.iterdir())


def test_addresses_do_not_get_in_as_surrogates(cart, tmp_path):
    frame = customers(2000)
    frame["email"] = (frame.x.rank() // 20).map("person{:g}@example.com".format)
    cart_cli.train(frame, "y").save("model.pkl")
    assert b"example.com" not in (tmp_path / "model.pkl").read_bytes()

"""Rounding noise and extreme scales still give figures that a person can read."""

import re

import pytest

UNREADABLE = re.compile(r"\.\d{7,}e|\.\d{9,}|[\d,]{22}|e-1\d")


def table(targets):
    return "x,y\n" + "".join(f"{x},{y!r}\n" for x, y in enumerate(targets) for _ in range(10))


def views(cart, data, *options, test=None):
    yield cart("train", "-", "--target", "y", "--task", "regression", *options, stdin=data).out
    for view in ((), ("--rules",), ("--pruning",)):
        yield cart("show", "model.pkl", *view).out
    yield cart("evaluate", "model.pkl", "--importance", stdin=test or data).out
    yield cart(
        "splits", "-", "--target", "y", "--task", "regression", "--at", "x<3", stdin=data
    ).out
    yield re.sub("<[^>]*>", " ", cart("export", "model.pkl", "--format", "html").out)


@pytest.mark.parametrize(
    ("data", "options", "test"),
    [
        (table([100.5, 200.5, 300.5, 400.5]), (), table([100.5000001, 200.5, 300.5, 400.5])),
        (table([1e-9, 1e-9, 1e-9, 1e-9, 500.0]), ("--max-depth", 1, "--shrink", 0), None),
        (table([0.1, 0.2, -0.3, 0.0]), (), None),
        (table([1e14, 5e14]), (), table([1.0, 2.0])),
    ],
    ids=["a nearly perfect fit", "leaves of nearly 0", "a mean of nearly 0", "a hopeless fit"],
)
def test_every_view_is_readable(cart, data, options, test):
    for text in views(cart, data, *options, test=test):
        assert not UNREADABLE.findall(text), text


def test_a_tiny_error_leaves_its_baseline_plain(cart):
    cart("train", "-", "--target", "y", "--prune", "none", stdin=table([100.5, 200.5, 300.5]))
    out = cart("evaluate", "model.pkl", stdin=table([100.5000001, 200.5000001, 300.5000001])).out
    assert re.search(r"RMSE +<0\.0001 +81\.6 ", out)

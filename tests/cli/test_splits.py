import json

import pytest


@pytest.fixture
def iris(cart, samples):
    def splits(*options, **more):
        return cart("splits", samples / "iris.csv", "--target", "Species", *options, **more)

    return splits


def gains(result):
    return [(s["condition"], round(s["gain"], 6)) for s in json.loads(result.out)["splits"]]


def test_iris_reference_gains(iris):
    result = iris("--json")
    assert json.loads(result.out)["impurity"] == pytest.approx(2 / 3)
    assert gains(result) == [
        ("Petal.Length < 2.45", 0.333333),
        ("Petal.Width < 0.8", 0.333333),
        ("Sepal.Length < 5.45", 0.227760),
        ("Sepal.Width < 3.35", 0.126923),
    ]
    out = iris("--criterion", "entropy").out
    assert "1.584963" in out
    assert any("Petal.Width < 0.8" in line and "0.918296" in line for line in out.splitlines())


@pytest.mark.parametrize(
    "at", ["Petal.Width<1.5", "petal.width >= 1.5", "Petal.Width<=1.4", "Petal.Width>1.4"]
)
@pytest.mark.parametrize(("criterion", "gain"), [("gini", 0.229046), ("entropy", 0.643516)])
def test_a_chosen_split(iris, at, criterion, gain):
    assert gains(iris("--at", at, "--criterion", criterion, "--json"))[0][1] == gain


def test_the_working_is_shown(iris):
    out = iris("--at", "Petal.Width<1.5").out
    assert "gain = 0.666667 − 86/150 × 0.496214 − 64/150 × 0.358887 = 0.229046" in out


def test_toothgrowth_reference_gains(cart, samples):
    command = ("splits", samples / "toothgrowth.csv", "--target", "len")
    assert "57.536822" in cart(*command).out
    assert gains(cart(*command, "--json"))[0] == ("dose < 0.75", 33.688368)
    assert gains(cart(*command, "--json", "--at", "dose<0.75")) == [("dose < 0.75", 33.688368)]


@pytest.mark.parametrize(("labels", "gini"), [("aa", 0), ("aabb", 0.5), ("aabbcccc", 0.625)])
def test_impurity_with_nothing_to_split(cart, labels, gini):
    data = "x,y\n" + "".join(f"1,{label}\n" for label in labels)
    found = json.loads(cart("splits", "-", "--target", "y", "--json", stdin=data).out)
    assert (found["impurity"], found["splits"], found["no_split"]) == (gini, [], ["x"])
    assert f"{gini:.6f}" in cart("splits", "-", "--target", "y", stdin=data).out


@pytest.mark.parametrize(
    ("at", "condition", "gain"),
    [
        ("a<b=<5", "a<b = <5", 0.5),
        ("a<b != red", "a<b ≠ red", round(1 / 6, 6)),
        ("a<b = {red, blue}", "a<b in {blue, red}", 0.5),
        ("x<1.5", "x < 1.5 or missing", 0.5),
        ("x>1.5", "x > 1.5", 0.5),
        ("x=", "x is missing", round(1 / 6, 6)),
        ("day>=2024-02-01", "day ≥ 2024-02-01", 0.5),
        ("day<2000-01-01", "day < 2000-01-01", 0),
    ],
)
def test_levels_blanks_and_dates(cart, at, condition, gain):
    data = "a<b,x,day,y\n<5,1,2024-01-01,p\n<5,,2024-01-31,p\n"
    data += "red,2,2024-02-01,n\nblue,3,2024-03-01,n\n"
    command = ("splits", "-", "--target", "y", "--at", at)
    assert gains(cart(*command, "--json", stdin=data)) == [(condition, gain)]
    assert condition in cart(*command, stdin=data).out


def test_a_weight_is_a_repeated_row(cart):
    command = ("splits", "-", "--target", "y", "--json")
    weighted = cart(*command, "--weights", "w", stdin="x,w,y\n1,2,a\n2,1,b\n3,1,a\n")
    assert gains(weighted) == gains(cart(*command, stdin="x,y\n1,a\n1,a\n2,b\n3,a\n"))


@pytest.mark.parametrize(
    ("at", "code", "said"),
    [
        ("dose", 2, "COL<VALUE"),
        ("dose<", 2, "needs a number"),
        ("dose<high", 2, "'high'"),
        ("supp<OJ", 2, "no order"),
        ("supp=XY", 1, "'OJ', 'VC'"),
        ("doze<1", 1, "'dose'"),
    ],
)
def test_a_bad_split_is_explained(cart, samples, at, code, said):
    result = cart("splits", samples / "toothgrowth.csv", "--target", "len", "--at", at, code=code)
    assert said in result.err

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import cart_cli

SAVED = Path(__file__).parent.parent / "model" / "saved"


@pytest.fixture
def edit(cart, samples):
    """Edits a tree in which node 1 has leaves 2 and 3, and node 4 has leaves 5 and 6."""
    shutil.copy(samples / "penguins.csv", "rows.csv")
    cart("train", "rows.csv", "--target", "species", "--prune", "none", "--max-depth", 2)
    original = Path("model.pkl").read_bytes()
    yield lambda *options, **more: cart("edit", "model.pkl", "-o", "new.pkl", *options, **more)
    assert Path("model.pkl").read_bytes() == original


def test_a_cut_needs_no_data(edit):
    assert "2 leaves became 1" in edit("--cut", 1).out
    old, new = (cart_cli.load(name) for name in ("model.pkl", "new.pkl"))
    renumbered = [{2: 1, 3: 1, 5: 3, 6: 4}[leaf] for leaf in old.apply("rows.csv")]
    assert new.apply("rows.csv").tolist() == renumbered


def test_data_that_an_edit_does_not_need_is_not_taken_for_a_refit(edit):
    assert "not read" in edit("rows.csv", "--cut", 1).err


def test_all_numbers_in_one_call_are_those_of_the_given_model(edit):
    told = json.loads(edit("rows.csv", "--cut", 1, "--split", "6:body_mass_g<4000", "--json").out)
    moves = [(each["action"], each["before"]["id"], each["after"]["id"]) for each in told["edits"]]
    assert (moves, told["refitted"]) == ([("cut", 1, 1), ("split", 6, 4)], False)
    assert cart_cli.load("new.pkl").tree.forced.nonzero()[0].tolist() == [4]


def test_show_marks_the_split_that_was_chosen(cart, edit):
    edit("rows.csv", "--split", "4:sex=male")
    assert "(forced)" in cart("show", "new.pkl").out
    assert "(forced)" not in cart("show", "model.pkl").out


def test_other_rows_replace_every_figure_and_that_is_said(edit):
    pd.read_csv("rows.csv").iloc[::2].to_csv("half.csv", index=False)
    assert "Refitted every node on these 172 rows" in edit("half.csv", "--grow", 4).out


def test_a_refit_keeps_the_splits_and_needs_only_their_columns(edit):
    model = cart_cli.load("model.pkl")
    few = pd.read_csv("rows.csv").query("species == 'Gentoo'").dropna()
    few[["species", *(column.name for column in model.used_features)]].to_csv("few.csv")
    assert "No row reaches" in edit("few.csv", "--refit").out
    new = cart_cli.load("new.pkl")
    assert new.apply("rows.csv").tolist() == model.apply("rows.csv").tolist()
    assert set(new.predict("rows.csv")) == {"Gentoo"}


def test_costs_change_without_data(edit):
    assert "Changed the decisions" in edit("--cost", "Chinstrap=1000").out
    before, after = (cart_cli.load(name).predict("rows.csv") for name in ("model.pkl", "new.pkl"))
    assert (after == "Chinstrap").sum() > (before == "Chinstrap").sum()


def test_the_estimate_is_dropped(cart, samples):
    cart("train", samples / "iris.csv", "--target", "Species")
    assert "is dropped" in cart("edit", "model.pkl", "--cut", 2, "-o", "new.pkl").out
    assert cart_cli.load("new.pkl").record.estimate is None
    assert json.loads(cart("show", "new.pkl", "--pruning", "--json").out)["pruning"] == []


@pytest.mark.parametrize(
    ("options", "code", "said"),
    [
        ((), 2, "Say what to change"),
        (("--cut", 7), 2, "nodes are 0 to 6"),
        (("--cut=-1",), 2, "nodes are 0 to 6"),
        (("--cut", 2), 2, "a leaf already"),
        (("--grow", 1), 2, "--grow needs rows"),
        (("rows.csv", "--split", "sex=male"), 2, "4:age<65"),
        (("rows.csv", "--split", "4:body_mass_g<1"), 1, "one side would be empty"),
        (("rows.csv", "--split", "4:body_mass_g=5000"), 2, "one cut"),
        (("rows.csv", "--split", "4:mass<1"), 1, "No column 'mass'"),
        (("rows.csv", "--split", "0:sex=male", "--cut", 4), 2, "replaces node 0"),
        (("rows.csv", "--grow", 1, "--cut", 1), 2, "replaces node 1"),
        (("--cut", 1, "-o", "model.pkl"), 1, "is an input"),
    ],
)
def test_a_bad_edit_is_explained_and_saves_nothing(edit, options, code, said):
    assert said in edit(*options, code=code).err
    assert not Path("new.pkl").exists()


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_model_of_format_1_regrows_as_its_pruning_table_says(cart, samples, task):
    path, rows = SAVED / f"format-1-{task}.pkl", samples / "penguins.csv"
    cart("edit", path, "--cut", 0, "-o", "cut.pkl")
    told = cart("edit", "cut.pkl", rows, "--grow", 0, "-o", "new.pkl", "--json")
    assert not json.loads(told.out)["refitted"]
    old = cart_cli.load(path)
    (options,) = (step.options.split() for step in old.record.steps if step.chosen)
    cart("train", rows, "--target", old.target.name, *options)
    edited, trained = (cart_cli.load(name).tree for name in ("new.pkl", "model.pkl"))
    assert edited.predicted == pytest.approx(trained.predicted)


def test_a_model_of_format_1_is_refitted_with_the_weights_that_it_had(cart, samples):
    rows = samples / "penguins.csv"
    for name, needed in (("class-weight", ()), ("weights", ("--weights", "year"))):
        path = SAVED / f"format-1-classification-{name}.pkl"
        if needed:
            refused = cart("edit", path, rows, "--refit", "-o", "new.pkl", code=2)
            assert "Name it with --weights" in refused.err
        cart("edit", path, rows, "--refit", *needed, "-o", "new.pkl")
        old, new = (cart_cli.load(each).tree for each in (path, "new.pkl"))
        for figure in ("weight", "observed", "predicted"):
            assert getattr(new, figure) == pytest.approx(getattr(old, figure))


def test_other_rows_bring_the_notices_that_predict_gives(cart, edit):
    assert not edit("rows.csv", "--refit").err
    rows = pd.read_csv("rows.csv")
    rows.assign(island=rows.island.replace("Dream", "Traum")).to_csv("other.csv", index=False)
    notice = cart("predict", "model.pkl", "other.csv").err
    assert "training never saw: 'Traum'" in notice
    assert edit("other.csv", "--refit").err == notice
    assert cart("splits", "other.csv", "--model", "model.pkl").err == notice
    assert not edit("other.csv", "--grow", 0).err


def test_an_edit_refuses_rows_that_it_cannot_use(edit):
    rows = pd.read_csv("rows.csv")
    rows.assign(species=rows.species.replace("Gentoo", "Emperor")).to_csv("other.csv", index=False)
    assert "In 124 of the rows" in edit("other.csv", "--refit", code=1).err
    rows[rows.flipper_length_mm < 200].to_csv("small.csv", index=False)
    assert "No row of the data reaches node 4" in edit("small.csv", "--grow", 4, code=1).err


def test_the_rivals_at_a_node_mark_the_split_of_the_tree(cart, edit):
    edit("rows.csv", "--split", "4:body_mass_g<5000")
    out = cart("splits", "rows.csv", "--model", "new.pkl", "--node", 4).out
    (marked,) = (line for line in out.splitlines() if "(in the tree)" in line)
    assert marked.startswith("body_mass_g < 5000")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--node", 1, "--target", "species"), "--node needs --model"),
        (("--model", "model.pkl", "--node", 9), "nodes are 0 to 6"),
        (("--model", "model.pkl", "--target", "sex"), "--target cannot apply"),
        ((), "'--target', or '--model'"),
    ],
)
def test_bad_options_for_the_rivals(cart, edit, options, said):
    assert said in cart("splits", "rows.csv", *options, code=2).err


ROWS = "x,kind,t,y\n1,a,1,0\n2,b,2,1\n3,a,0.5,2\n4,c,1,5\n"


@pytest.mark.parametrize(
    ("options", "rows", "said"),
    [
        (("--criterion", "poisson"), ROWS + "5,a,1,-1\n", "line 6"),
        (("--criterion", "poisson", "--exposure", "t"), ROWS + "5,a,0,1\n", "line 6"),
        (("--exposure", "t"), ROWS + "5,a,,1\n", "line 6"),
        (("--criterion", "poisson"), "x,y\n1,0\n2,0\n", "no events"),
        (("--criterion", "variance", "--exposure", "t"), ROWS, "--criterion poisson"),
        (("--monotone", "kind=up", "--task", "regression"), ROWS, "--ordered"),
        (("--monotone", "x=up", "--task", "classification"), ROWS, "4 classes"),
        (("--monotone", "x"), ROWS, "COL=up"),
        (("--monotone", "x=up", "--monotone", "x=down"), ROWS, "both up and down"),
        (("--first", "x<0"), ROWS, "one side would be empty"),
        (("--first", "x<2", "--max-depth", 0), ROWS, "--max-depth 0"),
        (("--first", "x<2", "--cluster", "local"), ROWS, "--first cannot apply with --cluster"),
    ],
)
def test_training_that_cannot_be_shaped_so(cart, options, rows, said):
    Path("rows.csv").write_text(rows)
    result = cart("train", "rows.csv", "--target", "y", *options, code=None)
    assert result.code
    assert said in result.err.replace("Line", "line")

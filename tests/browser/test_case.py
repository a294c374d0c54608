"""A case typed into the page reaches the leaf and the answer that `predict` gives."""

import random
from dataclasses import replace
from datetime import datetime, time, timedelta

import numpy as np
import pandas as pd
import pytest

import cart_cli
from cart_cli.core.split import Split, SplitKind, Splits, Surrogates
from cart_cli.data.schema import Column, Kind
from cart_cli.model.date_parts import DatePart, Period
from cart_cli.render.terminal import visible
from cart_cli.render.wording import level_text
from tests.render import trees

# Fills in each case by its labels, as a reader would, and gives the answers.
ANSWERS = """(cases) => cases.map((texts) => {
  const form = document.querySelector("#case form");
  for (const label of form.querySelectorAll("label")) {
    const field = label.control, text = texts[label.firstChild.textContent];
    if (!field.options) field.value = text;
    else field.selectedIndex = [...field.options].findIndex((each) => each.textContent === text);
  }
  form.dispatchEvent(new Event("input"));
  return ["a", "strong"].map((tag) => document.querySelector(`#answer ${tag}`).textContent);
})"""
MOMENT = [column.name for column in trees.FEATURES].index("moment")


def model_with_everything(seed):
    """Splits on every kind of column and on each part of a date, with surrogates and costs."""
    rng, parts = random.Random(seed), tuple(DatePart(MOMENT, period) for period in Period)
    columns = (*trees.FEATURES, *(part.column(trees.FEATURES[MOMENT]) for part in parts))
    model, other = (trees.random_model(seed + k, 6, trees.LABELS, columns) for k in (0, 100))
    for tree in (model.tree, other.tree):
        is_day_or_hour = tree.column >= len(columns) - 2
        for node in np.flatnonzero(is_day_or_hour & (tree.kind == SplitKind.THRESHOLD)):
            tree.threshold[node] = rng.randrange(1, 23) + 0.5
    splits = [other.tree.splits.at(node) for node in other.tree.inner()]
    splits = [split for split in splits if split.kind is not SplitKind.PRESENT]
    nodes = np.sort(rng.choices(model.tree.inner(), k=model.tree.n_leaves * 2))
    flipped = np.array([rng.random() < 0.5 for _ in nodes])
    chosen = Splits.of([Split(*rng.choice(splits)) for _ in nodes])
    tree = model.tree._replace(surrogates=Surrogates(nodes, chosen, flipped, np.ones(len(nodes))))
    model = replace(model, features=trees.FEATURES, derived=parts, tree=tree)
    return model.deciding(cost={"it's": 6})


def cell_of(model, index, rng):
    """As a file would have it, and as the page takes it."""
    column, tree = model.features[index], model.tree
    if rng.random() < 0.25:
        return "", ""
    if column.levels:
        level = rng.choice([*column.levels, None])
        return ("never seen", "(any other)") if level is None else (level, level_text(level))
    near = tree.threshold[(tree.column == index) & np.isfinite(tree.threshold)].tolist()
    value = rng.choice([0.0, *near])
    if column.kind is Kind.NUMBER:
        text = repr(rng.choice([value, float(np.nextafter(value, -np.inf)), rng.gauss(0, 3), -999]))
        return text, text
    steps = rng.choice([-1, 0, 0, rng.randrange(-(10**11), 10**11) // column.step * 1000])
    moment = datetime(1970, 1, 1) + timedelta(microseconds=value + steps * column.step)
    if column.kind is Kind.TIME:
        text = time.isoformat(moment.time())
    else:
        text = moment.isoformat("T", "milliseconds")[: 10 if column.step == trees.DAY else None]
    return text, text


@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_predict(visit, seed):
    model, rng = model_with_everything(seed), random.Random(seed)
    names = [column.name for column in model.features]
    cells = [[cell_of(model, index, rng) for index in range(len(names))] for _ in range(600)]
    frame = pd.DataFrame([[cell for cell, _ in row] for row in cells], columns=names)
    typed = [
        {visible(name): text for name, (_, text) in zip(names, row, strict=True)} for row in cells
    ]
    page = visit(model.export("html", depth=seed or None), timezone_id="Pacific/Auckland")
    leaves, labels = model.apply(frame), model.predict(frame)
    expected = [[f"#{leaf}", visible(label)] for leaf, label in zip(leaves, labels, strict=True)]
    assert page.evaluate(ANSWERS, typed) == expected
    assert len(set(leaves)) > 10
    assert (labels != model.classes[model.predict_proba(frame).argmax(axis=1)]).any()


def test_ordered_levels_are_chosen_by_name(visit):
    frame = pd.DataFrame({"size": ["S", "M", "L"] * 4, "y": ["a", "b", "c"] * 4})
    model = cart_cli.train(frame, "y", ordered={"size": ["S", "M", "L"]}, prune="none")
    answers = visit(model.export("html")).evaluate(ANSWERS, [{"size": size} for size in "LSM"])
    assert [label for _, label in answers] == ["c", "a", "b"]


@pytest.mark.parametrize("width", [1280, 390])
def test_a_reader_types_a_case_and_sees_its_path(visit, samples, width):
    model = cart_cli.train(samples / "iris.csv", "Species", max_depth=2, prune="none")
    page = visit(model.export("html"), width)
    assert "blanks go this way" in page.inner_text("#answer")
    page.get_by_label("Petal.Length").press_sequentially("4.7")
    page.get_by_label("Petal.Width").press_sequentially("1.8")
    page.keyboard.press("Enter")
    assert page.inner_text("#answer strong") == "virginica"
    steps = page.locator("#answer li").all_inner_texts()
    assert [step.strip() for step in steps] == ["Petal.Length ≥ 2.45", "Petal.Width ≥ 1.75"]
    page.click("text=Clear")
    page.wait_for_selector("#answer:has-text('every field blank')")


@pytest.mark.parametrize(
    ("mark", "text", "leaf"),
    [
        *(("", text, None) for text in ("1,500", "1 500", "$9", "abc", "0x10")),
        (".", " 5.500 ", "#1"),
        (",", "5.500", None),
        (",", "5,5", "#1"),
        (",", "5500", "#2"),
    ],
)
def test_a_number_in_doubt_gets_no_answer(visit, mark, text, leaf):
    column = Column("x", Kind.NUMBER, decimal=mark)
    model = trees.build([column], trees.AMOUNT, lambda depth, _: None if depth else (0, 100.0, {}))
    page = visit(model.export("html"))
    page.fill("#case input", text)
    assert page.locator("#answer a").all_inner_texts() == ([leaf] if leaf else [])
    assert ("x needs a plain number" in page.inner_text("#answer")) == (leaf is None)


def test_half_a_date_gets_no_answer(visit):
    column = Column("day", Kind.DATE, step=trees.DAY)
    model = trees.build([column], trees.AMOUNT, lambda depth, _: None if depth else (0, 0.0, {}))
    page = visit(model.export("html"))
    page.get_by_label("day").press_sequentially("03")
    assert page.inner_text("#answer") == "day needs all its parts."

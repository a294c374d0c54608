import itertools
from xml.etree import ElementTree

import pandas as pd
import pytest

import cart_cli
from cart_cli.render.pictures.svg import svg_lines
from tests.render import trees

SVG = "{http://www.w3.org/2000/svg}"


def parsed(model, depth=None):
    return ElementTree.fromstring("\n".join(svg_lines(model, depth)))


def boxes(picture, *classes):
    return [
        [float(rect.get(name)) for name in ("x", "y", "width", "height")]
        for rect in picture.iter(SVG + "rect")
        if rect.get("class") in classes
    ]


@pytest.mark.parametrize("deepest", [0, 2, 3, 7])
@pytest.mark.parametrize("seed", range(4))
def test_nothing_overlaps_or_leaves_the_page(seed, deepest):
    model = trees.random_model(seed, deepest, trees.LABELS if seed % 2 else trees.AMOUNT)
    picture = parsed(model)
    assert len(boxes(picture, "card")) == model.tree.n_nodes
    found = boxes(picture, "card", "label")
    for (x, y, w, h), (x2, y2, w2, h2) in itertools.combinations(found, 2):
        assert x + w <= x2 or x2 + w2 <= x or y + h <= y2 or y2 + h2 <= y
    for x, y, w, h in found:
        assert -0.1 <= x <= float(picture.get("width")) - w
        assert -0.1 <= y <= float(picture.get("height")) - h


def test_names_and_levels_stay_text():
    picture = parsed(trees.case("labels 5").model)
    tags = {element.tag.removeprefix(SVG) for element in picture.iter()}
    assert tags == {"svg", "title", "g", "path", "rect", "text"}
    texts = {element.text for element in picture.iter(SVG + "text")}
    assert {"</script>", "it's", "back\\", r"\x1b[2J", "</title>'y\""} <= texts


def test_depth_says_what_is_hidden():
    picture = parsed(trees.chain(1199), depth=2)
    assert len(boxes(picture, "card")) == 5
    assert "1,198 leaves are hidden under 1 node." in set(picture.itertext())


def cards(picture):
    """The fill and the texts of each, by its node."""
    found = {}
    for group in picture.iterfind(f".//{SVG}g[@class='node']"):
        *texts, number = [text.text for text in group.iter(SVG + "text")]
        found[int(number[1:])] = group.find(f"{SVG}rect[@class='card']").get("fill"), texts
    return found


@pytest.mark.parametrize("options", [{}, {"class_weight": "balanced"}])
def test_a_rare_event_is_coloured_by_its_rate(options):
    y = ["yes"] * 2 + ["no"] * 98 + ["yes"] * 20 + ["no"] * 80
    frame = pd.DataFrame({"x": [0] * 100 + [1] * 100, "y": y})
    found = cards(parsed(cart_cli.train(frame, "y", prune="none", **options)))
    assert [found[node][1][1] for node in range(3)] == ["11.0% yes", "2.0% yes", "20.0% yes"]
    assert found[1][0] > found[0][0] > found[2][0]  # from light to dark


def test_marks_forced_splits_and_nodes_with_no_rows():
    model = trees.chain(2, trees.LABELS)
    model.tree.forced[2], model.tree.rows[3], model.tree.weight[3] = True, 0, 0
    found = cards(parsed(model))
    assert [node for node, (_, texts) in found.items() if "chosen by hand" in texts] == [2]
    assert found[3][1][-1].endswith(" 0 rows")
    assert "chosen by hand" in model.export("dot")
    assert "chosen by hand" in model.export("html")


def test_a_title_heads_the_picture():
    texts = ElementTree.fromstring(trees.chain(1).export("svg", title="R&D <2>")).iter(SVG + "text")
    assert next(texts).text == "R&D <2>"


def test_nodes_of_rates_give_their_events_and_exposure():
    frame = pd.DataFrame({"x": [0, 0, 1, 1], "claims": [0, 1, 4, 2], "years": [4, 6, 1, 2]})
    model = cart_cli.train(frame, "claims", criterion="poisson", exposure="years", shrink=0)
    assert cards(parsed(model))[2][1][-3:] == ["2 rows", "6 events", "exposure 3"]
    assert "Running exposure" in model.export("html", data=frame)

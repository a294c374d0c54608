import itertools
from xml.etree import ElementTree

import pytest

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

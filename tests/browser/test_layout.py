import io
import re

import pytest

from tests.browser import pages

DESKTOP, TABLET, PHONE, PAPER = 1280, 768, 390, 688  # the last is A4 inside the page's margins

# Each piece of text on show, with its size as drawn and whether it leaves the page or its cell.
TEXTS = """() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = [];
  while (walker.nextNode()) {
    const text = walker.currentNode, parent = text.parentElement, range = new Range();
    range.selectNode(text);
    const box = range.getBoundingClientRect();
    if (!text.data.trim() || !box.width || !parent.checkVisibility()) continue;
    const frame = (parent.closest("td, th, svg") ?? document.body).getBoundingClientRect();
    const size = parseFloat(getComputedStyle(parent).fontSize) * (parent.getScreenCTM?.().a ?? 1);
    const right = Math.min(frame.right, innerWidth);
    found.push([text.data, size, box.left < frame.left - 1 || box.right > right + 1]);
  }
  return found;
}"""


@pytest.mark.parametrize("width", [DESKTOP, TABLET, PHONE, PAPER])
@pytest.mark.parametrize("name", pages.NAMES)
def test_all_text_is_readable_and_within_the_page(visit, name, width):
    page = visit(pages.report(name).html, width)
    if width == PAPER:
        page.emulate_media(media="print")
    else:
        page.click("#unfold")
        while (more := page.locator(".more:visible")).count():
            more.first.click()
    texts = page.evaluate(TEXTS)
    assert len(texts) > 100
    assert [text for text, size, _ in texts if size < 9] == []
    assert [text for text, _, is_outside in texts if is_outside] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("#overview > div:visible").count() == 1


def test_a_phone_shows_each_leafs_answer_beside_its_condition(visit):
    model, html, _ = pages.report("rare event")
    page = visit(html, PHONE)
    for node, rule in model.rules().iterrows():
        shown = page.locator(f"#node-{node}").inner_text().split()
        assert {rule.prediction, f"{rule.predicted:.1%}"} <= set(shown)
    assert re.search(r"\d% yes", page.inner_text("#overview .narrow"))


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_a_large_tree_prints_every_answer(visit, paper):
    from pypdf import PdfReader

    model, html, _ = pages.report("200 leaves")
    printed = PdfReader(io.BytesIO(visit(html).pdf(format=paper))).pages
    text = "\n".join(page.extract_text() for page in printed)
    before, _, tree = text.partition("The tree, node by node")
    rules = before.rpartition("\nRules\n")[2]
    for node, rule in model.rules().iterrows():
        # The last columns, up to the node's number, are the first that a narrow page would lose.
        figures = rf"{rule.prediction:,.0f}\b.*\b{rule.rows} {node}$"
        assert re.search(figures, rules, re.MULTILINE)
        assert re.search(figures, tree, re.MULTILINE)
    assert "Show all" not in text


def test_without_a_script_nothing_is_hidden(visit):
    model, html, _ = pages.report("200 leaves")
    page = visit(html, java_script_enabled=False)
    assert page.locator("#tree tbody tr:visible").count() == model.tree.n_nodes
    assert page.locator("#rules tbody tr:visible").count() == 200
    assert not page.is_visible("#case")


def test_text_stays_inside_its_card(visit):
    page = visit(pages.report("awkward text").html)
    spare = page.evaluate(
        """[...document.querySelectorAll(".wide .node")].flatMap((node) =>
          [...node.querySelectorAll(".card ~ text")].map((text) =>
            node.querySelector(".card").getBBox().width - text.getBBox().width))"""
    )
    assert min(spare) > 4

import pytest

from tests.browser import pages


def top_of(locator):
    return locator.bounding_box()["y"]


def settle(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def column(page, section, index):
    return page.locator(f"#{section} tbody tr:visible > :nth-child({index})").all_inner_texts()


def test_a_large_tree_starts_folded_and_unfolds(visit):
    page = visit(pages.report("200 leaves").html)
    shown = page.locator("#tree tbody tr:visible")
    assert 7 <= shown.count() < 40
    page.click("#unfold")
    assert shown.count() == 399
    page.click("#fold")
    assert shown.count() == 3
    assert "mean" in page.inner_text("#node-1 td:nth-child(2)")
    page.press("#node-1 button", "Enter")
    assert shown.count() == 5


@pytest.mark.parametrize("width", [1280, 390])
def test_tables_sort_by_value_over_all_their_rows(visit, width):
    model, html, data = pages.report("200 leaves")
    page, rows = visit(html, width), sorted(model.rules().rows)
    for expected in (rows[::-1], rows):
        page.click("#rules th:has-text('Rows') button")
        assert column(page, "rules", 4) == [f"{count:,}" for count in expected[:12]]

    page.click("#results .more")
    actual = (leaves := model.leaves(data)).actual.where(leaves.rows > 1)
    assert actual.isna().any()
    for ascending in (False, True):
        page.click("#results th:has-text('Actual') button")
        order = actual[list(map(int, column(page, "results", 1)))]
        assert (
            order.fillna(-1).tolist() == actual.sort_values(ascending=ascending).fillna(-1).tolist()
        )

    page.click("#importance th:has-text('Column') button")
    assert column(page, "importance", 1) == sorted(model.importance().index)


@pytest.mark.parametrize("width", [1280, 390])
@pytest.mark.parametrize("section", ["groups", "results", "rules"])
def test_a_link_shows_its_target_and_back_returns_to_the_place(visit, width, section):
    page = visit(pages.report("200 leaves").html, width)
    if section != "groups":
        page.click(f"#{section} .more")
    link = page.locator(f"#{section} a").last
    link.evaluate("link => link.scrollIntoView({block: 'center'})")
    place, target = top_of(link), page.locator(link.get_attribute("href"))
    assert not target.is_visible()
    link.click()
    settle(page)
    assert 50 < top_of(target) < 800
    page.go_back()
    settle(page)
    assert top_of(link) == pytest.approx(place, abs=2)


def test_back_from_elsewhere_returns_to_the_place(visit):
    page = visit(pages.report("200 leaves").html)
    for button in ("#rules .more", "#rules th:has-text('Rows') button", "#unfold"):
        page.click(button)
    row, order = page.locator("#node-300"), column(page, "rules", 5)
    row.scroll_into_view_if_needed()
    place = top_of(row)
    page.goto("about:blank")
    page.go_back()
    settle(page)
    assert top_of(row) == pytest.approx(place, abs=2)
    assert column(page, "rules", 5) == order


def test_an_address_can_name_a_folded_node(visit):
    page = visit(pages.report("deep").html, fragment="#node-200")
    settle(page)
    assert 50 < top_of(page.locator("#node-200")) < 800


def test_users_text_stays_text(visit):
    page = visit(pages.report("awkward text").html)
    assert page.inner_text("h1") == page.title() == "<img src=x onerror=alert(1)>"
    assert page.locator("img").count() == 0
    assert "</script>" in page.locator("#case option").all_inner_texts()

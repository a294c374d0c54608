import re
from base64 import b64encode
from hashlib import sha256
from html.parser import HTMLParser
from pathlib import Path

from tests.render import trees


class Page(HTMLParser):
    def __init__(self, cart, *options):
        super().__init__()
        self.elements, self.texts = [], []
        cart("export", "model.pkl", "-o", "page.html", *options)
        self.source = Path("page.html").read_text("utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data)

    def section(self, name):
        return re.search(f'(?s)<section id="{name}">.*?</section>', self.source)[0]

    def words(self, name):
        return re.sub("<[^>]*>", "", self.section(name))

    def all(self, wanted):
        return [attributes for tag, attributes in self.elements if tag == wanted]


def test_has_every_part_and_loads_nothing(cart, samples):
    cart("train", samples / "penguins.csv", "--target", "species")
    page = Page(cart)
    assert {"tree", "rules", "importance", "pruning"} <= {s["id"] for s in page.all("section")}
    assert page.section("pruning").count("<polyline") == 3
    ids = {found["id"] for _, found in page.elements if "id" in found}
    assert {link["href"][1:] for link in page.all("a")} <= ids
    assert not any("src" in attributes for _, attributes in page.elements)
    assert all(found["href"][0] == "#" for _, found in page.elements if "href" in found)


def test_names_and_levels_stay_text_and_only_our_script_may_run(cart):
    trees.case("labels 5").model.save("model.pkl")
    page = Page(cart)
    assert [script.get("type") for script in page.all("script")] == ["application/json", None]
    assert {"</script>", "</title>'y\"", r"<b>&amp;\n\x1b[31m"} <= set(page.texts)
    script = page.source.partition("<script>")[2].partition("</script>")[0]
    digest = b64encode(sha256(script.encode()).digest()).decode()
    assert any(f"script-src 'sha256-{digest}'" in m.get("content", "") for m in page.all("meta"))


def test_a_deep_tree_is_whole_but_starts_folded(cart):
    trees.chain(1199).save("model.pkl")
    rows = [row for row in Page(cart).all("tr") if "data-depth" in row]
    assert len(rows) == 2399
    assert 3 <= sum("hidden" not in row for row in rows) < 100

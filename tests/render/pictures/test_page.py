import json
import re
import subprocess
import sys
from base64 import b64encode
from hashlib import sha256
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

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


def table(**groups):
    """For each level of `plan`, how many rows stay and how many leave."""
    rows = [
        f"{plan},{answer}\n" * count
        for plan, counts in groups.items()
        for answer, count in zip(("stays", "leaves"), counts, strict=True)
    ]
    return "plan,y\n" + "".join(rows)


@pytest.fixture
def rare(cart):
    data = table(low=(98, 2), mid=(92, 8), high=(30, 20))
    cart("train", "-", "--target", "y", "--prune", "none", stdin=data)
    Path("test.csv").write_text(table(low=(40, 0), mid=(25, 15), high=(10, 10)))


def test_opens_with_its_purpose_and_the_highest_and_lowest_groups(cart, rare):
    page = Page(cart, "--title", "Who leaves")
    assert "<h1>Who leaves</h1>" in page.source
    assert "whether y is leaves from plan" in "".join(page.texts)
    assert "has not been tested" in page.words("summary")
    highest, lowest = page.words("groups").split("Lowest")
    assert re.findall(r"([\d.]+%) leaves", highest) == ["40.0%"]
    assert re.findall(r"([\d.]+%) leaves", lowest) == ["2.0%", "8.0%"]
    assert "3.33× the average · 50 rows, 20% of all" in highest
    assert "Highest stays rate" in Page(cart, "--positive", "stays").words("groups")


def test_gives_trainings_estimate(cart, samples):
    trained = cart("train", samples / "penguins.csv", "--target", "species", "--json")
    estimate = json.loads(trained.out)["estimate"]
    verdict = "right {:.1%} of the time, against {:.1%} for always answering Adelie."
    figures = estimate["accuracy"], estimate["baseline"]["accuracy"]
    assert verdict.format(*figures) in Page(cart).words("summary")
    cart("train", samples / "penguins.csv", "--target", "species", "--class-weight", "Gentoo=5")
    assert re.search("class weights, it is right.*answering Gentoo", Page(cart).words("summary"))


def test_data_adds_scores_results_and_charts(cart, rare):
    assert 'id="results"' not in Page(cart).source
    page = Page(cart, "--data", "test.csv")
    assert "On the 100 rows given, it is right 75.0% of the time" in page.words("summary")
    assert "The top 20% of the rows account for 40% of the leaves rows." in page.words("results")
    assert "do not hold: 1 of 3" in page.words("results")
    assert "37.5% in 40 rows does not hold" in page.words("groups")
    gains = re.search('points="(.*?)"', page.section("results"))[1].split()
    (left, bottom), *_, (right, top) = places = [list(map(float, p.split(","))) for p in gains]
    shares = [((x - left) / (right - left), (y - bottom) / (top - bottom)) for x, y in places]
    assert sum(shares, ()) == pytest.approx((0, 0, 0.2, 0.4, 0.6, 1, 1, 1), abs=1e-3)


def test_data_with_no_target_shows_drift(cart, rare):
    Path("new.csv").write_text("plan;other\n" + "high;1\n" * 80)
    page = Page(cart, "--data", "new.csv", "--delimiter", ";")
    assert "Drift: large" in page.words("results")
    assert "<svg" not in page.section("results")


def test_holds_no_row_of_the_data(cart):
    cart("train", "-", "--target", "y", "--task", "regression", stdin="x,y\n1,1000\n2,2000\n")
    Path("secret.csv").write_text("who,x,y\nAda,0.7654,1111\nBob,0.3,1333\nCy,9.8765,4567\n")
    source = Page(cart, "--data", "secret.csv").source
    assert "1,222" in source
    assert re.findall("secret|Ada|7654|8765|1,?111|1,?333|4,?567", source) == []


def test_options_that_cannot_apply_are_refused(cart, rare):
    assert (
        "--data applies to html"
        in cart("export", "model.pkl", "-o", "x.svg", "--data", "test.csv", code=2).err
    )
    assert (
        "--na is for reading --data"
        in cart("export", "model.pkl", "-o", "x.html", "--na", "?", code=2).err
    )
    Path("test.csv").rename("test.html")
    cart("export", "model.pkl", "-o", "test.html", "--data", "test.html", code=1)
    assert Path("test.html").read_text().startswith("plan,y")


@pytest.mark.parametrize("command", ["export --format html", "export --format svg", "show --rules"])
def test_needs_no_pandas(cart, rare, command):
    program = "import sys; sys.modules['pandas'] = None; from cart_cli.cli.main import main; main()"
    run = [sys.executable, "-c", program, *command.split(), "model.pkl"]
    assert b"plan" in subprocess.run(run, capture_output=True, check=True).stdout


def test_gives_the_estimate_for_later_dates_too(cart):
    days = pd.date_range("2020-01-01", periods=300)
    data = pd.DataFrame({"day": days, "y": np.arange(300) + 0.5}).to_csv(index=False)
    estimate = json.loads(cart("train", "-", "--target", "y", "--json", stdin=data).out)["estimate"]
    found = re.search(
        r"On later values of day, its typical error is ([\d.]+)", Page(cart).words("summary")
    )
    assert float(found[1]) == pytest.approx(estimate["later"]["rmse"], rel=0.01)


def test_says_what_a_person_decided(cart, samples):
    data = samples / "toothgrowth.csv"
    cart("train", data, "--target", "len", "--monotone", "dose=up", "--first", "supp=OJ")
    source = Page(cart).source
    assert "the prediction never falls as dose rises" in source
    assert "edited" not in source
    cart("edit", "model.pkl", "--cut", 1, "-o", "cut.pkl")
    Path("cut.pkl").replace("model.pkl")
    assert "has been edited" in Page(cart).source

"""The report: one web page that needs no network."""

from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files
from typing import TYPE_CHECKING

from cart_cli.model.fitted import Fitted
from cart_cli.render.pictures.cards import Cards
from cart_cli.render.pictures.lettering import markup
from cart_cli.render.pictures.report.case import case_lines
from cart_cli.render.pictures.report.groups import RankedRules
from cart_cli.render.pictures.report.overview import overview_lines
from cart_cli.render.pictures.report.quality import purpose, quality_lines, shaping
from cart_cli.render.pictures.report.results import results_lines, without_single_rows
from cart_cli.render.pictures.report.training import importance_lines, pruning_lines
from cart_cli.render.pictures.report.tree_table import tree_table_lines

if TYPE_CHECKING:
    from cart_cli.model.evaluation import Evaluation


def page_lines(
    model: Fitted,
    depth: int | None = None,
    title: str | None = None,
    data: "Evaluation | None" = None,
) -> Iterator[str]:
    """`data` is how the model did on some rows, by leaf too."""
    cards = Cards.of(model, depth)
    by_leaf = without_single_rows(data.by_leaf) if data and data.by_leaf else None
    groups, splits = RankedRules(cards, by_leaf), model.tree.n_leaves > 1
    # Links only lead down the page, so what they unfold never moves the place that Back returns to.
    sections = [
        ("Summary", "How good it is", quality_lines(model, data)),
        ("Groups", "Groups that stand out", groups.extreme_lines()),
        ("Overview", "How it decides", overview_lines(cards)),
        (
            "Results",
            "Results by leaf",
            data and by_leaf and results_lines(cards, by_leaf, data.weighted),
        ),
        ("Case", "Try a case", splits and case_lines(cards)),
        ("Importance", "Which columns matter", importance_lines(model)),
        ("Rules", "Rules", groups.rule_lines()),
        ("Tree", "The tree, node by node", tree_table_lines(cards)),
        ("Pruning", "How its size was chosen", pruning_lines(model)),
    ]
    shown = [
        (name, heading, body) for name, heading, lines in sections if (body := [*(lines or ())])
    ]
    script = _asset("page.js") + _asset("case.js")
    # The browser runs this one script and loads nothing, whatever text the model holds.
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    title = markup(title or f"What predicts {model.target.name}")
    links = "".join(f'<a href="#{name.lower()}">{name}</a>' for name, _, _ in shown)

    yield '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>{title}</title>\n<style>\n{_asset('page.css')}</style>\n</head>\n<body>"
    yield f"<header><h1>{title}</h1><p>{purpose(cards)}</p>{shaping(model)}</header>"
    yield f"<nav>{links}</nav>\n<main>"
    for name, heading, body in shown:
        yield f'<section id="{name.lower()}"><h2>{heading}</h2>'
        yield from body
        yield "</section>"
    yield f"</main>\n<script>{script}</script>\n</body>\n</html>"


def _asset(name: str) -> str:
    return files(__package__).joinpath("report", name).read_text("utf-8")

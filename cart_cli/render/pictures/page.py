"""One web page that needs no network: the picture, the tree, rules, importance and pruning."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from hashlib import sha256
from importlib.resources import files

from cart_cli.model.fitted import Fitted
from cart_cli.model.importance import gain_shares
from cart_cli.render.conditions import Branches, View
from cart_cli.render.figures import counted, facts, percent
from cart_cli.render.palette import ACCENT, class_colour
from cart_cli.render.pictures.cards import Cards, Stripe
from cart_cli.render.pictures.curve import curve_lines
from cart_cli.render.pictures.lettering import markup
from cart_cli.render.pictures.svg import picture_lines
from cart_cli.render.text.importance import GAIN_NOTE, NO_SPLITS, unused_note
from cart_cli.render.text.pruning import NOT_PRUNED, Curve
from cart_cli.render.text.tree_view import missing_note
from cart_cli.render.wording import ALL_ROWS, RuleWriter

MOST_ENDS_PICTURED = 9
MOST_ENDS_UNFOLDED = 40
MOST_RULES_OPEN = 500


def page_lines(model: Fitted, depth: int | None = None) -> Iterator[str]:
    view = View(Branches(model.tree), depth)
    cards = Cards(model, view)
    style, script = (
        files(__package__).joinpath(f"page.{end}").read_text("utf-8") for end in ("css", "js")
    )
    # The browser runs this one script and loads nothing, whatever text the model holds.
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    target = markup(model.target.name)
    sections = {
        "Overview": _overview(model, view),
        "Tree": _tree(cards),
        "Importance": _importance(model),
        "Pruning": _pruning(Curve(model)),
        "Rules": _rules(cards),
    }
    yield '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>{target}: a decision tree</title>\n<style>\n{style}</style>\n</head>\n<body>"
    yield f"<header><h1>{target}</h1>"
    yield _note(facts(model))
    yield "<nav>" + "".join(f'<a href="#{n.lower()}">{n}</a>' for n in sections) + "</nav></header>"
    for name, lines in sections.items():
        yield f'<section id="{name.lower()}"><h2>{name}</h2>'
        yield from lines
        yield "</section>"
    yield f"<script>{script}</script>\n</body>\n</html>"


def _depth_within(view: View, most_ends: int) -> int:
    """The greatest depth at which `view` has no more than `most_ends` ends."""
    depths = sorted(view.branches.depth[node] for node in view.nodes)
    most_nodes = 2 * most_ends - 1
    return depths[-1] if len(depths) <= most_nodes else depths[most_nodes] - 1


def _overview(model: Fitted, view: View) -> Iterator[str]:
    top = View(view.branches, _depth_within(view, MOST_ENDS_PICTURED))
    yield from picture_lines(model, top, titled=False)


def _tree(cards: Cards) -> Iterator[str]:
    """Rows stand side by side and only look nested, as browsers limit the depth of elements."""
    view, figures = cards.view, cards.figures
    unfolded = _depth_within(view, MOST_ENDS_UNFOLDED)
    if len(view.nodes) > 1:
        yield '<p class="tools"><button id="unfold">Unfold all</button>'
        yield '<button id="fold">Fold all</button></p>'
    rows = []
    for node in view.nodes:
        depth, label = view.branches.depth[node], markup(cards.condition(node))
        if not view.is_end(node):
            label = f'<button aria-expanded="{str(depth < unfolded).lower()}">{label}</button>'
        rows.append(
            f'<tr id="node-{node}" data-depth="{depth}"{" hidden" * (depth > unfolded)}>'
            f'<td class="branch" style="--depth:{depth}">{label}</td>'
            f"<td>{_prediction(cards, node)}</td>"
            f'<td class="number">{figures.rows[node]:,}</td>'
            f"<td>{_bar(cards.stripes(node))}</td>"
            f'<td class="faint">{markup(figures.training_rows(node))}</td>'
            f'<td class="number faint">{node}</td></tr>'
        )
    yield from _table(["Condition", "Predicts", "#Rows", "Training rows", "", "#Node"], rows)
    yield _note(cards.bar_note())
    if len(view.nodes) > 1:
        yield _note(missing_note(cards.model, view))


def _prediction(cards: Cards, node: int) -> str:
    figures = cards.figures
    if node in cards.view.cut:
        return f'<span class="faint">… {cards.view.cut[node]:,} leaves</span>'
    if not cards.view.branches.is_leaf(node):
        return ""
    text = f"<b>{markup(figures.prediction(node))}</b>"
    if not figures.classifies:
        return text
    swatch = f'<i class="swatch" style="background:{class_colour(figures.winner[node])}"></i>'
    return f"{swatch}{text}&nbsp;{markup(figures.confidence(node))}"


def _rules(cards: Cards) -> Iterator[str]:
    writer = RuleWriter(cards.model.columns)
    rows = []
    for node, path in cards.view.branches.paths(cards.view):
        clauses = (
            f"<span>{markup(test)}<small>{also}</small></span>"
            for test, also in map(writer.clause, path)
        )
        rows.append(
            f"<tr><td>{' <em>and</em> '.join(clauses) or ALL_ROWS}</td>"
            f"<td>{_prediction(cards, node)}</td>"
            f'<td class="number">{cards.figures.rows[node]:,}</td>'
            f'<td class="number"><a href="#node-{node}">{node}</a></td></tr>'
        )
    # A browser takes seconds to lay out thousands of rules, so it waits until they are wanted.
    yield f"<details{' open' * (len(rows) <= MOST_RULES_OPEN)}>"
    yield f'<summary class="faint">{counted(len(rows), "rule")}</summary>'
    yield from _table(["If", "Predicts", "#Rows", "#Node"], rows)
    yield "</details>"


def _importance(model: Fitted) -> Iterator[str]:
    shares = gain_shares(model)
    rows = [
        f'<tr><td>{markup(column)}</td><td class="number">{splits:,}</td>'
        f'<td class="number">{markup(percent(share))}</td>'
        f"<td>{_bar([Stripe(0, share / (shares[0].share or 1), ACCENT)])}</td></tr>"
        for column, share, splits in shares
        if splits
    ]
    if not rows:
        yield _note(NO_SPLITS)
        return
    yield from _table(["Column", "#Splits", "#Gain", ""], rows)
    yield from map(_note, [*unused_note(shares), GAIN_NOTE])


def _pruning(curve: Curve) -> Iterator[str]:
    if not curve.points:
        yield _note(NOT_PRUNED)
        return
    yield from curve_lines(curve)
    rows = [
        ('<tr class="chosen">' if point.step.chosen else "<tr>")
        + "".join(f'<td class="number">{text}</td>' for text in curve.texts(point))
        + f"<td><code>{markup(point.step.options)}</code></td></tr>"
        for point in curve.points
    ]
    validated = "#Validated" if curve.validated else ""
    yield from _table(["#Leaves", "#Training", validated, "Options for cart train"], rows)
    yield _note(curve.explanation())


def _table(headings: list[str], rows: Iterable[str]) -> Iterator[str]:
    """A heading that starts with # is for numbers."""
    cells = (
        f'<th class="number">{text[1:]}</th>' if text.startswith("#") else f"<th>{text}</th>"
        for text in headings
    )
    yield f'<div class="scroll"><table><thead><tr>{"".join(cells)}</tr></thead><tbody>'
    yield from rows
    yield "</tbody></table></div>"


def _bar(stripes: list[Stripe]) -> str:
    parts = (
        f'<i style="left:{start:.1%};width:{length:.1%};background:{colour}"></i>'
        for start, length, colour in stripes
    )
    return f'<span class="bar">{"".join(parts)}</span>'


def _note(text: str) -> str:
    return f'<p class="faint">{markup(text)}</p>'

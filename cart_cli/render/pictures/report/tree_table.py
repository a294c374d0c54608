"""Every node as a row of a table, with branches that fold."""

from collections.abc import Iterator

from cart_cli.render.pictures.cards import FORCED, Cards, EventCards
from cart_cli.render.pictures.layout import depth_within
from cart_cli.render.pictures.lettering import markup
from cart_cli.render.pictures.report.elements import bar, note, prediction, table

MOST_ENDS_UNFOLDED = 20


def tree_table_lines(cards: Cards) -> Iterator[str]:
    """Rows stand side by side and only look nested, as browsers limit the depth of elements."""
    view = cards.view
    unfolded = depth_within(view, MOST_ENDS_UNFOLDED)
    deepest = max(view.branches.depth[node] for node in view.ends)
    if deepest:
        yield '<p class="tools"><button id="unfold">Unfold all</button>'
        yield '<button id="fold">Fold all</button></p>'
    kind = "rates" if isinstance(cards, EventCards) else "mixes"
    yield f'<div class="{kind}" style="--deepest:{deepest}">'
    rows = [_row(cards, node, unfolded) for node in view.nodes]
    yield from table(["Condition", "Predicts", cards.bar_name, "#Rows", "#Node"], rows, False)
    yield "</div>"
    yield note(*cards.notes())


def _row(cards: Cards, node: int, unfolded: int) -> str:
    branches = cards.view.branches
    depth, label = branches.depth[node], markup(cards.condition(node))
    if node and cards.is_forced(branches.parent[node]):
        label += f' <small class="tag">{FORCED}</small>'
    if branches.is_leaf(node):
        answer = prediction(cards, node)
    else:
        answer = f'<span class="gist">{markup(cards.gist(node))}</span>'
    if node in cards.view.cut:
        label += f" <small>… {cards.view.cut[node]:,} leaves</small>"
    elif not branches.is_leaf(node):
        label = f'<button aria-expanded="{str(depth < unfolded).lower()}">{label}</button>'
    return (
        f'<tr id="node-{node}" data-depth="{depth}"{" hidden" * (depth > unfolded)}>'
        f'<td class="branch" style="--depth:{depth}">{label}</td><td>{answer}</td>'
        f"<td><div>{bar(cards.stripes(node))}<small>{markup(cards.bar_text(node))}</small></div></td>"
        f'<td class="number">{cards.figures.rows[node]:,}</td>'
        f'<td class="number faint">{node}</td></tr>'
    )

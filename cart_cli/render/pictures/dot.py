"""The tree in Graphviz's language."""

from collections.abc import Iterator

from cart_cli.model.fitted import Fitted
from cart_cli.render.figures import headline
from cart_cli.render.pictures.cards import Cards
from cart_cli.render.pictures.lettering import fitted
from cart_cli.render.terminal import visible
from cart_cli.render.text.tree_view import cut_note, missing_note


def dot_lines(model: Fitted, depth: int | None = None, title: str | None = None) -> Iterator[str]:
    view = (cards := Cards.of(model, depth)).view
    notes = [cards.figures.decision_note(), cards.figures.weights_note()]
    notes += [missing_note(model, view), cut_note(view)]
    texts = filter(None, [visible(title or ""), headline(model), *notes])
    caption = ["", *(line for text in texts for line in fitted(text, 12, 800, 3))]
    yield "digraph tree {"
    yield f'  graph [label={_label(caption)}, fontname="Helvetica", fontsize=12, ordering=out];'
    yield '  node [shape=box, style="rounded,filled", fontname="Helvetica", margin="0.15,0.08"];'
    yield '  edge [fontname="Helvetica", fontsize=12, color="#9aa5b1", arrowhead=none];'
    for node in view.nodes:
        card = cards.card(node)
        label = _label([*card.title_lines, *card.details, f"#{node}"])
        yield f'  {node} [label={label}, color="{card.colour}", fillcolor="{card.fill}"];'
        if node:
            lines = [f" {line} " for line in card.label]
            yield f"  {view.branches.parent[node]} -> {node} [label={_label(lines)}];"
    yield "}"


def _label(lines: list[str]) -> str:
    """Graphviz reads backslash codes and HTML entities even in a plain string."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'

"""One rule for each leaf: `cart show --rules`, and the reasons of `cart predict --explain`."""

from collections.abc import Iterator

from cart_cli.model.model import Model
from cart_cli.render.conditions import Branches, View
from cart_cli.render.figures import Figures, percent
from cart_cli.render.terminal import (
    UNLIMITED,
    Line,
    dim,
    note,
    screen_width,
    spans,
    table,
    width,
    wrapped,
)
from cart_cli.render.tree_view import hidden_notes, opening_lines
from cart_cli.render.wording import ALL_ROWS, RuleWriter

LEAST_ROOM = 30


def reasons(model: Model) -> list[str]:
    """By node: why a row ends at that leaf. The fixed first word keeps it from being a formula."""
    if model.tree.n_nodes == 1:
        return ["because the tree has no splits"]
    branches, writer = Branches(model.tree), RuleWriter(model.features)
    texts = [""] * model.tree.n_nodes
    for leaf, path in branches.paths(View(branches)):
        texts[leaf] = "because " + writer.sentence(path)
    return texts


def rule_lines(model: Model, depth: int | None = None, node: int = 0) -> Iterator[Line]:
    """A pipe gets each rule on one line. A terminal gets each condition on one."""
    view = View(Branches(model.tree), depth, node)
    figures, writer = Figures(model), RuleWriter(model.features)
    yield from opening_lines(model, view)

    headings, align = _headings(figures)
    rows = [[*map(dim, headings), dim("rule")]]
    rows += ([*_cells(figures, view, end), dim("if ")] for end in view.ends)
    starts = table(rows, align + "<")
    yield (heading := next(starts))
    margin, screen = width(heading) - len("rule"), screen_width()
    for start, (_, path) in zip(starts, view.branches.paths(view), strict=True):
        if not path:
            yield [*spans(start)[:-1], (ALL_ROWS, "")]
        elif screen == UNLIMITED:
            yield [*spans(start), (writer.sentence(path), "")]
        else:
            lead = [*spans(start), (" ", "")]
            for condition in path:
                test, also = writer.clause(condition)
                room = max(screen - margin - len("and "), LEAST_ROOM)
                for part in wrapped([(test, ""), (also, "dim")], room):
                    yield [*lead, *part]
                    lead = [(" " * (margin + len("and  ")), "")]
                lead = [(" " * margin + "and ", "dim")]

    notes = list(hidden_notes(view)) + ([figures.shrinkage_note()] if figures.shrunk else [])
    if notes:
        yield ""
    for text in notes:
        yield from note(text)


def _headings(figures: Figures) -> tuple[list[str], str]:
    if figures.classifies:
        return ["node", "rows", "predicts", "", "observed" if figures.shrunk else ""], ">><>>"
    return ["node", "rows", "predicts", "mean" if figures.shrunk else "", "sd"], ">>>>>"


def _cells(figures: Figures, view: View, node: int) -> list[Line]:
    cells: list[Line] = [dim(str(node)), f"{figures.rows[node]:,}"]
    if node in view.cut:
        return [*cells, dim(f"… {view.cut[node]:,} leaves"), "", ""]
    cells.append([(figures.prediction(node), figures.style(node))])
    if not figures.classifies:
        return [*cells, figures.mean(node) if figures.shrunk else "", dim(figures.spread(node))]
    observed = percent(figures.observed[node, figures.winner[node]]) if figures.shrunk else ""
    return [*cells, figures.confidence(node), dim(observed)]

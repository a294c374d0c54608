"""One rule for each leaf: `cart show --rules`, and the reasons of `cart predict --explain`."""

from collections.abc import Iterator

from cart_cli.model.fitted import Fitted
from cart_cli.render.conditions import Branches, View
from cart_cli.render.figures import Figures, counted
from cart_cli.render.terminal import UNLIMITED, Line, screen_width, table, wrapped
from cart_cli.render.text.node_columns import Field, prediction_fields, training_extras
from cart_cli.render.text.tree_view import closing_lines, hidden_notes, opening_lines
from cart_cli.render.wording import ALL_ROWS, RuleWriter

HANGING = " " * 6


def reasons(model: Fitted) -> list[str]:
    """By node: why a row ends at that leaf. The fixed first word keeps it from being a formula."""
    if model.tree.n_nodes == 1:
        return ["because the tree has no splits"]
    branches, writer = Branches(model.tree), RuleWriter(model.columns)
    texts = [""] * model.tree.n_nodes
    for leaf, path in branches.paths(View(branches)):
        texts[leaf] = writer.sentence(path, "because ")
    return texts


def rule_lines(model: Fitted, depth: int | None = None, node: int = 0) -> Iterator[Line]:
    """A pipe gets each rule on one line. A terminal gets each condition on one."""
    view, figures = View(Branches(model.tree), depth, node), Figures(model)
    yield from opening_lines(model, view)
    notes = list(hidden_notes(view))
    if screen_width() == UNLIMITED:
        extra = training_extras(figures, view)[-1]
        yield from _as_table(model, view, [*prediction_fields(figures, view), *extra.fields])
        notes.append(extra.note)
    else:
        yield from _as_paragraphs(model, view, figures)
    yield from closing_lines([*notes, figures.shrinkage_note()])


def _as_table(model: Fitted, view: View, fields: list[Field]) -> Iterator[Line]:
    writer = RuleWriter(model.columns)
    rows = [[*(field.heading for field in fields), "rule"]]
    for end, path in view.branches.paths(view):
        rows.append([*[field.cell(end) for field in fields], writer.sentence(path, "if ")])
    return table(rows, "".join(field.align for field in fields) + "<")


def _as_paragraphs(model: Fitted, view: View, figures: Figures) -> Iterator[Line]:
    writer, screen = RuleWriter(model.columns), screen_width()
    for end, path in view.branches.paths(view):
        if end != view.ends[0]:
            yield ""
        if not path:
            yield ALL_ROWS
        for position, (test, also) in enumerate(map(writer.clause, path)):
            lead = "and " if position else " if "
            yield from wrapped([(test, ""), (also, "dim")], screen, lead, HANGING)
        if end in view.cut:
            outcome = [(f"… {view.cut[end]:,} leaves", "dim")]
        else:
            outcome = [(figures.prediction(end), figures.style(end))]
            outcome += [(" " + figures.confidence(end), "")] if figures.classifies else []
        rows = counted(figures.rows[end], "training row")
        mix = figures.training_rows(end) + (", by weight" if figures.weighted else "")
        outcome.append((f"   node {end}, {rows}: {mix}", "dim"))
        yield from wrapped(outcome, screen, "  → ", HANGING)

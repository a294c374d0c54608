"""One rule for each leaf: `cart show --rules`, and the reasons of `cart predict --explain`."""

from collections.abc import Iterator

from cart_cli.model.model import Model
from cart_cli.render.conditions import Branches, View
from cart_cli.render.figures import Figures
from cart_cli.render.node_columns import Field, prediction_fields, training_extras
from cart_cli.render.terminal import (
    UNLIMITED,
    Line,
    dim,
    screen_width,
    spans,
    table,
    width,
    wrapped,
)
from cart_cli.render.tree_view import closing_lines, hidden_notes, opening_lines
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

    extra = training_extras(figures, view)[-1]
    fields = [*prediction_fields(figures, view), *extra.fields]
    fields.append(Field(dim("rule"), "<", lambda end: dim("if ") if end else ALL_ROWS))
    rows = [[field.heading for field in fields]]
    rows += ([field.cell(end) for field in fields] for end in view.ends)
    starts = table(rows, "".join(field.align for field in fields))
    yield (heading := next(starts))
    margin, screen = width(heading) - len("rule"), screen_width()
    room = max(screen - margin - len("and "), LEAST_ROOM)
    for start, (_, path) in zip(starts, view.branches.paths(view), strict=True):
        if not path:
            yield start
        elif screen == UNLIMITED:
            yield [*spans(start), (writer.sentence(path), "")]
        else:
            lead = [*spans(start), (" ", "")]
            for test, also in map(writer.clause, path):
                for part in wrapped([(test, ""), (also, "dim")], room, hanging=2):
                    yield [*lead, *part]
                    lead = [(" " * (margin + len("and ") + 2), "")]
                lead = [(" " * margin + "and ", "dim")]
    yield from closing_lines([*hidden_notes(view), extra.note, figures.shrinkage_note()])

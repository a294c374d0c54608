"""The columns of figures beside the nodes of a tree, or beside its rules."""

from collections.abc import Callable
from typing import NamedTuple

from cart_cli.render.conditions import View
from cart_cli.render.figures import Figures, amount, percent
from cart_cli.render.palette import class_style
from cart_cli.render.terminal import Line, Span, dim

# With more classes than this, a node names its commonest instead of giving every share.
MOST_CLASS_COLUMNS = 5


class Field(NamedTuple):
    heading: Line
    align: str
    cell: Callable[[int], Line]


class Extra(NamedTuple):
    """Columns about the training rows, and the note that explains them."""

    fields: list[Field]
    note: str


def size_fields(figures: Figures) -> list[Field]:
    return [
        Field(dim("node"), ">", lambda node: dim(str(node))),
        Field(dim("rows"), ">", lambda node: f"{figures.rows[node]:,}"),
    ]


def prediction_fields(figures: Figures, hidden: Callable[[int], Line | None]) -> list[Field]:
    """The answer and, for classes, its probability. `hidden` may give a node a text instead."""

    def prediction(node: int) -> Line:
        if (text := hidden(node)) is not None:
            return text
        return [("→ ", "dim"), (figures.prediction(node), figures.style(node))]

    def probability(node: int) -> Line:
        return percent(figures.value[node]) if hidden(node) is None else ""

    if not figures.classifies:
        return [Field(dim("predicts"), ">", prediction)]
    heading = dim("weighted" * figures.class_weighted)
    return [Field(dim("predicts"), "<", prediction), Field(heading, ">", probability)]


def training_extras(figures: Figures, view: View) -> list[Extra]:
    """Ways to describe each node's training rows, from the fullest to the narrowest."""

    def where_rows(field: Field) -> Field:
        return field._replace(cell=lambda node: field.cell(node) if figures.rows[node] else "")

    rows = f"the node's {'weighted ' if figures.weighted else ''}training rows"
    if figures.classifies:
        extras = _class_extras(figures, view, rows)
    else:
        extras = _rate_extras(figures) if figures.of_rates else _number_extras(figures, rows)
    return [Extra(list(map(where_rows, fields)), note) for fields, note in extras]


def _rate_extras(figures: Figures) -> list[Extra]:
    events = Field(dim("events"), ">", lambda node: dim(amount(figures.events(node))))
    exposure = Field(dim("exposure"), ">", lambda node: dim(amount(figures.exposure(node))))
    note = "A prediction is the rate of events for one unit of exposure."
    return [Extra([events, exposure], note)]


def _number_extras(figures: Figures, rows: str) -> list[Extra]:
    mean = Field(dim("mean"), ">", lambda node: dim(figures.mean(node)))
    sd = Field(dim("sd"), ">", lambda node: dim(figures.spread(node)))
    return [
        Extra([mean, sd], f"mean and sd (standard deviation) are those of {rows}."),
        Extra([mean], f"mean is that of {rows}.")
        if figures.shrunk
        else Extra([sd], f"sd is the standard deviation of {rows}."),
    ]


def _class_extras(figures: Figures, view: View, rows: str) -> list[Extra]:
    def share_field(index: int) -> Field:
        heading = [(figures.classes[index], class_style(index))]
        return Field(heading, ">", lambda node: dim(percent(figures.observed[node, index])))

    def all_shares(node: int) -> Line:
        parts: list[Span] = []
        for index, share in enumerate(figures.observed[node].tolist()):
            text = (
                "<1" if 0 < share <= 0.005 else f"{min(share, 0.99 if share < 1 else 1) * 100:.0f}"
            )
            parts += [("/", "dim"), (text, class_style(index) if share else "dim")]
        return parts[1:]

    def commonest(node: int) -> Line:
        shares = figures.commonest(node, 2)
        return dim(", ".join(f"{percent(share)} {figures.classes[i]}" for i, share in shares))

    def observed(node: int) -> Line:
        share = figures.observed[node, figures.winner[node]]
        return dim(percent(share)) if view.branches.is_leaf(node) else ""

    narrowest = Extra([], "")
    if figures.shrunk:
        note = f"observed is the predicted class's share of {rows}."
        narrowest = Extra([Field(dim("observed"), ">", observed)], note)
    if len(figures.classes) > MOST_CLASS_COLUMNS:
        field = Field(dim("commonest"), "<", commonest)
        return [Extra([field], f"commonest gives the two largest classes of {rows}."), narrowest]
    return [
        Extra(
            [share_field(index) for index in range(len(figures.classes))],
            f"Under each class is its share of {rows}.",
        ),
        Extra(
            [Field(dim("mix"), ">", all_shares)],
            f"mix is the percentage of {' / '.join(figures.classes)} in {rows}.",
        ),
        narrowest,
    ]

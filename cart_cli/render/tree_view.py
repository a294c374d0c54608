"""The indented tree that `cart show` prints."""

from collections.abc import Iterator

from cart_cli.model.model import Model
from cart_cli.render.conditions import Branches, View
from cart_cli.render.figures import Figures, counted, headline, percent
from cart_cli.render.palette import class_style
from cart_cli.render.terminal import UNLIMITED, Line, dim, note, screen_width, table, width
from cart_cli.render.wording import ALL_ROWS, RuleWriter, words

# With more classes than this, a node names its commonest instead of giving a column to each.
MOST_CLASS_COLUMNS = 5
LEAST_ROOM = 24  # for a condition, however narrow the terminal


def tree_lines(
    model: Model, depth: int | None = None, node: int = 0, *, brief: bool = False
) -> Iterator[Line]:
    """The tree from `node`, `depth` levels deep. `brief` leaves out the title and most notes."""
    view = View(Branches(model.tree), depth, node)
    figures = Figures(model)
    if not brief:
        yield from opening_lines(model, view)

    headings, align = _headings(figures)
    cells = [_cells(figures, view, shown) for shown in view.nodes]
    labels, shortened = _labels(model, view, UNLIMITED)
    if (screen := screen_width()) != UNLIMITED:
        room = screen - _table_width(headings, cells, align)
        if room < max(map(width, labels)):
            if figures.classifies and len(figures.classes) <= MOST_CLASS_COLUMNS:
                headings = _headings(figures, longest=5)[0]
            labels, shortened = _labels(model, view, screen - _table_width(headings, cells, align))
    rows = [[label, *row] for label, row in zip(["", *labels], [headings, *cells], strict=True)]
    yield from table(rows, "<" + align)

    notes = list(hidden_notes(view)) + ([] if brief else list(_notes(model, figures, view)))
    if shortened and not brief:
        notes.append("Long lists of levels are cut to fit. --rules gives them whole.")
    if notes:
        yield ""
    for text in notes:
        yield from note(text)


def opening_lines(model: Model, view: View) -> Iterator[Line]:
    yield [(headline(model), "bold")]
    if view.top:
        path = RuleWriter(model.features).sentence(view.branches.path(view.top))
        yield [(f"Node {view.top} holds the rows where ", "dim"), (path, "")]
    yield ""


def hidden_notes(view: View) -> Iterator[str]:
    if view.cut:
        largest = max(view.cut, key=view.cut.__getitem__)
        yield (
            f"{sum(view.cut.values()):,} leaves are hidden under {counted(len(view.cut), 'node')}."
            f" To see more, give cart show a larger --depth, or --node {largest}."
        )
    if view.top:
        outside = (len(view.branches.parent) - view.branches.last_below(view.top) + view.top) // 2
        yield f"Hidden outside node {view.top}: {counted(outside, 'leaf', 'leaves')}."


def missing_note(model: Model, view: View) -> str:
    """Where the cells go that no branch names."""
    splits = [node for node in view.nodes if not view.is_end(node)]
    by_level = any(model.features[view.branches.column[node]].levels for node in splits)
    weight, right = model.tree.weight, model.tree.right
    return (
        f"A missing value {'or a level ' if by_level else ''}that neither branch names follows"
        f" the one with more {'weight' if model.record.weighted else 'rows'}"
        + (
            ", or the first if they tie."
            if any(weight[1:][splits] == weight[right[splits]])
            else "."
        )
    )


def _notes(model: Model, figures: Figures, view: View) -> Iterator[str]:
    what = "class shares" if figures.classifies else "mean and standard deviation"
    weighted = "weighted " if figures.weighted else ""
    yield f"On the right: the {weighted}{what} of each node's training rows."
    if figures.shrunk:
        yield figures.shrinkage_note()
    if len(view.nodes) > 1:
        yield missing_note(model, view)


def _table_width(headings: list[Line], cells: list[list[Line]], align: str) -> int:
    return 2 + max(map(width, table([headings, *cells], align)))


def _labels(model: Model, view: View, room: int) -> tuple[list[Line], bool]:
    """Each node's guide lines and condition, and whether any was cut short to fit `room`."""
    branches = view.branches
    labels: list[Line] = [f"node {view.top}" if view.top else ALL_ROWS]
    shortened, indent = False, ""
    for node in view.nodes[1:]:
        indent = indent[: 4 * (branches.depth[node] - branches.depth[view.top] - 1)]
        guide = indent + ("├── " if branches.is_left(node) else "└── ")
        indent += "│   " if branches.is_left(node) else "    "
        condition = branches.seen(node)
        column = model.features[condition.column]
        test, also = words(column, condition)
        also = also and " " + also
        if len(guide) + len(test) + len(also) > room:
            short = words(column, condition, max(room - len(guide) - len(also), LEAST_ROOM))[0]
            shortened |= short != test
            test = short
        labels.append([(guide, "dim"), (test, ""), (also, "italic")])
    return labels, shortened


def _headings(figures: Figures, longest: int = UNLIMITED) -> tuple[list[Line], str]:
    headings: list[Line] = [dim(text) for text in ("node", "rows", "predicts")]
    if not figures.classifies:
        return [*headings, dim("mean"), dim("sd"), ""], ">>>>><"
    if len(figures.classes) > MOST_CLASS_COLUMNS:
        return [*headings, "", dim("commonest"), ""], ">><><<"
    names = [n if len(n) <= longest else n[: longest - 1] + "…" for n in figures.classes]
    if len(set(names)) < len(names):
        names = figures.classes
    headings += ["", *([(name, class_style(index))] for index, name in enumerate(names)), ""]
    return headings, ">><>" + ">" * len(names) + "<"


def _cells(figures: Figures, view: View, node: int) -> list[Line]:
    cells: list[Line] = [dim(str(node)), f"{figures.rows[node]:,}"]
    leaf = view.branches.is_leaf(node)
    style = "" if leaf else "dim"
    if leaf:
        cells.append([("→ ", "dim"), (figures.prediction(node), figures.style(node))])
    else:
        cells.append(dim(f"… {view.cut[node]:,} leaves") if node in view.cut else "")
    if not figures.classifies:
        return [*cells, [(figures.mean(node), style)], dim(figures.spread(node))]
    cells.append(figures.confidence(node) if leaf else "")
    if len(figures.classes) > MOST_CLASS_COLUMNS:
        parts = [f"{percent(s)} {figures.classes[i]}" for i, s in figures.commonest(node, 2)]
        return [*cells, dim(", ".join(parts))]
    return cells + [dim(percent(share)) for share in figures.observed[node].tolist()]

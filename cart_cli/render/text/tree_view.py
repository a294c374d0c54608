"""The indented tree that `cart show` prints."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cart_cli.core.split import SplitKind
from cart_cli.data.schema import Column
from cart_cli.model.fitted import Fitted
from cart_cli.render.conditions import Branches, Condition, View, surrogates_of
from cart_cli.render.figures import Figures, counted, percent, title
from cart_cli.render.terminal import (
    UNLIMITED,
    Line,
    dim,
    headings,
    note,
    screen_width,
    table,
    width,
    wrapped,
)
from cart_cli.render.text.node_columns import (
    Extra,
    Field,
    prediction_fields,
    size_fields,
    training_extras,
)
from cart_cli.render.wording import (
    ALL_ROWS,
    RuleWriter,
    condition_text,
    is_cut_short,
    name_text,
    surrogate_text,
    words,
)

LEAST_ROOM = 16  # a condition with less than this is left for the terminal to wrap
ROOM_FOR_LEVELS = 20  # what a list of levels asks for, after the column's name
LINES_OF_LEVELS = 2
WIDEST_ALIGNED = 100  # in a pipe, a longer condition pushes its own figures along
FORCED = " (forced)"
CUT_NOTE = "Long lists of levels are cut short. --json gives them whole."


class Indent(NamedTuple):
    dash: str  # between a guide line and its condition
    most_depth: int  # past this, it starts again from the left


# Each is tried in turn, until the tree fits the terminal.
INDENTS = Indent("── ", 40), Indent(" ", 40), Indent(" ", 12)


class BranchLine(NamedTuple):
    guide: str
    hanging: str  # the guide for the lines that follow
    column: Column
    condition: Condition
    forced: bool


def tree_lines(
    model: Fitted, depth: int | None = None, node: int | None = None, *, brief: bool = False
) -> Iterator[Line]:
    """The tree from `node`, `depth` splits deep. `brief` leaves out the title and most notes."""
    view, figures = View(Branches(model.tree), depth, node or 0), Figures(model)
    if not brief:
        yield from opening_lines(model, view)

    def hidden(shown: int) -> Line | None:
        if shown in view.cut:
            return dim(f"… {view.cut[shown]:,} leaves")
        return None if view.branches.is_leaf(shown) else ""

    main = size_fields(figures) + prediction_fields(figures, hidden)
    extras = training_extras(figures, view)
    for indent in INDENTS:
        branches = list(_branches(model, view, indent))
        extra, room, fits = _fitting(main, extras, branches, view)
        if fits:
            break
    fields = main + extra.fields
    labels = [_label(branch, room, 1 if brief else LINES_OF_LEVELS) for branch in branches]
    rows: list[list[Line]] = [["", *(field.heading for field in fields)]]
    top: list[Line] = [f"node {node}" if node else ALL_ROWS]
    for shown, lines in zip(view.nodes, [top, *labels], strict=True):
        rows.append([lines[0], *[field.cell(shown) for field in fields]])
        rows += ([line] for line in lines[1:])
    align = "<" + "".join(field.align for field in fields)
    yield from table(rows, align, WIDEST_ALIGNED if room == UNLIMITED else max(room, LEAST_ROOM))

    if brief:
        how = "shrunk toward the nodes above" if model.record.shrink else "kept in order"
        notes = [extra.note + f" Predictions are {how}." * figures.shrunk]
        notes += [figures.decision_note(), figures.weights_note()]
    else:
        if node is not None:
            yield from _surrogate_lines(model, node)
        notes = [*hidden_notes(view), extra.note, figures.decision_note(), figures.weights_note()]
        if any(branch.forced for branch in branches):
            notes.append(f"{FORCED.strip()} marks a split that a person chose.")
        if any(branch.guide.startswith("+") for branch in branches):
            notes.append(f"A line that starts with +{indent.most_depth} is that much deeper.")
        if any(_is_cut(branch, room) for branch in branches):
            notes.append(CUT_NOTE)
        notes += [figures.monotone_note(), figures.shrinkage_note(), missing_note(model, view)]
        if node is None and np.isin(model.tree.surrogates.node, view.nodes).any():
            notes[-1] += " --node lists a split's surrogates."
    yield from closing_lines(notes)


def opening_lines(model: Fitted, view: View) -> Iterator[Line]:
    yield title(model)
    if view.top:
        path = RuleWriter(model.columns).sentence(view.branches.path(view.top))
        line = [(f"Node {view.top} holds the rows where", "dim"), (" " + path, "")]
        yield from wrapped(line, screen_width())
    yield ""


def cut_note(view: View) -> str:
    if not view.cut:
        return ""
    return f"{sum(view.cut.values()):,} leaves are hidden under {counted(len(view.cut), 'node')}."


def hidden_notes(view: View) -> Iterator[str]:
    if view.cut:
        largest = max(view.cut, key=view.cut.__getitem__)
        yield f"{cut_note(view)} For more: cart show with a larger --depth, or --node {largest}."
    if view.top:
        outside = view.branches.leaves_below[0] - view.branches.leaves_below[view.top]
        yield f"Hidden outside node {view.top}: {counted(outside, 'leaf', 'leaves')}."


def missing_note(model: Fitted, view: View, part: str = "branch") -> str:
    """Where the cells go that no branch, or no rule, names."""
    tree, splits = model.tree, [node for node in view.nodes if not view.is_end(node)]
    if not splits:
        return ""
    ties = any(tree.weight[1:][splits] == tree.weight[tree.right[splits]])
    amount = "exposure" if model.criterion.of_rates else "weight"
    larger = f"the {'one' if part == 'branch' else 'branch'} with more "
    larger += amount if model.record.weighted else "rows"
    if (tree.missing_left != tree.with_default_sides().missing_left)[splits].any():
        larger += " when the tree was grown"
    elif ties:
        larger += ", or the first if they tie"
    by_level = [node for node in splits if tree.kind[node] == SplitKind.SUBSET]
    text = f"A missing value {'or level ' * bool(by_level)}that no {part} names follows {larger}."
    if np.isin(tree.surrogates.node, splits).any():
        text = f"A missing value that no {part} names follows a surrogate split, or else {larger}."
        text += " A new level takes that branch too." * bool(by_level)
    exception = " At a forced split, a new level goes with those that were not named."
    return text + exception * bool(tree.forced[by_level].any())


def _surrogate_lines(model: Fitted, node: int) -> Iterator[Line]:
    if not (indices := surrogates_of(model.tree, node)):
        return
    name = name_text(model.columns[model.tree.column[node]])
    rows = [headings(f"surrogates for {name} at node {node}", "agreement")]
    for index in indices:
        rows.append([surrogate_text(model, index), percent(model.tree.surrogates.agreement[index])])
    yield ""
    yield from table(rows, "<>")
    yield from note(
        f"Where {name} is missing, the first of these that has a value decides: a row that meets it"
        f" goes to node {node + 1}. Agreement is the share of training rows that it sends the same"
        " way as the split."
    )


def closing_lines(notes: list[str]) -> list[Line]:
    return ["", *note(*notes)] if any(notes) else []


def _branches(model: Fitted, view: View, indent: Indent) -> Iterator[BranchLine]:
    branches, gap = view.branches, " " * len(indent.dash)
    guides: list[str] = []  # for each depth above the node, the line that passes by it
    for node in view.nodes[1:]:
        depth, left = branches.depth[node] - branches.depth[view.top] - 1, branches.is_left(node)
        skipped = depth - depth % indent.most_depth
        start = (f"+{skipped} " if skipped else "") + "".join(guides[skipped:depth])
        guides[depth:] = [("│" if left else " ") + gap]
        hanging = start + guides[depth] + ("  " if view.is_end(node) else "│ ")
        condition, forced = branches.seen(node), branches.forced[branches.parent[node]]
        guide = start + ("├" if left else "└") + indent.dash
        yield BranchLine(guide, hanging, model.columns[condition.column], condition, forced)


def _fitting(
    main: list[Field], extras: list[Extra], branches: list[BranchLine], view: View
) -> tuple[Extra, int, bool]:
    """The fullest figures that leave room for the conditions, that room, and if it is enough."""
    if (screen := screen_width()) == UNLIMITED:
        return extras[0], UNLIMITED, True

    def taken(fields: list[Field]) -> int:
        return sum(2 + max(map(width, [f.heading, *map(f.cell, view.nodes)])) for f in fields)

    wanted = len(ALL_ROWS)
    for guide, _, column, condition, forced in branches:
        text = width(condition_text(column, condition))
        if column.levels:
            text = min(text, width(column.name) + ROOM_FOR_LEVELS)
        wanted = max(wanted, len(guide) + text + len(FORCED) * forced)
    screen -= taken(main)
    rooms = [(extra, screen - taken(extra.fields)) for extra in extras]
    roomiest = max(rooms, key=lambda choice: choice[1])
    extra, room = next((choice for choice in rooms if choice[1] >= wanted), roomiest)
    return extra, room, room >= wanted


def _words(branch: BranchLine, room: int, n_lines: int) -> tuple[str, str]:
    if room == UNLIMITED:
        return words(branch.column, branch.condition)
    # Some of each later line is lost to the indent, and to breaking between words.
    letters = max(room - len(branch.guide), 28) * n_lines - 6 * (n_lines - 1)
    return words(branch.column, branch.condition, letters)


def _is_cut(branch: BranchLine, room: int) -> bool:
    return is_cut_short(_words(branch, room, LINES_OF_LEVELS)[0])


def _label(branch: BranchLine, room: int, n_lines: int) -> list[Line]:
    test, also = _words(branch, room, n_lines)
    columns = room if room - len(branch.guide) >= LEAST_ROOM else UNLIMITED
    text = [(test, ""), (also and " " + also, "italic"), (FORCED * branch.forced, "dim")]
    return wrapped(text, columns, branch.guide, branch.hanging)

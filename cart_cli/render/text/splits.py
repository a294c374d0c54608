"""`cart splits`: the gain of each split, with the figures to check it by hand."""

from collections.abc import Iterator, Sequence
from typing import Any

from cart_cli.data.schema import Column, Kind
from cart_cli.model.proposals import Proposal
from cart_cli.model.rivals import Rival, Rivals
from cart_cli.render.conditions import Branches
from cart_cli.render.figures import counted, denoised, percent
from cart_cli.render.terminal import (
    Line,
    bar,
    dim,
    headings,
    note,
    screen_width,
    table,
    width,
    wrapped,
)
from cart_cli.render.wording import level_text, name_text, threshold_text, words

BAR_COLUMNS = 14
OPPOSITES = {"<": "≥", "≥": "<", ">": "≤", "≤": ">", "=": "≠", "≠": "="}


def ranking_lines(rivals: Rivals) -> Iterator[Line]:
    splits = rivals.ranked()
    yield from _heading(rivals)
    number = _number_format(rivals)
    found = [split for split in splits if split.divides]
    figures = [headings("yes", "no", "gain", "share")]
    for split in found:
        drawn = bar(split.share, found[0].share, BAR_COLUMNS)
        sizes = [f"{rows:,}" for rows in split.stump.rows[1:]]
        figures.append([*sizes, format(split.gain, number), percent(split.share), drawn])
    if found:
        room = max(screen_width() - 2 - max(map(width, table(figures, ">>>><"))), 24)
        rows = [[dim("best split"), *figures[0]]]
        for split, cells in zip(found, figures[1:], strict=True):
            first, *rest = wrapped(_condition(split, room), room, hanging="  ")
            rows += [[first, *cells], *([part] for part in rest)]
        yield from table(rows, "<>>>><")
        yield ""
        yield from note(
            "yes and no count the rows. Gain is the impurity less the weighted impurities of the"
            " two sides, and share is its part of the impurity. --at shows the working."
            " The top row is the first split of cart train --prune none."
        )
    if not rivals.root.impurity[0]:
        yield "Every row has the same target, so there is nothing to gain."
    elif whole := [name_text(split.column) for split in splits if not split.divides]:
        yield from note(f"Nothing to split in: {', '.join(whole)}.")


def working_lines(rivals: Rivals, proposals: Sequence[Proposal]) -> Iterator[Line]:
    yield from _heading(rivals)
    number, classes = _number_format(rivals), rivals.data.target.levels
    weighted = rivals.rows.roles.get("weight") is not None
    for position, proposal in enumerate(proposals):
        split, missing_passes = rivals.scored(proposal)
        stump, best = split.stump, rivals.best(proposal.column)
        sides = _sides(split.column, proposal, missing_passes)
        rows = [headings("", "rows", "weight" * weighted, "impurity", *(classes or ["mean"]))]
        for node, side in enumerate(["all rows", *sides][: stump.n_nodes]):
            weight, observed = stump.weight[node], stump.observed[node]
            mean = denoised(observed[0], stump.impurity[node])
            amounts = [f"{x:.8g}" for x in (observed * weight if classes else [mean])]
            sizes = [f"{stump.rows[node]:,}", f"{weight:.8g}" * weighted]
            rows.append([side, *sizes, format(stump.impurity[node], number), *amounts])
        if position:
            yield ""
        yield from table(rows, "<" + ">" * (len(rows[0]) - 1))
        yield ""
        working = f"0, as {sides[0]} does not divide the rows"
        if split.divides:
            whole, *parts = (f"{weight:.8g}" for weight in stump.weight)
            before, *after = (format(impurity, number) for impurity in stump.impurity)
            terms = [f"{part}/{whole} × {x}" for part, x in zip(parts, after, strict=True)]
            working = f"{' − '.join([before, *terms])} = {split.gain:{number}}"
        yield [(f"gain = {working}", "bold")]
        if missing_passes is not None:
            yield from note("As in training, missing values go to the side where they gain more.")
        if best.divides:
            yield from note(f"This column's best is {_condition(best)}: {best.gain:{number}}.")


def ranking_document(rivals: Rivals) -> dict[str, Any]:
    splits = rivals.ranked()
    entries = [_entry(split, _condition(split)) for split in splits if split.divides]
    whole = [split.column.name for split in splits if not split.divides]
    return _document(rivals, entries) | {"no_split": whole}


def working_document(rivals: Rivals, proposals: Sequence[Proposal]) -> dict[str, Any]:
    entries = []
    for proposal in proposals:
        split, missing_passes = rivals.scored(proposal)
        entries.append(_entry(split, _sides(split.column, proposal, missing_passes)[0]))
    return _document(rivals, entries)


def _document(rivals: Rivals, entries: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "target": rivals.data.target.name,
        "criterion": rivals.criterion.name,
        "rows": len(rivals.rows.y),
        "impurity": float(rivals.root.impurity[0]),
        "splits": entries,
    }


def _entry(split: Rival, condition: str) -> dict[str, Any]:
    stump = split.stump
    sides = [
        {"rows": int(rows), "weight": float(weight), "impurity": float(impurity)}
        for rows, weight, impurity in zip(stump.rows, stump.weight, stump.impurity, strict=True)
    ]
    entry = {"column": split.column.name, "condition": condition, "gain": split.gain}
    return entry | dict(zip(("yes", "no"), sides[1:], strict=False))


def _heading(rivals: Rivals) -> Iterator[Line]:
    impurity = format(rivals.root.impurity[0], _number_format(rivals))
    facts = [name_text(rivals.data.target), counted(len(rivals.rows.y), "row")]
    yield [(" · ".join([*facts, f"{rivals.criterion.title} {impurity}"]), "bold")]
    if blank := rivals.data.n_blank_target:
        yield dim(f"Left out: {counted(blank, 'row')} with a blank target.")
    yield ""


def _number_format(rivals: Rivals) -> str:
    impurity = rivals.root.impurity[0]
    if impurity == 0 or 1e-3 <= impurity < 1e4:
        return ".6f"
    return ",.2f" if 1e4 <= impurity < 1e13 else ".6e"


def _condition(split: Rival, room: int | None = None) -> str:
    return " ".join(words(split.column, Branches(split.stump).seen(1), room)).rstrip()


def _sides(column: Column, proposal: Proposal, missing_passes: bool | None) -> list[str]:
    """The proposal and its opposite, in words."""
    name, sides = name_text(column), []
    for sign, passing in ((proposal.sign, True), (OPPOSITES[proposal.sign], False)):
        if not proposal.values:
            test = "is missing" if sign == "=" else "is not missing"
        elif column.kind is not Kind.CATEGORY:
            test = f"{sign} {threshold_text(column, proposal.values[0])}"
        else:
            levels = ", ".join(level_text(column.levels[int(index)]) for index in proposal.values)
            several = f"{'in' if sign == '=' else 'not in'} {{{levels}}}"
            test = several if len(proposal.values) > 1 else f"{sign} {levels}"
        sides.append(f"{name} {test}" + " or missing" * (missing_passes is passing))
    return sides

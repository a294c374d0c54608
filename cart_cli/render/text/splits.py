"""`cart splits`: the gain of each split, with the figures to check it by hand."""

from collections.abc import Iterator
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
from cart_cli.render.wording import RuleWriter, level_text, name_text, threshold_text, words

BAR_COLUMNS = 14
OWN_MARK = " (in the tree)"
OPPOSITES = {"<": "≥", "≥": "<", ">": "≤", "≤": ">", "=": "≠", "≠": "="}


def ranking_lines(rivals: Rivals) -> Iterator[Line]:
    splits, own = rivals.ranked(), rivals.own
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
            text = [(_condition(split, room), ""), (OWN_MARK * split.is_like(own), "bold")]
            first, *rest = wrapped(text, room, hanging="  ")
            rows += [[first, *cells], *([part] for part in rest)]
        yield from table(rows, "<>>>><")
        yield ""
        yield from note(
            "yes and no count the rows. Gain is the impurity less the weighted impurities of the"
            " two sides, and share is its part of the impurity. --at shows the working."
            + _ranking_note(rivals)
        )
    if not rivals.root.impurity[0]:
        yield "Every row has the same target, so there is nothing to gain."
    elif whole := [name_text(split.column) for split in splits if not split.divides]:
        yield from note(f"Nothing to split in: {', '.join(whole)}.")


def _ranking_note(rivals: Rivals) -> str:
    if rivals.model is None:
        return " The top row is the first split of cart train --prune none."
    guard = " The guard charges for a list of levels, so the tree may take a lower row."
    has_levels = rivals.rules.guarded and rivals.dataset.n_levels.max() > 2
    monotone = " Splits that monotone columns forbid are left out." * bool(rivals.rules.directions)
    return guard * bool(has_levels) + monotone


def working_lines(rivals: Rivals) -> Iterator[Line]:
    yield from _heading(rivals)
    number, classes = _number_format(rivals), rivals.table.target.levels
    weighted, of_rates = rivals.dataset.weights is not None, rivals.rules.criterion.of_rates
    weight_name, mean_name = ("exposure", "rate") if of_rates else ("weight", "mean")
    for position, proposal in enumerate(rivals.proposals):
        split, missing_passes = rivals.scored(proposal)
        stump, best = split.stump, rivals.best(proposal.place)
        sides = _sides(split.column, proposal, missing_passes)
        rows = [headings("", "rows", weight_name * weighted, "impurity", *(classes or [mean_name]))]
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
        if own := rivals.own:
            yield from note(f"The tree's own split is {_condition(own)}: {own.gain:{number}}.")


def splits_document(rivals: Rivals) -> dict[str, Any]:
    document: dict[str, Any] = {
        "target": rivals.table.target.name,
        "criterion": rivals.rules.criterion.name,
        "rows": len(rivals.dataset.y),
        "impurity": float(rivals.root.impurity[0]),
    }
    if rivals.model is not None:
        own = rivals.own
        document |= {"node": rivals.node, "in_tree": own and _entry(own, _condition(own))}
    if rivals.proposals:
        return document | {"splits": [_proposed(rivals, each) for each in rivals.proposals]}
    splits = rivals.ranked()
    entries = [_entry(split, _condition(split)) for split in splits if split.divides]
    whole = [split.column.name for split in splits if not split.divides]
    return document | {"splits": entries, "no_split": whole}


def _proposed(rivals: Rivals, proposal: Proposal) -> dict[str, Any]:
    split, missing_passes = rivals.scored(proposal)
    return _entry(split, _sides(split.column, proposal, missing_passes)[0])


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
    facts = [name_text(rivals.table.target), counted(len(rivals.dataset.y), "row")]
    facts[1:1] = [f"node {rivals.node}"] if rivals.model else []
    yield [(" · ".join([*facts, f"{rivals.rules.criterion.title} {impurity}"]), "bold")]
    if rivals.model and rivals.node:
        path = Branches(rivals.model.tree).path(rivals.node)
        where = [("The rows where", "dim"), (" " + RuleWriter(rivals.columns).sentence(path), "")]
        yield from wrapped(where, screen_width())
    if blank := rivals.table.n_blank_target:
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

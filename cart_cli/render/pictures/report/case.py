"""A form for one case, and the tree as data for case.js, which follows it."""

import json
import math
from collections.abc import Iterator
from typing import Any

from cart_cli.core.split import SplitKind, Splits
from cart_cli.data.cells.date_text import DAY, MINUTE
from cart_cli.data.cells.number_text import missing_codes
from cart_cli.data.schema import UNSEEN, Column, Kind
from cart_cli.render.figures import counted
from cart_cli.render.pictures.cards import Cards
from cart_cli.render.pictures.lettering import markup
from cart_cli.render.pictures.report.elements import breakable, note
from cart_cli.render.wording import level_text, name_text


def case_lines(cards: Cards) -> Iterator[str]:
    model, tree = cards.model, cards.model.tree
    by_depth = sorted(tree.inner().tolist(), key=cards.view.branches.depth.__getitem__)
    needed = dict.fromkeys(model.sources[tree.column[by_depth]].tolist())
    yield '<div class="pair"><form><div class="fields">'
    yield from (_field(index, model.features[index]) for index in needed)
    yield "</div>"
    if stand_ins := [index for index in model.inputs if index not in needed]:
        yield f"<details><summary>{counted(len(stand_ins), 'column')} that can stand in for blanks"
        yield '</summary><div class="fields">'
        yield from (_field(index, model.features[index]) for index in stand_ins)
        yield "</div></details>"
    yield '<p class="tools"><button type="reset">Clear</button></p></form>'
    yield '<div id="answer" aria-live="polite"></div></div>'
    yield note("The case's path reads only the marked fields. What you type stays on this page.")
    # With no < left in it, no text can end the element.
    data = json.dumps(_tree_data(cards), separators=(",", ":"), allow_nan=False)
    yield '<script type="application/json">' + data.replace("<", "\\u003c") + "</script>"


def _field(index: int, column: Column) -> str:
    name, label = f'name="{index}"', name_text(column)
    if levels := column.levels or column.order:
        texts = {"": "", **{str(at): level_text(level) for at, level in enumerate(levels)}}
        if column.levels:
            texts[str(UNSEEN)] = "(any other)"
        options = (f'<option value="{at}">{markup(text)}</option>' for at, text in texts.items())
        control = f"<select {name}>{''.join(options)}</select>"
    elif column.kind is Kind.NUMBER:
        # Not type=number, in which a browser drops a comma that it does not expect.
        codes = " ".join(map(repr, missing_codes(column.blanks, column.decimal)))
        control = (
            f'<input {name} data-mark="{markup(column.decimal or ".")}" data-blanks="{codes}">'
        )
        label += f" ({column.unit})" if column.unit else ""
    elif column.kind is Kind.DATE and column.step == DAY:
        control = f'<input {name} type="date">'
    else:
        kind = "time" if column.kind is Kind.TIME else "datetime-local"
        control = f'<input {name} type="{kind}" step="{60 if column.step >= MINUTE else "any"}">'
    return f"<label><span>{breakable(label)}</span>{control}</label>"


def _tree_data(cards: Cards) -> dict[str, Any]:
    """All of the tree, even where the page shows only its top."""
    model, tree, figures = cards.model, cards.model.tree, cards.figures
    nodes: list[dict[str, Any]] = [
        {"condition": cards.condition(node), "rows": counted(rows, "training row")}
        for node, rows in enumerate(figures.rows)
    ]
    for node, split in zip(tree.inner(), _tests(tree.splits.take(tree.inner())), strict=True):
        nodes[node] |= split | {
            "right": int(tree.right[node]),
            "missingLeft": bool(tree.missing_left[node]),
            "defaultLeft": bool(tree.default_left[node]),
            "surrogates": [],
        }
    surrogates = tree.surrogates
    for at, test in enumerate(_tests(surrogates.splits)):
        test["flipped"] = bool(surrogates.flipped[at])
        nodes[surrogates.node[at]]["surrogates"].append(test)
    for node, entry in enumerate(nodes):
        if "right" not in entry:
            entry |= {"prediction": figures.prediction(node), "chance": cards.chance(node)}
    columns = {}
    for index in model.router.columns.tolist():
        part, field = model.date_part(index), int(model.sources[index])
        name = name_text(model.features[field])
        columns[index] = {"name": name, "field": field, "part": part and part.period}
    return {"target": figures.target, "columns": columns, "nodes": nodes}


def _tests(splits: Splits) -> Iterator[dict[str, Any]]:
    """A test with neither levels nor a threshold sends every present value left."""
    for at, column in enumerate(splits.column.tolist()):
        if splits.kind[at] == SplitKind.SUBSET:
            listed = slice(*splits.level_start[at : at + 2])
            sides = zip(
                splits.level[listed].tolist(), splits.level_left[listed].tolist(), strict=True
            )
            yield {"column": column, "levels": dict(sides)}
        else:
            threshold = float(splits.threshold[at])
            yield {"column": column, "below": threshold if math.isfinite(threshold) else None}

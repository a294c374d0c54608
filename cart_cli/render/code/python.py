"""The tree as a Python module that needs only the standard library."""

import inspect
import keyword
import math
import re
from collections.abc import Iterator
from types import ModuleType

from cart_cli.data import spelling
from cart_cli.data.schema import Column, Kind, Task
from cart_cli.model.fitted import Fitted
from cart_cli.render.code import readers
from cart_cli.render.code.decisions import arms
from cart_cli.render.code.spellings import blank_spellings, missing_codes
from cart_cli.render.conditions import Branches, Condition
from cart_cli.render.figures import Figures, counted
from cart_cli.render.wording import threshold_text

MOST_NESTING = 64  # Python allows 100 indents

OPENING = '''"""A decision tree, exported by cart. It needs Python 3.11 or later, and nothing else.

Call `predict(row)`, where `row` maps each name in COLUMNS to its value, and None is missing.
"""
'''
FOR_CLASSES = '''def predict(row):
    """The most probable class."""
    return _LEAVES[leaf(row)][0]


def predict_proba(row):
    """The probability of each class."""
    return dict(zip(CLASSES, _LEAVES[leaf(row)][1]))
'''
FOR_NUMBERS = '''def predict(row):
    """The predicted number."""
    return _LEAVES[leaf(row)]
'''


def python_lines(model: Fitted) -> Iterator[str]:
    branches, figures = Branches(model.tree), Figures(model)
    used = sorted(set(branches.column) - {-1})
    variables = _variables({index: model.columns[index] for index in used})
    (imports, support), (more_imports, more_support) = _source(spelling), _source(readers)

    yield OPENING
    yield from sorted({*imports, *more_imports}, key=lambda line: (line.startswith("from"), line))
    yield f"\nTARGET = {model.target.name!a}"
    yield f"COLUMNS = {tuple(model.columns[index].name for index in used)!a}"
    if figures.classifies:
        yield f"CLASSES = {model.target.levels!a}"
    yield "\n\n" + (FOR_CLASSES if figures.classifies else FOR_NUMBERS)
    yield '\ndef leaf(row):\n    """The node that the row ends in, as `cart show` numbers it."""'
    for index, variable in variables.items():
        yield f"    {variable} = {_reading(model.columns[index], variable)}"

    def test(node: int) -> str:
        condition = branches.exact(node)
        return _test(model.columns[condition.column], variables[condition.column], condition)

    for nesting, nodes, leaf in arms(branches, MOST_NESTING):
        indent = "    " * (nesting + 1)
        if nodes:
            yield f"{indent}if {test(nodes[0])}:"
        if leaf is not None:
            yield f"{indent}{'    ' * bool(nodes)}return {leaf}"

    yield "\n\n_LEAVES = {"
    for node in filter(branches.is_leaf, range(model.tree.n_nodes)):
        answer: object = figures.value[node]
        if model.task is Task.CLASSIFICATION:
            answer = model.target.levels[figures.winner[node]], model.tree.predicted[node].tolist()
        yield f"    {node}: {answer!a},  # {counted(figures.rows[node], 'row')}"
    yield "}\n\n# The rest reads cells as cart does.\n"
    yield f"{support}\n\n\n{more_support}\n"
    for index, variable in variables.items():
        if (column := model.columns[index]).kind is Kind.CATEGORY:
            yield f"\n_read_{variable} = _levels({column.levels!a}, {blank_spellings(column)!a})"


def _source(module: ModuleType) -> tuple[list[str], str]:
    """A module's imports from the standard library, and all that follows its imports."""
    source = inspect.getsource(module)
    imports = re.findall(r"^(?:import|from) \S+(?: import .*)?$", source, re.MULTILINE)
    body = source.rpartition(imports[-1] + "\n")[2].strip()
    return [line for line in imports if "cart_cli" not in line], body


def _variables(columns: dict[int, Column]) -> dict[int, str]:
    """A name like each column's own, where that is a plain and unused one."""
    variables, taken = {}, {"row"}
    for index, column in columns.items():
        name = "_".join(re.findall("[a-z0-9]+", column.name.lower()))[:40]
        while not name.isidentifier() or keyword.iskeyword(name) or name in taken:
            name = f"x{index}_{name}".rstrip("_")
        taken.add(name)
        variables[index] = name
    return variables


def _reading(column: Column, variable: str) -> str:
    cell = f"row[{column.name!a}]"
    if column.kind is Kind.CATEGORY:
        return f"_read_{variable}({cell})"
    standard = (*spelling.MISSING_WORDS, *spelling.MISSING_MARKS)
    options = {
        "blanks": [text for text in column.blanks if text not in standard],
        "codes": missing_codes(column) if column.kind is Kind.NUMBER else None,
        "date_format": column.date_format if column.kind is Kind.DATE else None,
    }
    arguments = [cell, *(f"{name}={value!a}" for name, value in options.items() if value)]
    return f"_{column.kind.value}({', '.join(arguments)})"


def _test(column: Column, variable: str, condition: Condition) -> str:
    if condition.bounded:
        sign, bound = ("<", condition.high) if condition.high < math.inf else (">=", condition.low)
        value = bound if column.kind is Kind.NUMBER else threshold_text(column, bound)
        guard = "is None or" if condition.missing else "is not None and"
        return f"{variable} {guard} {variable} {sign} {value!r}"
    inverted = condition.inverted
    listed = [ascii(column.levels[index]) for index in condition.listed]
    if condition.missing != inverted:
        if not listed:
            return f"{variable} is {'not ' * inverted}None"
        listed.append("None")
    return f"{variable} {'not ' * inverted}in {{{', '.join(listed)}}}" if listed else str(inverted)

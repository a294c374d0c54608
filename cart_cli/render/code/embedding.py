"""Copying definitions out of cart's own source, so that an export runs the very same code."""

import ast
import re
from collections.abc import Iterable, Sequence
from importlib.resources import files


def embedded(modules: Sequence[str], wanted: Iterable[str]) -> tuple[list[str], list[str]]:
    """The imports and the top-level definitions that the `wanted` names need, in source order.

    The modules share one namespace, and what is needed of them must import nothing else of cart.
    """
    statements = []
    for module in modules:
        source = files("cart_cli").joinpath(*f"{module.replace('.', '/')}.py".split("/"))
        lines = source.read_text("utf-8").split("\n")
        statements += [(node, lines) for node in ast.parse("\n".join(lines)).body]
    defining = {name: node for node, _ in statements for name in _defined(node)}
    needed, waiting = set(), set(wanted)
    while waiting:
        needed |= waiting
        nodes = (each for name in waiting for each in ast.walk(defining[name]))
        waiting = {
            node.id for node in nodes if isinstance(node, ast.Name)
        } & defining.keys() - needed

    imports: dict[str, set[str]] = {}
    definitions = []
    for node, lines in statements:
        if not (names := needed.intersection(_defined(node))):
            continue
        if isinstance(node, ast.Import):
            imports[f"import {names.pop()}"] = set()
        elif isinstance(node, ast.ImportFrom):
            imports.setdefault(f"from {node.module} import ", set()).update(names)
        else:
            definitions.append(_source(node, lines))
    ordered = sorted(imports, key=lambda start: (start.startswith("from"), start))
    return [start + ", ".join(sorted(imports[start])) for start in ordered], definitions


def _defined(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.Import | ast.ImportFrom):
        is_own = isinstance(node, ast.ImportFrom) and re.match(r"cart_cli\b", node.module or "")
        return [] if is_own else [alias.name for alias in node.names]
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def _source(node: ast.stmt, lines: list[str]) -> str:
    """With its decorators, and the comment above it."""
    start = min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))) - 1
    while lines[start - 1].startswith("#"):
        start -= 1
    return "\n".join(lines[start : node.end_lineno])

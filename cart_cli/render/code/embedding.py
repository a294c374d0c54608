"""Copying definitions out of cart's own source, so that an export runs the very same code."""

import ast
import os
from collections import defaultdict
from collections.abc import Iterable

ROOT = os.path.normpath(os.path.join(__file__, *[os.pardir] * (__name__.count(".") + 1)))


class ModuleText:
    """One module's text, and the top-level statement that defines or imports each name."""

    def __init__(self, module: str) -> None:
        with open(os.path.join(ROOT, *module.split(".")) + ".py", encoding="utf-8") as file:
            text = file.read()
        self._lines = text.split("\n")
        self.statements = {name: node for node in ast.parse(text).body for name in _defined(node)}

    def text(self, node: ast.stmt) -> str:
        """With its decorators, and the comment above it."""
        start = min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))) - 1
        while self._lines[start - 1].startswith("#"):
            start -= 1
        return "\n".join(self._lines[start : node.end_lineno])


def embedded(module: str, wanted: Iterable[str]) -> tuple[list[str], list[str]]:
    """The imports and the definitions that the `wanted` names need, each after those that it uses.

    They will share one namespace, so no two of cart's modules may give one name two meanings.
    """
    sources: dict[str, ModuleText] = {}
    imports: dict[str, list[str]] = defaultdict(list)
    definitions: dict[ast.stmt, str] = {}
    seen = set()

    def add(module: str, name: str) -> None:
        source = sources[module] = sources.get(module) or ModuleText(module)
        if (node := source.statements.get(name)) is None or (module, name) in seen:
            return
        seen.add((module, name))
        if isinstance(node, ast.Import):
            imports[f"import {name}"] = []
        elif not isinstance(node, ast.ImportFrom):
            for used in dict.fromkeys(n.id for n in ast.walk(node) if isinstance(n, ast.Name)):
                add(module, used)
            definitions[node] = source.text(node)
        elif node.module and node.module.startswith("cart_cli"):
            add(node.module, name)
        else:
            imports[f"from {node.module} import "].append(name)

    for name in sorted(wanted):
        add(module, name)
    ordered = sorted(imports, key=lambda start: (start.startswith("from"), start))
    lines = [start + ", ".join(sorted(set(imports[start]))) for start in ordered]
    return lines, list(definitions.values())


def _defined(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [alias.name for alias in node.names]
    targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", node)]
    return [name.id for each in targets for name in ast.walk(each) if isinstance(name, ast.Name)]

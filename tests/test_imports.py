"""Imports run one way, between packages and between files."""

import ast
import graphlib
from collections import Counter
from pathlib import Path

import grimp
import pytest

import cart_cli

# A module belongs to the longest name that it starts with, and imports only from there or below.
LAYERS = [
    ["", "__main__", "model.storage"],  # entry points
    ["cli", "estimator"],
    ["api"],
    ["render", "cluster"],
    ["model"],
    ["data", "core"],
    ["allocator", "arrays", "atomic", "errors", "notices"],
    ["phrases"],
]
MAY_IMPORT = {
    "click": ("cli",),
    "rich": ("cli", "render"),
    "dask": ("cluster",),
    "distributed": ("cluster",),
    "numba": ("core.fast",),
    "joblib": ("model",),
    "pyarrow": ("data", "cluster"),
    "pandas": ("data", "cluster", "api", "estimator"),
    "sklearn": ("estimator",),
    "resvg_py": ("render.pictures.png",),
}


@pytest.fixture(scope="module")
def imports():
    """What each file imports, late or for types alone too."""
    graph = grimp.build_graph("cart_cli", include_external_packages=True, cache_dir=None)
    own = [module for module in graph.modules if module.startswith("cart_cli")]
    return {module: graph.find_modules_directly_imported_by(module) for module in own}


def is_within(module, package):
    return f"{module}.".startswith(f"cart_cli.{package}.") if package else module == "cart_cli"


def place_of(module):
    places = [(name, rank) for rank, layer in enumerate(LAYERS) for name in layer]
    return max((place for place in places if is_within(module, place[0])), key=lambda p: len(p[0]))


def test_no_file_imports_itself_through_others(imports):
    graphlib.TopologicalSorter(imports).prepare()


def test_packages_import_only_from_below(imports):
    for module, imported in imports.items():
        for other in imported & imports.keys():
            here, there = place_of(module), place_of(other)
            assert here == there or here[1] < there[1], f"{module} imports {other}"


def test_each_library_stays_in_its_layer(imports):
    for module, imported in imports.items():
        for library in imported & MAY_IMPORT.keys():
            assert any(is_within(module, name) for name in MAY_IMPORT[library]), (module, library)


def test_no_two_classes_have_one_name():
    sources = Path(cart_cli.__file__).parent.rglob("*.py")
    nodes = [node for path in sources for node in ast.parse(path.read_bytes()).body]
    names = Counter(node.name.lstrip("_") for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []

"""The views of a model. `cart show` and the methods of `Model` share this table."""

from typing import TYPE_CHECKING, Any, Literal

from cart_cli.errors import OptionError
from cart_cli.phrases import Option
from cart_cli.render.formats import renderer

if TYPE_CHECKING:
    from cart_cli.model.fitted import Fitted

ViewName = Literal["tree", "rules", "importance", "pruning"]

# For each view, the `renderer` of its lines and that of its JSON.
VIEWS: dict[ViewName, tuple[str, str]] = {
    "tree": ("text.tree_view:tree_lines", "document:tree_document"),
    "rules": ("text.rules:rule_lines", "document:rules_document"),
    "importance": ("text.importance:importance_lines", "document:importance_document"),
    "pruning": ("text.pruning:pruning_lines", "document:pruning_document"),
}


def viewed(
    model: "Fitted", view: ViewName, as_json: bool, depth: int | None, node: int | None
) -> Any:
    if view not in VIEWS:
        raise OptionError(f"The views are {', '.join(VIEWS)}, not {view!r}.")
    part = {name: value for name, value in (("depth", depth), ("node", node)) if value is not None}
    for name, value in part.items():
        if view in ("importance", "pruning"):
            problem = f"The {view} view is about the whole tree, so it takes no "
            raise OptionError(problem, Option("depth"), " or ", Option("node"), ".")
        if not (hasattr(value, "__index__") and value >= 0):
            raise OptionError(Option(name), " takes a whole number, 0 or more.")
    if (node or 0) > (last := model.tree.n_nodes - 1):
        raise OptionError(Option("node", node), f": this tree's nodes are 0 to {last}.")
    return renderer(VIEWS[view][as_json])(model, **part)

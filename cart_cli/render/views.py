"""The views of a model. `cart show` and the methods of `Model` share this table."""

from typing import TYPE_CHECKING, Any, Literal

from cart_cli.errors import OptionError, check_whole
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
    if part and view in ("importance", "pruning"):
        problem = f"The {view} view is about the whole tree, so it takes no "
        raise OptionError(problem, Option("depth"), " or ", Option("node"), ".")
    check_whole("depth", depth)
    model.checked_node(part.get("node", 0), "node")
    return renderer(VIEWS[view][as_json])(model, **part)

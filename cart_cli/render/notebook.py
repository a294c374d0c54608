"""A model as the result of a cell: all of a small tree, and the top of a large one."""

from cart_cli.model.fitted import Fitted
from cart_cli.render.conditions import Branches, View
from cart_cli.render.figures import title
from cart_cli.render.pictures.layout import depth_within
from cart_cli.render.terminal import plain, visible
from cart_cli.render.text.tree_view import cut_note, tree_lines

MOST_ENDS_PRINTED, MOST_ENDS_PICTURED = 30, 10


def printed(model: Fitted) -> str:
    branches = Branches(model.tree)
    depth = depth_within(View(branches), MOST_ENDS_PRINTED)
    lines = [title(model), "", *tree_lines(model, depth, brief=True)]
    if hidden := cut_note(View(branches, depth)):
        lines.append(f"{hidden} show() prints them all.")
    return "\n".join(visible(plain(line)) for line in lines)


def pictured_depth(model: Fitted) -> int:
    return depth_within(View(Branches(model.tree)), MOST_ENDS_PICTURED)

"""Brings an older model file up to the current format."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cart_cli.core.split import LEAF, SplitKind
from cart_cli.model.fitted import Fitted
from cart_cli.model.settings import Settings

NOT_IN_FORMAT_1 = ("kind", "default_left", "forced", "pooled", "surrogates")


def from_format_1(arrays: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """The arrays that it lacked. A split's kind showed in its threshold, and a level that it did
    not list took the heavier child. Raises IndexError or ValueError if the arrays do not agree."""
    threshold, weight, is_leaf = arrays["threshold"], arrays["weight"], arrays["column"] == LEAF
    tests = [is_leaf, np.isnan(threshold), np.isinf(threshold)]
    kinds = [SplitKind.NONE, SplitKind.SUBSET, SplitKind.PRESENT]
    inner, default_left = np.flatnonzero(~is_leaf), np.zeros(len(is_leaf), np.bool_)
    default_left[inner] = weight[inner + 1] >= weight[arrays["right"][inner]] * (1 - 1e-11)
    return {
        "kind": np.select(tests, kinds, SplitKind.THRESHOLD).astype(np.int64),
        "default_left": default_left,
        **dict.fromkeys(("forced", "pooled"), np.zeros(len(is_leaf), np.bool_)),
    }


def settled_settings(model: Fitted) -> Settings:
    """Format 1 kept none. Its record shows how it was pruned, but no limit such as a depth."""
    record = model.record
    if record.settled:
        return record.settled
    options = next((step.options for step in record.steps if step.chosen), "")
    numbers = dict(re.findall(r"--([a-z-]+) ([0-9]+(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?)", options))
    return Settings(
        criterion=record.criterion,
        min_split=int(float(numbers.get("min-split", 2))),
        prune=float(numbers["prune"]) if "prune" in numbers else "none",
        guard="--guard" in options,
        shrink=record.shrink,
        date_parts=False,
        surrogates=0,
        class_weight=_class_weight(model) if model.class_weighted else None,
    )


def _class_weight(model: Fitted) -> dict[str, float]:
    tree, shares = model.tree, np.array(model.record.baseline)
    factors = tree.weight[0] * tree.observed[0] / (tree.rows[0] * np.where(shares, shares, 1))
    return dict(zip(model.target.levels, np.where(factors, factors, 1).tolist(), strict=True))

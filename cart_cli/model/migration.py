"""Brings the tree of an older model file up to the current format."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cart_cli.core.split import LEAF, SplitKind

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

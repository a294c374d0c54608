"""A threshold in the column's own terms. Views use it, so it needs neither pandas nor Arrow."""

import math

import numpy as np

from cart_cli.data.schema import Column, Kind

MICROSECONDS = {"D": 86_400_000_000, "m": 60_000_000, "s": 1_000_000, "ms": 1_000, "us": 1}


def threshold_text(column: Column, threshold: float) -> str:
    """The shortest text that means exactly `threshold`, and that reads back as such a cell."""
    if column.order and 0 <= threshold <= len(column.order) - 1:
        return column.order[math.ceil(threshold)]
    if column.kind in (Kind.DATE, Kind.TIME) and abs(threshold) < 2.0**62:
        # Cells are whole microseconds, so rounding up keeps each on its side.
        moment = math.ceil(threshold)
        step = math.gcd(moment, column.step, 60_000_000 if column.kind is Kind.TIME else 0)
        unit = next(unit for unit, size in MICROSECONDS.items() if step % size == 0)
        text = str(np.datetime64(moment, "us").astype(f"datetime64[{unit}]"))
        return text.partition("T")[2] if column.kind is Kind.TIME else text.replace("T", " ")
    return repr(threshold + 0.0).removesuffix(".0")

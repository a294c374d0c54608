"""Marks the functions that run as they stand for small jobs and compiled for large ones.

A kernel must give the same bits either way. So it uses only int64, float64 and bool, flat arrays,
named tuples, `math` and plain loops, and it never divides by zero or makes an array.
"""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

KERNELS: list[Callable[..., Any]] = []


def kernel(function: Function) -> Function:
    KERNELS.append(function)
    return function

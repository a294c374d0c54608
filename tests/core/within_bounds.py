"""Trains on many tables, compiled. A test runs this as a process with numba's bounds checks on."""

import numpy as np
import pytest
from oracle import fit, frame_of, random_table

import cart_cli
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.kernel import kernel


@kernel
def read(values, at):
    return values[at]


@kernel
def read_through_a_helper(values, at):
    return read(values, at)


engine = Engine(compiled=True)
with pytest.raises(IndexError):  # or the checks are not on
    engine.run(read_through_a_helper, np.zeros(3)[:2], 2)

Engine.for_work = lambda work, threads: engine
for seed in range(60):
    table, criterion = random_table(seed, n_rows=(None, 1025, 2500)[seed % 3])
    fit(table, criterion, engine, guarded=seed % 2 == 1, min_leaf=1 + seed % 4)
    if seed < 12:
        cart_cli.train(frame_of(table), "y")

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import cart_cli
from cart_cli.core import engine, frontier
from cart_cli.core.engine import Engine
from cart_cli.core.sorting import pack_words
from tests.core.oracle import random_table

SORT_ONE_COLUMN = """
import numpy as np
from cart_cli.core.engine import Engine
from cart_cli.core.sorting import pack_words
words = np.empty(2, np.int64)
Engine(compiled=True).run(pack_words, np.array([8, 4]), 2, words)
print(*words)
"""


def frame_of(table):
    columns = {
        f"x{i}": pd.Series(x).map("level {:g}".format, na_action="ignore") if levels else x
        for i, (x, levels) in enumerate(zip(table.values, table.n_levels, strict=True))
    }
    noise = np.nan_to_num(table.values[0]) * (table.y > 0)
    y = (table.y + (noise > 0.5)) % table.n_classes if table.n_classes else table.y + noise
    return pd.DataFrame({**columns, "y": y, "w": 1 if table.weights is None else table.weights})


@pytest.mark.parametrize("seed", range(16))
def test_every_way_of_running_gives_the_same_bytes(seed, monkeypatch, tmp_path):
    # Small enough pieces that even this table is shared among threads.
    monkeypatch.setattr(engine, "WORTH_A_THREAD", 20)
    monkeypatch.setattr(frontier, "SMALLEST_TASK", 100)
    table, _ = random_table(seed, n_rows=200)
    options = {"weights": "w"} if table.weights is not None else {"ignore": "w"}
    options["prune"] = ("auto", "none")[seed % 2]
    files = set()
    for chosen in (Engine(), Engine(True, 1), Engine(True, 2), Engine(True, 3)):
        monkeypatch.setattr(Engine, "for_work", lambda work, threads, chosen=chosen: chosen)
        cart_cli.train(frame_of(table), "y", **options).save(tmp_path / "model.pkl")
        files.add((tmp_path / "model.pkl").read_bytes())
    assert len(files) == 1


def test_a_kernel_is_compiled_again_for_other_kinds_of_array():
    for bits in (np.array([8, 4]), np.array([8, 4], np.int16), np.array([8, 0, 4])[::2]):
        words = np.empty(2, np.int64)
        Engine(compiled=True).run(pack_words, bits, 2, words)
        assert list(words) == [8, 5]


def run_with_cache(folder, program=SORT_ONE_COLUMN):
    environment = {**os.environ, "XDG_CACHE_HOME": str(folder)}
    command = [sys.executable, "-c", program]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


def test_compiling_is_announced_once_and_survives_a_damaged_cache(tmp_path):
    assert "Compiling" in run_with_cache(tmp_path).stderr
    assert run_with_cache(tmp_path).stderr == ""
    files = list(tmp_path.rglob("*.nb?"))
    assert files
    for file in files:
        file.write_bytes(file.read_bytes()[:40])
    assert run_with_cache(tmp_path).stdout == "8 5\n"


def test_a_cache_that_cannot_be_written_stops_nothing(tmp_path):
    (tmp_path / "file").touch()
    assert run_with_cache(tmp_path / "file").stdout == "8 5\n"


def test_iris_never_loads_numba(samples, tmp_path):
    program = (
        f"import sys, cart_cli; cart_cli.train({str(samples / 'iris.csv')!r}, 'Species');"
        "print('numba' in sys.modules)"
    )
    assert run_with_cache(tmp_path, program).stdout == "False\n"

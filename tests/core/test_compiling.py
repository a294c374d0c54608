import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cart_cli
from cart_cli.core.fast import cache, engine, frontier
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.sorting import pack_words
from tests.core.oracle import frame_of, random_table

TRAIN_COMPILED = """
import sys, cart_cli
from cart_cli.core.fast.engine import Engine
Engine.for_work = lambda work, threads: Engine(compiled=True)
cart_cli.train(sys.argv[1], "species").save(sys.argv[2])
"""


@pytest.mark.parametrize(("seed", "n_rows"), list(enumerate([200] * 12 + [2200] * 8)))
def test_every_way_of_running_gives_the_same_bytes(seed, n_rows, monkeypatch, tmp_path):
    # Small enough pieces that even this table is shared among threads.
    monkeypatch.setattr(engine, "WORTH_A_THREAD", 20)
    monkeypatch.setattr(frontier, "SMALLEST_TASK", 100)
    table, _ = random_table(seed, n_rows)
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


def python(*arguments, **variables):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_no_kernel_reaches_outside_an_array():
    script = Path(__file__).with_name("within_bounds.py")
    assert "plain Python" not in python(script, NUMBA_BOUNDSCHECK="1").stderr


def test_a_new_process_trains_with_the_kernels_that_this_one_kept(samples, compiled, tmp_path):
    """Loading leaves most of numba unready, so each kernel must show that it needs no more."""
    cart_cli.train(samples / "penguins.csv", "species").save(tmp_path / "here.pkl")
    shutil.copytree(cache.folder(), Path(os.environ["XDG_CACHE_HOME"], "cart", cache.folder().name))
    done = python("-c", TRAIN_COMPILED, samples / "penguins.csv", tmp_path / "loaded.pkl")
    assert "Compiling" not in done.stderr
    assert "plain Python" not in done.stderr
    assert (tmp_path / "loaded.pkl").read_bytes() == (tmp_path / "here.pkl").read_bytes()


def test_iris_never_loads_numba(samples):
    program = "import sys, cart_cli; cart_cli.train(sys.argv[1], 'Species')\n"
    program += "print('numba' in sys.modules)"
    assert python("-c", program, samples / "iris.csv").stdout == "False\n"

"""Against real Dask processes, all on loopback."""

import os
import socket
import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, get_task_stream

import cart_cli
from benchmarks.workers import dask_cluster
from cart_cli.api import fit
from cart_cli.cluster import connection, executor, frontier
from cart_cli.errors import CartError
from cart_cli.model import payload


def test_a_real_cluster_survives_a_killed_worker(cart, tmp_path, monkeypatch):
    monkeypatch.setattr(frontier, "BATCH_BYTES", (2_000, 2_000))
    for seed in range(4):
        x, z, noise, w = np.random.default_rng(seed).random((4, 300))
        frame = pd.DataFrame({"x": x, "z": np.where(z < 0.3, "a", "b"), "y": x + z + noise / 5})
        frame.assign(w=w).to_csv(f"{seed}.csv", index=False)

    with dask_cluster(tmp_path, 2, "--no-nanny") as (address, workers), Client(address) as client:
        options = {"target": "y", "weights": "w", "max_depth": 3, "bins": 16, "cluster": address}
        undisturbed = cart_cli.train("*.csv", **options)
        shares = []

        def kill_midway(share):
            shares.append(share)
            if len(shares) == 2:
                assert all(client.has_what().values()), "each worker has something to lose"
                workers[0].kill()

        disturbed = fit("*.csv", progress=kill_midway, **options).model
        assert len(client.nthreads()) == 1
        assert disturbed.tree.n_leaves > 4
        assert payload.encode(disturbed) == payload.encode(undisturbed)

        command = ["train", "*.csv", "--target", "y", "--cluster", address]
        (tmp_path / "4.csv").write_text("x,z,y,w\n0.5,a,1,1\n0.5,a,1O,1\n")
        assert "4.csv, line 3, column 'y'" in cart(*command, code=1).err

        with monkeypatch.context() as patch:
            patch.setattr(executor, "version", lambda _: "9.9")
            executor.installed_version.cache_clear()
            message = cart(*command, code=1).err
        executor.installed_version.cache_clear()
        assert "has cart 0." in message
        assert "this is cart 9.9" in message

        workers[1].kill()
        monkeypatch.setattr(executor, "CONNECT_SECONDS", 1)
        monkeypatch.setattr(executor, "WORKERLESS_SECONDS", 0)
        assert "has had no workers" in cart(*command, code=1).err


def test_local_workers_are_private_and_leave_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with connection.connected("local", 1) as cluster:
        worker = psutil.Process(cluster.result(cluster.submit(os.getpid)))
        sockets = worker.net_connections() + psutil.Process().net_connections()
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
        assert list(tmp_path.glob("cart-*/*/worker-*"))
    assert not worker.is_running()
    assert not list(tmp_path.iterdir())


def test_a_worker_that_joins_late_checks_its_version():
    with pytest.raises(CartError, match=r"A worker has cart .*, not 9\.9"):
        executor.run_task("9.9", print)


def test_an_unreachable_scheduler_is_named(cart, samples, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as closed:
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
    command = ["train", samples / "iris.csv", "--target", "Species", "--cluster"]
    assert f"No Dask scheduler answered at {address}" in cart(*command, address, code=1).err
    assert "--cluster takes local or an address" in cart(*command, "locl", code=2).err


def test_without_the_extra_only_the_option_fails(samples, tmp_path):
    script = (
        "import sys; sys.modules.update(dask=None, distributed=None, cryptography=None);"
        "from cart_cli.cli.main import run; assert run(sys.argv[1:]) == 0;"
        "assert 'cart_cli.cluster' not in sys.modules;"
        "sys.exit(run([*sys.argv[1:], '--cluster', 'local']))"
    )
    command = [sys.executable, "-c", script, "train", samples / "iris.csv", "--target", "Species"]
    done = subprocess.run([*command, "-o", tmp_path / "m.pkl"], capture_output=True, text=True)
    assert done.returncode == 1
    assert 'pip install ".[cluster]"' in done.stderr


def test_two_runs_on_one_scheduler_get_their_own_results(tmp_path):
    with (
        dask_cluster(tmp_path, 1, "--no-nanny") as (address, _),
        connection.connected(address, None) as first,
        connection.connected(address, None) as second,
    ):
        futures = first.shared("first"), second.shared("second")
        assert (first.result(futures[0]), second.result(futures[1])) == ("first", "second")


def test_no_step_is_taken_twice_or_needlessly_on_a_clean_file(tmp_path):
    for seed in range(3):
        x, y = np.random.default_rng(seed).random((2, 50))
        pd.DataFrame({"x": x, "y": y}).to_csv(tmp_path / f"{seed}.csv", index=False)
    with (
        dask_cluster(tmp_path, 1, "--no-nanny") as (address, _),
        Client(address) as client,
        get_task_stream(client) as stream,
    ):
        cart_cli.train(tmp_path / "*.csv", "y", cluster=address, prune="none", max_depth=1)
    ran = Counter(task["key"].partition("-")[0] for task in stream.data)
    assert [ran[name] for name in ("parse", "outline", "of", "runs", "profile_block")] == [3] * 5
    assert "are_blank" not in ran

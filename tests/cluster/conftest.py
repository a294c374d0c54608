import pickle
from contextlib import nullcontext
from functools import partial

import pytest

from cart_cli.cluster import frontier, pieces, train
from cart_cli.cluster.tasks import Cluster, run_task


class InProcess(Cluster):
    """Runs each task at once, on copies of its inputs, as a worker would get them."""

    def submit(self, function, *inputs, **fixed):
        task = pickle.loads(pickle.dumps(partial(function, **fixed)))
        return pickle.dumps(run_task(None, task, *map(pickle.loads, inputs)))

    def finish(self, futures):
        pass

    def results(self, futures):
        return list(map(pickle.loads, futures))


@pytest.fixture
def in_process(monkeypatch, tmp_path):
    """`--cluster` needs no workers, and even a small file makes many pieces, shards and rounds."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(train, "connected", lambda *_: nullcontext(InProcess()))
    monkeypatch.setattr(pieces, "CHUNK_BYTES", 700)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 2_000)
    monkeypatch.setattr(frontier, "BATCH_BYTES", (3_000, 3_000))

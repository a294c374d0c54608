import pickle
from contextlib import nullcontext
from functools import partial

import pytest

from cart_cli.cluster import frontier, train
from cart_cli.data.executor import Executor


class Pickling(Executor):
    """Runs each task at once, on copies of its inputs, as a worker would get them."""

    def submit(self, function, *inputs, **fixed):
        task = pickle.loads(pickle.dumps(partial(function, **fixed)))
        return pickle.dumps(task(*map(pickle.loads, inputs)))

    def finish(self, futures):
        pass

    def results(self, futures):
        return list(map(pickle.loads, futures))


@pytest.fixture
def in_process(monkeypatch, tmp_path):
    """`--cluster` needs no workers, and even a small file makes many pieces, shards and rounds."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(train, "connected", lambda *_: nullcontext(Pickling()))
    monkeypatch.setattr("cart_cli.data.read.open.CHUNK_BYTES", 500)
    monkeypatch.setattr(frontier, "BATCH_BYTES", (3_000, 3_000))

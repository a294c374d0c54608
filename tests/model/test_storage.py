import io
import os
import pickle
import stat
import struct
import zlib

import joblib
import numpy as np
import pandas as pd
import pytest

import cart_cli
from cart_cli.model import envelope, payload

START = len(envelope.PREFIX) + 4


@pytest.fixture(scope="module")
def model(samples):
    return cart_cli.train(samples / "penguins.csv", "species")


@pytest.fixture(scope="module")
def saved(model):
    file = io.BytesIO()
    envelope.write(model, file)
    return file.getvalue()


def refusal(content):
    with pytest.raises(cart_cli.ModelError) as caught:
        envelope.read(io.BytesIO(content), "m.pkl")
    return str(caught.value)


def test_every_loader_gives_the_same_model(model, saved, samples, tmp_path):
    path = tmp_path / "m.pkl"
    model.save(path)
    frame = pd.read_csv(samples / "penguins.csv")
    for loaded in (cart_cli.load(path), joblib.load(path), pickle.loads(saved)):
        assert (loaded.features, loaded.target) == (model.features, model.target)
        assert loaded.record == model.record
        np.testing.assert_equal(tuple(loaded.tree), tuple(model.tree))
        np.testing.assert_equal(loaded.predict_proba(frame), model.predict_proba(frame))
        loaded.save(tmp_path / "again.pkl")
        assert (tmp_path / "again.pkl").read_bytes() == saved


def test_the_smallest_model_has_the_same_envelope(tmp_path):
    cart_cli.train(pd.DataFrame({"x": [1], "y": [1.5]}), "y", task="regression").save(
        tmp_path / "m"
    )
    assert cart_cli.load(tmp_path / "m").tree.predicted.tolist() == [[1.5]]


def test_the_bytes_do_not_depend_on_where_the_data_was(saved, samples, tmp_path):
    (tmp_path / "other.csv").write_bytes((samples / "penguins.csv").read_bytes())
    cart_cli.train(tmp_path / "other.csv", "species").save(tmp_path / "m.pkl")
    assert (tmp_path / "m.pkl").read_bytes() == saved


def test_a_foreign_pickle_is_not_run(saved, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    foreign = pickle.dumps(MakesFolder(), protocol=3)
    assert "not a cart model" in refusal(foreign)
    assert "altered" in refusal(saved[:-1] + foreign[2:])
    assert "altered" in refusal(saved + foreign)
    assert not (tmp_path / "ran").exists()


def test_every_truncation_is_named(saved):
    assert "empty" in refusal(b"")
    assert all("truncated" in refusal(saved[:length]) for length in range(1, len(saved)))


def test_every_altered_byte_is_caught(saved):
    for place in range(len(saved)):
        altered = bytearray(saved)
        altered[place] ^= 1
        assert refusal(altered).startswith("m.pkl: ")


def test_a_newer_format_says_to_upgrade(saved):
    newer = saved[:START] + struct.pack("<I", payload.FORMAT + 1) + saved[START + 4 :]
    assert "newer cart" in refusal(newer)


def test_the_checksum_is_where_the_manual_says(saved):
    body = saved[START + 8 : -len(envelope.SUFFIX)]
    assert struct.unpack_from("<II", saved, START) == (2, zlib.crc32(body))


def test_a_model_past_the_limit_is_neither_read_nor_written(model, monkeypatch, tmp_path):
    assert "limit is 2 GiB" in refusal(envelope.PREFIX + b"\xff" * 4)
    monkeypatch.setattr(payload, "MAX_BYTES", 100)
    with pytest.raises(cart_cli.ModelError, match="max_leaves"):
        model.save(tmp_path / "m.pkl")
    assert not list(tmp_path.iterdir())


def test_saving_keeps_a_link_and_the_permissions(model, saved, tmp_path):
    real, link = tmp_path / "real.pkl", tmp_path / "link.pkl"
    real.touch(0o600)
    link.symlink_to(real)
    model.save(link)
    assert link.is_symlink()
    assert real.read_bytes() == saved
    assert stat.S_IMODE(real.stat().st_mode) == 0o600

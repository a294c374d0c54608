"""What `predict -o` writes, through the command."""

import threading
from pathlib import Path

import pandas as pd
import pytest


def trained_on(cart, labels):
    frame = pd.DataFrame({"x": range(len(labels)), "note": "=1+1,\t2", "y": labels})
    frame.to_csv("t.csv", index=False)
    cart("train", "t.csv", "--target", "y", "--prune", "none")
    return frame


@pytest.mark.parametrize(
    "name", ["o.csv.gz", "o.csv.bz2", "o.csv.xz", "o.zip", "o.tsv", "O.TSV.GZ"]
)
def test_the_name_says_the_format(cart, name):
    frame = trained_on(cart, ["a,b", "c\td"])
    cart("predict", "model.pkl", "t.csv", "-o", name)
    written = pd.read_csv(name, sep="\t" if "tsv" in name.lower() else ",")
    assert written.equals(frame.assign(prediction=frame.y))


@pytest.mark.parametrize("name", ["o.parquet.gz", "o.xls", "o.csv.zst", "o.tar.gz"])
def test_a_format_that_cannot_be_written_is_refused(cart, name):
    trained_on(cart, ["a", "b"])
    assert "cannot write" in cart("predict", "model.pkl", "t.csv", "-o", name, code=2).err
    assert not Path(name).exists()


def test_an_added_cell_is_never_a_formula(cart):
    formulas, harmless = ["=SUM(A1)", "+cmd|x!A1", "-f(1)", "@a!b", "=1"], ["-1", "+ve", "a(b)"]
    frame = trained_on(cart, formulas + harmless)
    result = cart("predict", "model.pkl", "t.csv", "--proba", "-o", "o.csv")
    written = pd.read_csv("o.csv", dtype={"y": str})
    assert written.prediction.tolist() == [f"'{label}" for label in formulas] + harmless
    assert written[frame.columns].equals(frame)
    assert "p_=1" in written
    assert result.err.count("apostrophe") == 1


def test_one_job_is_one_thread(cart, chunk_size, monkeypatch):
    chunk_size(16)
    Path("t.csv").write_text("x,y\n" + "1.5,a\n2.5,b\n" * 20)
    started, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda self: (started.append(self), start(self)))
    for jobs in (1, 2):
        cart("train", "t.csv", "--target", "y", "--validation", "t.csv", "--jobs", jobs)
        workers = [thread for thread in started if not thread.daemon]  # one waits for Ctrl-C
        assert bool(workers) == (jobs > 1)

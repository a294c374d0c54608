import io

import numpy as np
import pytest

from cart_cli.data.batches import read_batches
from cart_cli.data.options import ReadOptions, Roles
from cart_cli.data.schema import Kind
from cart_cli.data.training_table import read_training
from cart_cli.data.write.text import CsvWriter


@pytest.fixture
def file(tmp_path):
    """Writes text or bytes, and gives the path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def chunk_size(monkeypatch):
    return lambda n_bytes: monkeypatch.setattr("cart_cli.data.read.open.CHUNK_BYTES", n_bytes)


@pytest.fixture
def read(file):
    """Reads text, bytes or any source for training, with `y` as the target."""

    def call(source, roles=None, **options):
        source = file(source) if isinstance(source, str | bytes) else source
        return read_training(
            source, Roles(**{"target": "y", **(roles or {})}), ReadOptions(**options)
        )

    return call


def plain(column, values):
    """A column's values as levels, numbers or ISO text, with None for a missing one."""

    def one(value):
        if column.kind is Kind.CATEGORY:
            return column.levels[int(value)] if value >= 0 else "(unseen)"
        if column.kind is Kind.NUMBER:
            return column.order[int(value)] if column.order else value
        text = np.datetime64(int(value), "us").item().isoformat(" ")
        return text.removesuffix(" 00:00:00") if column.kind is Kind.DATE else text[11:]

    return [None if np.isnan(value) else one(value) for value in values.tolist()]


@pytest.fixture
def contents():
    """A training table as {name: plain values}."""

    def call(table):
        rows = table.joined()
        pairs = zip((*table.features, table.target), (*rows.values, rows.y), strict=True)
        return {column.name: plain(column, values) for column, values in pairs}

    return call


@pytest.fixture
def column(read, contents):
    """What these cells are read as, in a column `x` beside a target."""

    def call(cells, delimiter=",", roles=None, **options):
        rows = [f'"{cell}"{delimiter}{"ab"[row % 2]}\n' for row, cell in enumerate(cells)]
        return contents(read(f"x{delimiter}y\n" + "".join(rows), roles, **options))["x"]

    return call


@pytest.fixture
def stream(file):
    """Reads a source under a schema, batch by batch, into {name: plain values}."""

    def call(source, columns, **options):
        source = file(source, "new.csv") if isinstance(source, str | bytes) else source
        found = {column.name: [] for column in columns}
        for batch in read_batches(source, columns, ReadOptions(**options)):
            for column, values in zip(columns, batch.values, strict=True):
                found[column.name] += plain(column, values)
        return found

    return call


@pytest.fixture
def echo(file):
    """What `predict` writes for a source, if each prediction is "p"."""

    def call(source, columns=(), **options):
        source = file(source, "new.csv") if isinstance(source, str | bytes) else source
        batches, out = read_batches(source, columns, ReadOptions(**options)), io.BytesIO()
        writer = CsvWriter(out, batches.header, {"prediction": ["p"]})
        for batch in batches:
            writer.write(batch, np.zeros(batch.n_rows, np.int64))
        return out.getvalue().decode()

    return call


@pytest.fixture
def notices(caplog, monkeypatch):
    """Gives all the notices so far, as one text."""
    from cart_cli.notices import logger

    monkeypatch.setattr(logger, "handlers", [caplog.handler])
    monkeypatch.setattr(logger, "propagate", False)
    return lambda: "\n".join(record.msg.command_line for record in caplog.records)

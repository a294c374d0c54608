"""Seeded tables, saved in random ways, and seeded rubbish."""

import csv
import gzip
import io
import os
import random
from contextlib import suppress
from datetime import datetime, timedelta

import pytest

from cart_cli.errors import DataError

N_SEEDS = int(os.environ.get("CART_TEST_SEEDS", "60"))
LEVELS = [
    "red",
    "a,b",
    "semi;colon",
    'say "hi"',
    "two\nlines",
    "cr\r\nlf",
    "café",
    "東京",
    "t\tb",
    '5"',
]
DATE_FORMATS = ["%Y-%m-%d %H:%M", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d %b %Y %H:%M:%S"]


def random_table(rng):
    makers = {
        "size": lambda: round(rng.uniform(-9999, 9999), rng.randrange(4)),
        "exact": lambda: rng.gauss(0, 1) * 10.0 ** rng.randint(-30, 30),
        "count": lambda: rng.randrange(1000),
        "the, level": lambda: rng.choice(LEVELS),
        "when": lambda: datetime(2020, 1, 1, 0, 1) + timedelta(hours=rng.randrange(50_000)),
    }
    # The first row leaves no doubt about the decimal mark or the order of day and month.
    first = {"size": 0.5, "exact": 0.25, "count": 7, "the, level": "red"}
    first["when"] = datetime(2020, 1, 31, 9, 30)
    n_rows = rng.randrange(25)
    table = {
        name: [first[name]]
        + [None if rng.random() < 0.2 else makers[name]() for _ in range(n_rows)]
        for name in rng.sample(sorted(makers), rng.randint(1, len(makers)))
    }
    return table | {"y": [rng.choice(["up", "down"]) for _ in range(n_rows + 1)]}


def typed_cells(table, rng):
    marks = str.maketrans(*rng.choice([("", ""), (".,", ",."), (".,", ", ")]))
    grouped, date_format = rng.random() < 0.3, rng.choice(DATE_FORMATS)
    missing, padding = rng.choice(["", "NA", "null"]), rng.choice(["", "", " "])

    def typed(value):
        if isinstance(value, float):
            return (f"{value:,}" if grouped else repr(value)).translate(marks)
        if isinstance(value, datetime):
            return value.strftime(date_format)
        return missing if value is None else str(value)

    rows = zip(*table.values(), strict=True)
    return [list(table), *([padding + typed(value) for value in row] for row in rows)]


def saved(rows, rng):
    delimiter, end = rng.choice(",;\t|"), rng.choice(["\n", "\r\n", "\r"])
    quote_all, gaps = rng.random() < 0.3, rng.random() < 0.3

    def quoted(cell):
        if quote_all or set(cell) & set(f'{delimiter}"\r\n'):
            return '"' + cell.replace('"', '""') + '"'
        return cell

    lines = [delimiter.join(map(quoted, row)) + end * (gaps and rng.random() < 0.3) for row in rows]
    title = rng.choice(["", "", f"Report{end}{end}", f"sep={delimiter}{end}"])
    ending = rng.choice(["", end, end * 3, end + delimiter * (len(rows[0]) - 1) + end])
    return (rng.choice(["", "\ufeff"]) + title + end.join(lines) + ending).encode()


@pytest.mark.parametrize("seed", range(N_SEEDS))
def test_any_table_reads_back_in_any_batches(read, contents, stream, echo, file, chunk_size, seed):
    rng = random.Random(seed)
    table = random_table(rng)
    rows = typed_cells(table, rng)
    data = saved(rows, rng)
    path = file(gzip.compress(data), "t.csv.gz") if seed % 5 == 0 else file(data)
    expected = {
        name: [str(value) if isinstance(value, datetime) else value for value in values]
        for name, values in table.items()
    }
    for size in (rng.randint(1, 200), 1 << 20):
        chunk_size(size)
        found = read(path)
        columns = (*found.features, found.target)
        assert contents(found) == expected
        assert stream(path, columns) == expected
        echoed = csv.reader(io.StringIO(echo(path, columns), newline=""))
        assert [row[:-1] for row in echoed] == rows


@pytest.mark.parametrize("seed", range(N_SEEDS))
def test_rubbish_is_read_or_refused_but_never_crashes(read, echo, chunk_size, seed):
    rng = random.Random(seed)
    clean = saved(typed_cells(random_table(rng), rng), rng)
    columns = read(clean).features
    splinters = [*(bytes([code]) for code in b'",;\t\r\n\0 0-.e/:\xff'), b"\xef\xbb\xbf", b"9" * 30]
    damaged = bytearray(clean)
    for _ in range(rng.randint(1, 5)):
        at = rng.randrange(len(damaged))
        damaged[at : at + rng.randrange(3)] = rng.choice(splinters)
    soup = b"x,y\n" + b"".join(rng.choices(splinters[:14], k=rng.randrange(30)))
    chunk_size(rng.choice([40, 1 << 20]))
    for data in (bytes(damaged), soup, rng.randbytes(rng.randrange(200))):
        with suppress(DataError):
            table = read(data)
            assert {len(values) for values in table.joined().values} == {len(table.joined().y)}
        for wanted in (columns, ()):
            with suppress(DataError):
                rows = list(csv.reader(io.StringIO(echo(data, wanted), newline=""), strict=True))
                assert {len(row) for row in rows} == {len(rows[0])}

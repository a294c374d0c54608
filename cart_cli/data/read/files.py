"""Opening a source of any kind, file by file."""

import os
from collections.abc import Iterator, Sequence

import pandas as pd

from cart_cli.data.options import Source
from cart_cli.data.read import open as opening
from cart_cli.data.read.cutting import open_chunks, open_csv
from cart_cli.data.read.footnotes import end_of_data
from cart_cli.data.read.frame import open_frame
from cart_cli.data.read.layout import find_layout
from cart_cli.data.read.pieces import Origin, Sought, TableFile
from cart_cli.data.sources import PARQUET, WORKBOOKS, paths_of, suffixes_of
from cart_cli.errors import DataError, OptionError
from cart_cli.phrases import Option

SMALL_BYTES = 100_000


def open_files(source: Source, sought: Sought) -> Iterator[TableFile]:
    if isinstance(source, pd.DataFrame):
        _refuse_options(sought, "a DataFrame", "sheet", "skip_lines")
        yield open_frame(source, sought)
    else:
        yield from (open_file(path, sought) for path in paths_of(source))


def open_file(path: str, sought: Sought) -> TableFile:
    """Workbooks and Parquet need libraries that take a while to load, and so wait until then."""
    form, packing = suffixes_of(path)
    if form in WORKBOOKS and not packing:
        from cart_cli.data.read.excel import open_workbook

        return open_workbook(path, sought)
    if form in PARQUET and not packing:
        from cart_cli.data.read.parquet import open_parquet

        _refuse_options(sought, path, "skip_lines")
        return open_parquet(path, sought)
    if form in (*WORKBOOKS, *PARQUET):
        raise DataError(f"{path} is a compressed {form} file. Unpack it first.")
    if form in (".ods", ".xlsb", ".numbers"):
        raise DataError(f"{path} is a workbook in the {form} format. {opening.SAVE}.")
    return open_csv(path, sought)


def open_on_worker(path: str, sought: Sought) -> TableFile:
    if not os.path.lexists(path):
        raise DataError(
            f"A worker finds no file {path}. Every worker must see the data at the same path."
        )
    file = open_file(path, sought)
    file.pieces = list(file.pieces)
    return file


def open_bundled(paths: Sequence[str], sought: Sought) -> Iterator[TableFile]:
    """Small CSV files with the same first line are read as one, since each file has its cost."""
    top, layout, shifts = b"", None, [0]
    labels: list[str] = []
    bodies: list[bytes] = []

    def bundle() -> Iterator[TableFile]:
        if labels:
            origin = Origin(tuple(labels), shifts=tuple(shifts[:-1]))
            yield open_chunks(iter([b"".join([top, *bodies])]), "", origin, sought)
            del labels[:], shifts[1:], bodies[:]

    for path in paths:
        data = _small_content(path, sought)
        if data and layout is None:
            layout = find_layout(data, Origin((path,)), sought, is_whole=True)
            top = data[: layout.n_bytes] if layout and layout.n_lines == 1 else b""
        body = data[len(top) :]
        if (
            layout
            and top.endswith(b"\n")
            and data.startswith(top)
            and body.count(b'"') % 2 == 0
            and end_of_data(body, len(body), layout.delimiter, layout.header) == len(body)
        ):
            labels.append(path)
            bodies.append(body if body.endswith(b"\n") or not body else body + b"\n")
            shifts.append(shifts[-1] + opening.count_lines(bodies[-1]))
            if len(bodies) * SMALL_BYTES < 200 * opening.CHUNK_BYTES:
                continue
            yield from bundle()
        else:
            yield from bundle()
            yield open_file(path, sought)
    yield from bundle()


def _small_content(path: str, sought: Sought) -> bytes:
    """Nothing, unless it is a small file of plain UTF-8."""
    is_plain = suffixes_of(path)[0] in (".csv", ".tsv", ".txt")
    if not (is_plain and opening.can_seek(path, sought.options)):
        return b""
    with opening.explained(path), open(path, "rb") as file:
        data = file.read(SMALL_BYTES)
    return data if len(data) < SMALL_BYTES else b""


def _refuse_options(sought: Sought, what: str, *names: str) -> None:
    for name in names:
        if getattr(sought.options, name):
            raise OptionError(Option(name), f" cannot apply to {what}.")

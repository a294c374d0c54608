"""Opening a source of any kind, file by file."""

import os
from collections.abc import Iterator

import pandas as pd

from cart_cli.data.options import Source
from cart_cli.data.read.csv.cut import bundled, open_csv
from cart_cli.data.read.frame import open_frame
from cart_cli.data.read.open import SAVE
from cart_cli.data.read.pieces import Sought, TableFile
from cart_cli.data.sources import PARQUET, WORKBOOKS, paths_of, suffixes_of
from cart_cli.errors import DataError, OptionError
from cart_cli.phrases import Option


def open_files(source: Source, sought: Sought, may_bundle: bool = False) -> Iterator[TableFile]:
    if isinstance(source, pd.DataFrame):
        _refuse_options(sought, "a DataFrame", "sheet", "skip_lines")
        yield open_frame(source, sought)
    else:
        for file in bundled(paths_of(source), sought) if may_bundle else paths_of(source):
            yield _open_file(file, sought) if isinstance(file, str) else file


def open_on_worker(path: str, sought: Sought) -> TableFile:
    if not os.path.lexists(path):
        raise DataError(
            f"A worker finds no file {path}. Every worker must see the data at the same path."
        )
    file = _open_file(path, sought._replace(is_remote=True))
    file.pieces = list(file.pieces)
    return file


def _open_file(path: str, sought: Sought) -> TableFile:
    """Workbooks and Parquet need libraries that take a while to load, and so wait until then."""
    form, packing = suffixes_of(path)
    if packing and form in (*WORKBOOKS, *PARQUET):
        raise DataError(f"{path} is a compressed {form} file. Unpack it first.")
    if form in WORKBOOKS:
        from cart_cli.data.read.excel import open_workbook

        return open_workbook(path, sought)
    if form in PARQUET:
        from cart_cli.data.read.parquet import open_parquet

        _refuse_options(sought, path, "skip_lines")
        return open_parquet(path, sought)
    if form in (".ods", ".xlsb", ".numbers"):
        raise DataError(f"{path} is a workbook in the {form} format. {SAVE}.")
    return open_csv(path, sought)


def _refuse_options(sought: Sought, what: str, *names: str) -> None:
    for name in names:
        if getattr(sought.options, name):
            raise OptionError(Option(name), f" cannot apply to {what}.")

"""Writing predictions in the form that the name of the file says."""

import bz2
import gzip
import lzma
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, BinaryIO

from cart_cli.data.sources import PACKINGS, PARQUET, suffixes_of
from cart_cli.errors import OptionError

if TYPE_CHECKING:
    from cart_cli.arrays import Ints
    from cart_cli.data.batches import Batch
    from cart_cli.data.write.text import Added, OwnTexts

TYPED = (*PARQUET, ".xlsx")
UNWRITTEN = (
    *(".xls", ".xlsm", ".xlsb", ".ods", ".json", ".jsonl", ".ndjson", ".zst", ".lz4", ".7z"),
    *(".rar", ".tar", ".tgz", ".feather", ".arrow", ".orc", ".avro", ".db", ".sqlite", ".html"),
    *(".xml", ".pdf", ".sav", ".dta", ".rds", ".arff"),
)


def check_writable(path: str | None) -> None:
    form, packing = suffixes_of(path or "")
    if form in UNWRITTEN or (packing and form in TYPED):
        raise OptionError(
            f"cart cannot write predictions as {form}{packing}. End the name with .parquet or "
            f".xlsx, or with .csv or .tsv and if you wish one of {', '.join(PACKINGS)}."
        )


def keeps_types(path: str | None) -> bool:
    return suffixes_of(path or "")[0] in TYPED


@contextmanager
def writing(
    file: BinaryIO, path: str | None, header: Sequence[str], added: "Added"
) -> Iterator[Callable[["Batch", "Ints", "OwnTexts | None"], None]]:
    """Gives a function that writes a batch, with the added values of each row's node."""
    form = suffixes_of(path or "")[0]
    with ExitStack() as stack:
        if form in TYPED:
            from cart_cli.data.write import typed

            spool = typed.Spool(header, added, stack.enter_context(tempfile.TemporaryFile()))
            yield spool.write
            (typed.write_parquet if form in PARQUET else typed.write_workbook)(file, spool)
        else:
            from cart_cli.data.write.text import CsvWriter

            delimiter = "\t" if form in (".tsv", ".tab") else ","
            yield CsvWriter(_packed(file, path or "", stack), header, added, delimiter).write


def _packed(file: BinaryIO, path: str, stack: ExitStack) -> Any:
    match suffixes_of(path):
        case _, ".gz":
            return stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
        case _, ".bz2":
            return stack.enter_context(bz2.open(file, "wb"))
        case _, ".xz":
            return stack.enter_context(lzma.open(file, "wb", preset=1))
        case form, ".zip":
            archive = stack.enter_context(zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED))
            member = PurePath(path).stem + ("" if form else ".csv")
            return stack.enter_context(archive.open(member, "w", force_zip64=True))
    return file

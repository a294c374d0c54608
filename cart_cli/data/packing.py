"""What a file's name says about its form, and compression in both directions."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import PurePath
from typing import Any, BinaryIO

from cart_cli.errors import OptionError

PACKINGS = (".gz", ".bz2", ".xz", ".zip")
DECOMPRESSORS: dict[str, Any] = {".bz2": bz2.BZ2Decompressor, ".xz": lzma.LZMADecompressor}
UNWRITTEN = (
    *(".parquet", ".pq", ".xlsx", ".xls", ".xlsm", ".xlsb", ".ods", ".json", ".jsonl", ".ndjson"),
    *(".zst", ".lz4", ".7z", ".rar", ".tar", ".tgz", ".feather", ".arrow", ".orc", ".avro"),
    *(".db", ".sqlite", ".html", ".xml", ".pdf", ".sav", ".dta", ".rds", ".arff"),
)


def suffixes_of(path: str) -> tuple[str, str]:
    """`a.TSV.gz` gives `.tsv` and `.gz`, and `a.csv` gives `.csv` and nothing."""
    name = PurePath(path.lower())
    if name.suffix in PACKINGS:
        return PurePath(name.stem).suffix, name.suffix
    return name.suffix, ""


def check_writable(path: str | None) -> None:
    form, packing = suffixes_of(path or "")
    if form in UNWRITTEN:
        raise OptionError(
            f"cart cannot write predictions as {form}{packing}. End the name with .csv or .tsv, "
            f"and if you wish with one of {', '.join(PACKINGS)}."
        )


def unpacked(chunks: Iterator[bytes], packing: str, chunk_bytes: int) -> Iterator[bytes]:
    """Every stream. `lzma.open` and `bz2.open` take padding or damage between two for the end."""
    for data in chunks:
        while data := data.lstrip(b"\0"):
            stream = DECOMPRESSORS[packing]()
            while not stream.eof:
                if stream.needs_input and not (data := data or next(chunks, b"")):
                    raise EOFError("it ends too soon")
                yield stream.decompress(data, chunk_bytes)
                data = b""
            data = stream.unused_data


def packed(file: BinaryIO, path: str, stack: ExitStack) -> Any:
    """What to write to, for `file` to be compressed as its name says."""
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

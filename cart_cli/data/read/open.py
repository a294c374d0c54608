"""From a path or standard input to UTF-8 bytes."""

import bz2
import codecs
import glob
import gzip
import lzma
import os
import re
import select
import sys
import time
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import PurePath
from typing import Any

import numpy as np

from cart_cli.data.limits import MAX_ROW_BYTES
from cart_cli.data.options import ReadOptions
from cart_cli.data.sources import is_pipe, is_stream, label_of, standard_input, suffixes_of
from cart_cli.errors import DataError
from cart_cli.phrases import Option

CHUNK_BYTES = 1 << 21
PATIENCE_SECONDS = 0.1  # how long rows from a slow pipe wait for company
PAUSE = b""
MOST_PAUSES = 32  # that a silent pipe gives, and so how far `predict` can look ahead

DECOMPRESSORS: dict[str, Any] = {".bz2": bz2.BZ2Decompressor, ".xz": lzma.LZMADecompressor}
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)

SAVE = "Save the table as CSV, Parquet or .xlsx"
SIGNATURES = {
    rb"PK\x03\x04": "a workbook or a zip archive. End its name with .xlsx or .zip",
    rb"PAR1\x15": "a Parquet file. End its name with .parquet",
    rb"\xd0\xcf\x11\xe0": f"an Excel workbook in the old .xls format, or locked. {SAVE}",
    rb"ARROW1\0|FEA1": f"an Arrow or Feather file. {SAVE}",
    rb"SQLite format 3\0": f"an SQLite database. {SAVE}",
    rb"\$FL[23]@": f"an SPSS file. {SAVE}",
    rb"<stata_dta>": f"a Stata file. {SAVE}",
    rb"%PDF-": f"a PDF document. {SAVE}",
    rb"(?i:(?:\s|%[^\n]*\n)*+@relation\s)": f"in Weka's ARFF format. {SAVE}",
    rb'\s*+(?:\[\s*+)?\{\s*+"[^"\n]*"\s*:': f"JSON. {SAVE}",
    rb"(?i:\s*+<(?:\?xml|!doctype|html|table)\b)": f"HTML or XML. {SAVE}",
    rb"\x80[\x03-\x05]": "a model or another pickle, not a table",
    rb"(?s:.{257})ustar[ \0]": "a tar archive. Unpack it and name the table",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard. Unpack it, as with zstd -d",
    rb"7z\xbc\xaf|Rar!\x1a|\x04\x22\x4d\x18": "a 7z, RAR or LZ4 archive. Unpack it",
    rb"\x1f\x8b|BZh.1AY|\xfd7zXZ": "compressed. Unpack it, or end its name with .gz, .bz2 or .xz",
}


def read_chunks(path: str, options: ReadOptions, is_eager: bool = False) -> Iterator[bytes]:
    """The file in chunks that end anywhere. If `is_eager`, a slow pipe gives a PAUSE."""
    with explained(path), ExitStack() as stack:
        stream = _open(path, stack)
        if is_pipe(stream):
            chunks = _pipe_chunks(stream, is_eager)
        else:
            chunks = iter(lambda: stream.read(CHUNK_BYTES), b"")
        if (packing := suffixes_of(path)[1]) in DECOMPRESSORS:
            chunks = filter(None, _unpacked(filter(None, chunks), packing))
        if options.encoding:
            chunks = _transcoded(chunks, options.encoding, label_of(path))
        yield from _blanked(chunks, options.skipped()) if options.skipped() else chunks


def can_seek(path: str, options: ReadOptions) -> bool:
    """Whether the chunks are the file's own bytes."""
    is_utf8 = codecs.lookup(options.encoding or "utf-8").name == "utf-8"
    return is_utf8 and not suffixes_of(path)[1] and not options.skipped() and not is_stream(path)


def read_span(path: str, options: ReadOptions, span: range) -> bytes:
    start, stop = span.start, span.stop
    if can_seek(path, options):
        with explained(path), open(path, "rb") as file:
            file.seek(start)
            data = file.read(stop - start)
    else:
        parts, at = [], 0
        for chunk in read_chunks(path, options):
            parts.append(chunk[max(start - at, 0) : stop - at])
            if (at := at + len(chunk)) >= stop:
                break
        data = b"".join(parts)
    if len(data) < stop - start:
        raise DataError(f"{path} changed while it was being read.")
    return data


@contextmanager
def explained(path: str) -> Iterator[None]:
    label = label_of(path)
    try:
        if path != "-" and os.path.isdir(path):
            has_parquet = glob.glob(os.path.join(glob.escape(path), "*.parquet"))
            pattern = os.path.join(path, "*.parquet" if has_parquet else "*.csv")
            raise DataError(f"{label} is a folder. Name a file, or a pattern: '{pattern}'.")
        yield
    except FileNotFoundError:
        raise DataError(f"There is no file {label}.") from None
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"it is damaged ({error})"
        raise DataError(f"Cannot read {label}: {cause}.") from None


def refuse_other_formats(start: bytes, label: str) -> None:
    start = start[:100_000].removeprefix(codecs.BOM_UTF8)
    for signature, what in SIGNATURES.items():
        if re.match(signature, start):
            raise DataError(f"{label} is {what}.")
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise DataError(f"{label} is UTF-16, not UTF-8. Give ", Option("encoding", "utf-16"), ".")
    if re.match(rb"[^\r\n]{0,1000}\0", start):
        raise DataError(
            f"{label} is a binary file, not CSV. If it is UTF-16, give ", Option("encoding"), "."
        )


def count_lines(data: bytes) -> int:
    """How many line ends it has."""
    codes = np.frombuffer(data, np.uint8)
    parts = np.array_split(codes, len(codes) // 100_000 + 1)  # which stay in the cache
    n_lines = sum(int(np.count_nonzero(part == ord("\n"))) for part in parts)
    return n_lines + data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else n_lines


def end_of_lines(data: bytes) -> int:
    """A carriage return at the very end may be half of a line end."""
    after = data.rfind(b"\n") + 1
    return max(after, data.rfind(b"\r", after, -1) + 1)


def _open(path: str, stack: ExitStack) -> Any:
    if path == "-":
        return stack.enter_context(standard_input())
    packing = suffixes_of(path)[1]
    if packing != ".zip":
        return stack.enter_context((gzip.open if packing == ".gz" else open)(path, "rb"))
    try:
        archive = stack.enter_context(zipfile.ZipFile(path))
        # The Finder adds hidden files to every archive that it makes.
        members = [
            name
            for name in archive.namelist()
            if not name.endswith("/") and not PurePath(name).name.startswith(".")
        ]
        if len(members) != 1:
            raise DataError(f"{path} holds {len(members)} files. Unpack it and name the table.")
        return stack.enter_context(archive.open(members[0]))
    except RuntimeError as error:  # a password, or an unknown kind of compression
        raise DataError(f"Cannot unpack {path}: {error}.") from None


def _pipe_chunks(stream: Any, is_eager: bool) -> Iterator[bytes]:
    """It never reads past the end, since a terminal would wait for a second Ctrl-D."""
    held = bytearray()
    deadline = 0.0
    while piece := stream.read1(CHUNK_BYTES):
        if not held:
            deadline = time.monotonic() + PATIENCE_SECONDS
        held += piece
        patience = deadline - time.monotonic()
        is_slow = is_eager and not _has_more(stream, patience)
        if is_slow or len(held) >= CHUNK_BYTES:
            yield bytes(held)
            held.clear()
        for _ in range(MOST_PAUSES if is_slow else 0):
            yield PAUSE
            if _has_more(stream, PATIENCE_SECONDS):
                break
    if held:
        yield bytes(held)


def _has_more(stream: Any, seconds: float) -> bool:
    """Windows cannot ask a pipe, so there each read is answered at once."""
    return os.name == "posix" and seconds > 0 and bool(select.select([stream], [], [], seconds)[0])


def _unpacked(chunks: Iterator[bytes], packing: str) -> Iterator[bytes]:
    """Every stream. `lzma.open` and `bz2.open` take padding or damage between two for the end."""
    for data in chunks:
        while data := data.lstrip(b"\0"):
            stream = DECOMPRESSORS[packing]()
            while not stream.eof:
                if stream.needs_input and not (data := data or next(chunks, b"")):
                    raise EOFError("it ends too soon")
                yield stream.decompress(data, CHUNK_BYTES)
                data = b""
            data = stream.unused_data


def _transcoded(chunks: Iterator[bytes], encoding: str, label: str) -> Iterator[bytes]:
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    try:
        for chunk in chunks:
            if (data := decoder.decode(chunk).encode()) or chunk == PAUSE:
                line += data.count(b"\n")
                yield data
        decoder.decode(b"", final=True)
    except UnicodeError as error:
        where = ""
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
            where = f": line {line} has the byte 0x{error.object[error.start]:02x}"
        raise DataError(
            f"{label} is not {encoding} text{where}. Try another ",
            Option("encoding"),
            ", such as mac-roman or cp850. latin-1 takes any byte.",
        ) from None


def _blanked(chunks: Iterator[bytes], skipped: Sequence[range]) -> Iterator[bytes]:
    """With those lines empty, so that the others keep their numbers."""
    closed = [span.stop for span in skipped if span.stop < sys.maxsize]
    end = min([span.start for span in skipped if span.stop == sys.maxsize] or [sys.maxsize])
    line, rest = 1, b""
    for chunk in chain(chunks, [None]):
        data = rest + (chunk or b"")
        cut = len(data) if chunk is None or len(data) > MAX_ROW_BYTES else end_of_lines(data)
        data, rest, first = data[:cut], data[cut:], line
        line += count_lines(data)
        if first < max(closed, default=0) or line >= end:
            numbered = enumerate(data.splitlines(keepends=True)[: end - first], first)
            data = b"".join(
                b"\r\n" if any(number in span for span in skipped) else text
                for number, text in numbered
            )
        if data or chunk == PAUSE:
            yield data
        if line >= end:
            return

"""From paths, patterns and standard input to UTF-8 bytes."""

import codecs
import glob
import gzip
import lzma
import os
import select
import stat
import sys
import time
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from cart_cli.data.options import Source
from cart_cli.data.packing import DECOMPRESSORS, suffixes_of, unpacked
from cart_cli.errors import DataError

CHUNK_BYTES = 1 << 21
PATIENCE_SECONDS = 0.1  # how long rows from a slow pipe wait for company

DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def paths_of(source: Source) -> list[str]:
    """Each file that a source names, with patterns expanded in sorted order."""
    paths = []
    for entry in source if isinstance(source, list | tuple) else [source]:
        if not isinstance(entry, str | os.PathLike):
            raise TypeError(
                f"data is a DataFrame, a path or a list of paths, not {type(entry).__name__}."
            )
        path = os.fspath(entry)
        if glob.has_magic(path) and not os.path.lexists(path):
            found = sorted(glob.glob(os.path.expanduser(path), recursive=True))
            if not found:
                raise DataError(f"No file matches {path}.")
            paths += found
        else:
            paths.append(os.path.expanduser(path))
    if not paths:
        raise DataError("No data file was given.")
    return paths


def label_of(path: str) -> str:
    return "standard input" if path == "-" else path


def read_chunks(path: str, encoding: str | None, eager: bool) -> Generator[bytes]:
    """The file in pieces that end anywhere. If `eager`, a slow pipe gives short ones."""
    label = label_of(path)
    try:
        with ExitStack() as stack:
            stream = _open(path, stack)
            if _is_pipe(stream):
                chunks = _pipe_chunks(stream, eager)
            else:
                chunks = iter(lambda: stream.read(CHUNK_BYTES), b"")
            if (packing := suffixes_of(path)[1]) in DECOMPRESSORS:
                chunks = filter(None, unpacked(chunks, packing, CHUNK_BYTES))
            yield from _transcoded(chunks, encoding) if encoding else chunks
    except FileNotFoundError:
        raise DataError(f"There is no file {label}.") from None
    except IsADirectoryError:
        pattern = os.path.join(path, "*.csv")
        raise DataError(f"{label} is a folder. Name a file, or a pattern: '{pattern}'.") from None
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"the archive is damaged ({error})"
        raise DataError(f"Cannot read {label}: {cause}.") from None
    except UnicodeError:
        raise DataError(f"{label} is not {encoding} text. Try another --encoding.") from None


def gathered(chunks: Iterator[bytes], n_chunks: int) -> Iterator[bytes]:
    """Several chunks at a time. A short one means a slow pipe, and is passed on at once."""
    held: list[bytes] = []
    for chunk in chunks:
        held.append(chunk)
        if len(held) == n_chunks or len(chunk) < CHUNK_BYTES:
            yield b"".join(held)
            held = []
    yield b"".join(held)


@contextmanager
def standard_input() -> Iterator[Any]:
    """As bytes, and waiting for them: a pause in a non-blocking stream looks like its end."""
    if sys.stdin is None:
        raise DataError("Standard input is closed. Name a data file.")
    with ExitStack() as stack:
        if _is_pipe(sys.stdin) and not os.get_blocking(sys.stdin.fileno()):
            os.set_blocking(sys.stdin.fileno(), True)
            stack.callback(os.set_blocking, sys.stdin.fileno(), False)
        yield sys.stdin.buffer


def _open(path: str, stack: ExitStack) -> Any:
    if path == "-":
        return stack.enter_context(standard_input())
    suffix = Path(path).suffix.lower()
    if suffix != ".zip":
        return stack.enter_context((gzip.open if suffix == ".gz" else open)(path, "rb"))
    try:
        archive = stack.enter_context(zipfile.ZipFile(path))
        # The Finder adds hidden files to every archive that it makes.
        members = [
            name
            for name in archive.namelist()
            if not name.endswith("/") and not Path(name).name.startswith(".")
        ]
        if len(members) != 1:
            raise DataError(f"{path} holds {len(members)} files. Unpack it and name the table.")
        return stack.enter_context(archive.open(members[0]))
    except RuntimeError as error:  # a password, or an unknown kind of compression
        raise DataError(f"Cannot unpack {path}: {error}.") from None


def _is_pipe(stream: Any) -> bool:
    try:
        return os.name == "posix" and not stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except OSError:  # held in memory or in an archive
        return False


def _pipe_chunks(stream: Any, eager: bool) -> Iterator[bytes]:
    """It never reads past the end, since a terminal would wait for a second Ctrl-D."""
    held = bytearray()
    deadline = 0.0
    while piece := stream.read1(CHUNK_BYTES):
        if not held:
            deadline = time.monotonic() + PATIENCE_SECONDS
        held += piece
        patience = deadline - time.monotonic()
        is_slow = eager and (patience <= 0 or not select.select([stream], [], [], patience)[0])
        if is_slow or len(held) >= CHUNK_BYTES:
            yield bytes(held)
            held.clear()
    yield bytes(held)


def _transcoded(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    return (text.encode() for text in codecs.iterdecode(chunks, encoding))

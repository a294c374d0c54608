"""Where data is: the files that a source names, and what a name says about a file's form."""

import glob
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePath
from typing import Any

from cart_cli.data.options import Source
from cart_cli.errors import DataError, OptionError
from cart_cli.phrases import Option

PACKINGS = (".gz", ".bz2", ".xz", ".zip")
PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm")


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


def shared_paths(source: Source) -> list[str]:
    """The files, named so that a worker finds them from any folder."""
    paths = ["-"] if hasattr(source, "columns") else paths_of(source)
    if any(map(is_stream, paths)):
        raise OptionError(
            Option("cluster"), " needs files that its workers can open, not a pipe or a DataFrame."
        )
    return [os.path.abspath(path) for path in paths]


def label_of(path: str) -> str:
    return "standard input" if path == "-" else path


def suffixes_of(path: str) -> tuple[str, str]:
    """`a.TSV.gz` gives `.tsv` and `.gz`, and `a.csv` gives `.csv` and nothing."""
    name = PurePath(path.lower())
    if name.suffix in PACKINGS:
        return PurePath(name.stem).suffix, name.suffix
    return name.suffix, ""


def is_stream(path: str) -> bool:
    """Whether it can be read only once."""
    is_special = not os.path.isfile(path) and os.path.exists(path) and not os.path.isdir(path)
    return path == "-" or path.startswith(("/dev/stdin", "/dev/fd/")) or is_special


def is_pipe(stream: Any) -> bool:
    try:
        return not stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except OSError:  # held in memory or in an archive
        return False


@contextmanager
def standard_input() -> Iterator[Any]:
    """As bytes, and waiting for them: a pause in a non-blocking stream looks like its end."""
    if sys.stdin is None:
        raise DataError("Standard input is closed. Name a data file.")
    with ExitStack() as stack:
        if os.name == "posix" and is_pipe(sys.stdin) and not os.get_blocking(sys.stdin.fileno()):
            os.set_blocking(sys.stdin.fileno(), True)
            stack.callback(os.set_blocking, sys.stdin.fileno(), False)
        yield sys.stdin.buffer

"""Where results go: standard output, or a file that is replaced whole or not at all."""

import json
import math
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO

from cart_cli.atomic import replacing
from cart_cli.errors import CartError


def check_output(path: str | None, inputs: Iterable[str | None]) -> None:
    """Refuse, before any work, a path that cannot be written or that is one of the inputs."""
    if path is None or path == "-":
        if _is_among(_status(sys.stdout), inputs):
            raise CartError("Standard output is an input of this command. Send it to another file.")
        return
    if os.path.isdir(path) or not os.path.basename(path):
        raise CartError(f"-o takes the name of a file, not of a folder: '{path}'.")
    if _is_among(_status(path), inputs):
        raise CartError(f"{path} is an input of this command. Choose another file with -o.")
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise CartError(f"{path} is read-only. Choose another file with -o.")
    if os.path.isfile(path) or not os.path.exists(path):
        folder = os.path.dirname(os.path.realpath(path))
        if not os.access(folder, os.W_OK):
            fault = "is read-only" if os.path.isdir(folder) else "does not exist"
            raise CartError(f"The folder {folder} {fault}. Choose another place with -o.")


def is_standard_output(path: str | None) -> bool:
    """Whether `path` is left out, is `-`, or is another name for it such as /dev/stdout."""
    if path is None or path == "-":
        return True
    return path != os.devnull and _are_one_file(_status(path), _status(sys.stdout))


@contextmanager
def open_output(path: str | None) -> Iterator[BinaryIO]:
    """Standard output or the file, for bytes. Call `check_output` first."""
    if path is None or is_standard_output(path):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with replacing(path) as file:
            yield file


def print_json(value: object, stderr: bool = False) -> None:
    text = json.dumps(_with_nulls(value), indent=2)
    print(text, file=sys.stderr if stderr else sys.stdout)


def _with_nulls(value: object) -> object:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _with_nulls(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_nulls(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _is_among(output: os.stat_result | None, inputs: Iterable[str | None]) -> bool:
    if output is None or not stat.S_ISREG(output.st_mode):
        return False
    from cart_cli.data.sources import paths_of

    paths = [path for name in inputs if name for path in paths_of(name)]
    return any(_are_one_file(output, _status(sys.stdin if p == "-" else p)) for p in paths)


def _are_one_file(first: os.stat_result | None, second: os.stat_result | None) -> bool:
    return first is not None and second is not None and os.path.samestat(first, second)


def _status(file: str | TextIO) -> os.stat_result | None:
    try:
        return os.stat(file if isinstance(file, str) else file.fileno())
    except OSError:
        return None

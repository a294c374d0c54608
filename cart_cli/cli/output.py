"""Where results go: standard output, or a file that is replaced whole or not at all."""

import json
import math
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from cart_cli.atomic import replacing
from cart_cli.errors import CartError


def check_output(path: str | None, inputs: Iterable[str | None]) -> None:
    """Refuse, before any work, a path that cannot be written or that is one of the inputs."""
    if path is None or path == "-":
        return
    if os.path.isdir(path) or not os.path.basename(path):
        raise CartError(f"-o needs the name of a file, and '{path}' is a folder.")
    if os.path.isfile(path) and any(os.path.samestat(os.stat(path), s) for s in _stats(inputs)):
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
    try:
        same = os.path.samestat(os.stat(path), os.fstat(sys.stdout.fileno()))
        return same and path != os.devnull
    except OSError:
        return False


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


def _stats(inputs: Iterable[str | None]) -> Iterator[os.stat_result]:
    from cart_cli.data.sources import paths_of

    for name in filter(None, inputs):
        for path in paths_of(name):
            with suppress(OSError):
                yield os.fstat(sys.stdin.fileno()) if path == "-" else os.stat(path)

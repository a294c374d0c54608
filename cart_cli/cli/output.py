"""Where results go: standard output, or a file that is replaced whole or not at all."""

import math
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, BinaryIO, TextIO

from cart_cli.atomic import replacing
from cart_cli.errors import CartError, OptionError

if TYPE_CHECKING:
    from cart_cli.model.fitted import Fitted

MODEL, TABLE, VIEW = "a model", "a table", "text"
# What the ending of a file's name says that it holds. Any other ending says nothing.
ENDINGS = {
    MODEL: ("pkl", "pickle", "joblib"),
    TABLE: ("csv", "tsv", "tab", "parquet", "pq", "xlsx", "xls", "gz", "bz2", "xz", "zip", "zst"),
    "SQL": ("sql",),
    "Python": ("py",),
    "JSON": ("json",),
    "DOT": ("dot", "gv"),
    "SVG": ("svg",),
    "HTML": ("html", "htm"),
    "PNG": ("png",),
    "JPEG": ("jpg", "jpeg"),
    "PDF": ("pdf",),
}


def named_content(path: str | None) -> str | None:
    """The key of `ENDINGS` that the name stands for."""
    ending = os.path.splitext(path or "")[1][1:].lower()
    return next((content for content, endings in ENDINGS.items() if ending in endings), None)


def check_output(
    path: str | None, inputs: Sequence[str | None], content: str = TABLE, force: bool = False
) -> None:
    """Refuse, before any work, to write `content` where it cannot go or where it would do harm.

    A result never goes to an input of the command, nor to a file of another kind. A model is known
    by its first bytes, and anything else by its name. `force` lets a model replace any kind.
    """
    standard_output = _status(sys.stdout)
    if _is_among(standard_output, inputs):
        raise CartError("Standard output is an input of this command. Send it to another file.")
    if _has_content(standard_output):
        if _is_model(f"/dev/fd/{sys.stdout.fileno()}"):
            raise CartError("Standard output is a cart model. Send it to another file.")
        if content == MODEL and is_standard_output(path):
            raise CartError("Standard output is not empty, and a model needs a file to itself.")
    if content == MODEL and is_standard_output(path) and sys.stdout.isatty():
        raise OptionError("A model is not text. Name a file with -o, or pipe it to a command.")
    if path is not None and path != "-" and (fault := _fault(path, inputs, content, force)):
        raise CartError(f"{fault}. Choose another file with -o.")


def _fault(path: str, inputs: Sequence[str | None], content: str, force: bool) -> str | None:
    status, folder = _status(path), os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path) or not os.path.basename(path):
        return f"'{path}' names a folder"
    if _is_among(status, inputs):
        return f"{path} is an input of this command"
    if status and not os.access(path, os.W_OK):
        return f"{path} is read-only"
    if (not status or os.path.isfile(path)) and not os.access(folder, os.W_OK):
        return (
            f"The folder {folder} {'is read-only' if os.path.isdir(folder) else 'does not exist'}"
        )
    if content == MODEL:
        if _has_content(status) and not (force or _is_model(path)):
            return f"{path} exists and is not a cart model, so only --force replaces it"
    elif _has_content(status) and _is_model(path):
        return f"{path} is a cart model"
    elif (named := named_content(path)) not in (None, content):
        return f"The name {path} is for {named}, and this command writes {content}"
    return None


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


def save_model(model: "Fitted", path: str) -> str | None:
    """Gives the path, or None if the model went to standard output."""
    from cart_cli.api import Model
    from cart_cli.model import envelope

    saved_as = None if is_standard_output(path) else path
    with open_output(path) as file:
        envelope.write(Model.of(model), file)
    return saved_as


def print_json(value: object, stderr: bool = False) -> None:
    import json

    text = json.dumps(_with_nulls(value), indent=2)
    print(text, file=sys.stderr if stderr else sys.stdout)


def _with_nulls(value: object) -> object:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _with_nulls(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_nulls(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _has_content(status: os.stat_result | None) -> bool:
    """An empty file, as `mktemp` leaves, holds nothing to lose."""
    return status is not None and stat.S_ISREG(status.st_mode) and status.st_size > 0


def _is_model(path: str) -> bool:
    from cart_cli.model.envelope import is_model

    with suppress(OSError):
        return is_model(path)
    return False


def _is_among(output: os.stat_result | None, inputs: Sequence[str | None]) -> bool:
    if output is None or not stat.S_ISREG(output.st_mode):
        return False
    paths = [name for name in inputs if name]
    if not all(path == "-" or os.path.exists(path) for path in paths):
        from cart_cli.data.sources import paths_of

        paths = paths_of(paths)
    return any(_are_one_file(output, _status(sys.stdin if p == "-" else p)) for p in paths)


def _are_one_file(first: os.stat_result | None, second: os.stat_result | None) -> bool:
    return first is not None and second is not None and os.path.samestat(first, second)


def _status(file: str | TextIO) -> os.stat_result | None:
    try:
        return os.stat(file if isinstance(file, str) else file.fileno())
    except OSError:
        return None

"""Writing a file so that it is either all new or left as it was."""

import os
import stat
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedWriter
from typing import BinaryIO

_drafts: dict[str, BufferedWriter | None] = {}
_drafts_lock = threading.RLock()
# What else to undo, last first, when a signal ends the process: no `finally` block runs then.
CLEAN_UPS: list[Callable[[], None]] = []


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path`, and its permissions, once the block has ended well.

    A link is written through. A device or a pipe cannot be replaced, so it is written directly.
    """
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as file:
            yield file
        return
    final = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(final), f".cart-{os.urandom(6).hex()}.tmp")
    try:
        with _create(draft) as file:
            with suppress(FileNotFoundError):
                os.chmod(draft, stat.S_IMODE(os.stat(final).st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        with _drafts_lock:
            os.replace(draft, final)
    except OSError as error:
        if error.errno and error.filename in (None, draft):
            error.filename = os.fspath(path)
        raise
    finally:
        _discard(draft)


def abandon_drafts() -> None:
    """Remove every unfinished file. For a process about to end: no other thread writes again."""
    _drafts_lock.acquire()
    for draft in list(_drafts):
        _discard(draft)
    for clean_up in CLEAN_UPS[::-1]:
        with suppress(Exception):
            clean_up()


def _create(draft: str) -> BinaryIO:
    with _drafts_lock:
        _drafts[draft] = None  # first, as a signal may come while the file is being opened
        file = _drafts[draft] = open(draft, "xb")  # noqa: SIM115
        return file


def _discard(draft: str) -> None:
    with _drafts_lock:
        with suppress(OSError):
            if file := _drafts.get(draft):
                file.raw.close()  # Windows cannot unlink an open file
            os.unlink(draft)
        _drafts.pop(draft, None)

"""Standard streams that write all that they are given, or raise.

Python's own do not. Under PYTHONUNBUFFERED they drop the rest of a partial write, as after a stop
and continue or at a file-size limit, and they give up on a full pipe that is non-blocking.
"""

import errno
import io
import os
import select
import sys
from typing import Any


def open_standard_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:  # closed by whoever started us
            stream = open(os.devnull, mode)  # noqa: SIM115
        elif mode == "w":
            # The buffer is what repeats a partial write.
            buffer = io.BufferedWriter(WaitingWriter(getattr(stream.buffer, "raw", stream.buffer)))
            by_line = name == "stderr" or stream.line_buffering
            stream = io.TextIOWrapper(buffer, stream.encoding, stream.errors, None, by_line)
        setattr(sys, name, stream)


class WaitingWriter(io.RawIOBase):
    """A raw stream that waits for room, even where whoever shares it has made it non-blocking."""

    def __init__(self, raw: io.RawIOBase) -> None:
        self._raw = raw

    def write(self, data: Any) -> int:
        try:
            while (n_written := self._raw.write(data)) is None:
                select.select([], [self._raw], [])
        except OSError as error:
            if sys.platform == "win32" and error.errno == errno.EINVAL:  # its word for EPIPE
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
            raise
        return n_written

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._raw.fileno()

    def isatty(self) -> bool:
        return self._raw.isatty()

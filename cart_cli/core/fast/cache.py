"""Keeps machine code in the user's cache folder: one file, with a checksum, for each kernel.

A file is only ever replaced whole or added to, so processes share the folder without a lock.
"""

import hashlib
import importlib.util
import os
import re
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

from cart_cli import core
from cart_cli.atomic import replacing

KEPT_UNUSED_SECONDS = 30 * 24 * 3600
_CHECKSUM_BYTES = 32
_OWN_FOLDER = re.compile("[0-9a-f]{16}")
# Also drafts that a killed process left, and the files that version 0.1 had numba write.
_OWN_FILE = re.compile(r".+\.kernel|tally|\.cart-\w+\.tmp|.+\.py\d+(\.\d+)?\.nb[ic]")


def _version() -> str:
    """A digest of all that the machine code is made from."""
    numba = importlib.util.find_spec("numba")
    installed = numba and numba.origin and (numba.origin, os.stat(numba.origin).st_mtime)
    digest = hashlib.sha256(repr((sys.version, __file__, installed)).encode())
    for source in sorted(Path(core.__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


# Taken now: after an upgrade, the files on disk are no longer the code that this process runs.
_VERSION = _version()


def folder() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(home, "cart", _VERSION)


def names() -> list[str]:
    with suppress(OSError):
        return [file.stem for file in folder().glob("*.kernel")]
    return []


def read(name: str) -> bytes | None:
    """What was written under this name, or None if that is missing or has changed by one bit."""
    path = folder() / f"{name}.kernel"
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)  # tells other versions that this folder is in use
    checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return content if checksum == _checksum(name, content) else None


def write(name: str, content: bytes) -> None:
    folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(folder() / f"{name}.kernel") as file:
        file.write(_checksum(name, content) + content)


def tally(n_marks: int) -> int:
    """Adds to a count that all runs share, and gives it. It is 0 where nothing can be kept."""
    with suppress(OSError):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(folder() / "tally", "ab") as file:
            file.write(b"|" * n_marks)
            return file.tell()
    return 0


def remove_unused_folders() -> None:
    with suppress(OSError):
        for other in folder().parent.iterdir():
            if other.name != _VERSION and _OWN_FOLDER.fullmatch(other.name) and _is_unused(other):
                shutil.rmtree(other, ignore_errors=True)  # which follows no link


def _is_unused(other: Path) -> bool:
    files = [path for path in other.rglob("*") if not path.is_dir()]
    long_ago = time.time() - KEPT_UNUSED_SECONDS
    return bool(files) and all(
        _OWN_FILE.fullmatch(file.name)
        and max(file.stat().st_atime, file.stat().st_mtime) < long_ago
        for file in files
    )


def _checksum(name: str, content: bytes) -> bytes:
    return hashlib.sha256(f"{_VERSION}/{name}".encode() + content).digest()

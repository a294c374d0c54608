"""Advice to glibc's allocator. Elsewhere these do nothing."""

import ctypes
import sys

_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3


def reuse_freed_memory() -> None:
    """By default each large block goes back to the system, and the next one faults in every page
    again. This holds for the whole process, so only a command may ask for it."""
    for option, megabytes in ((_TRIM_THRESHOLD, 256), (_TOP_PAD, 16), (_MMAP_THRESHOLD, 32)):
        _call("mallopt", option, megabytes << 20)


def release_freed_memory() -> None:
    """glibc keeps what small arrays have freed, though the large ones that follow cannot use it."""
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), name):
        getattr(libc, name)(*arguments)

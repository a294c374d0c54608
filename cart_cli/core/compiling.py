"""Compiles kernels with numba, and keeps the machine code in the user's cache folder."""

import functools
import hashlib
import importlib.util
import os
import platform
import shutil
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from cart_cli.core.kernel import ALLOCATING, KERNELS
from cart_cli.notices import notify

_lock = threading.Lock()
_registered: set[Callable[..., Any]] = set()
_dispatchers: list[Any] = []  # the machine code lives as long as these do
_compiled: dict[object, Callable[..., Any]] = {}


@functools.cache
def cache_folder() -> Path:
    """Named after all that the code depends on: numba watches only an entry point's own file."""
    numba = importlib.util.find_spec("numba")
    origin = Path(str(numba and numba.origin))
    setting = (sys.version, platform.machine(), __file__, origin, origin.stat().st_mtime)
    digest = hashlib.sha256(repr(setting).encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(home, "cart", digest.hexdigest()[:16])


def is_loaded() -> bool:
    return bool(_compiled)


def is_cached() -> bool:
    return os.path.isdir(cache_folder())


def compiled(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """The kernel as machine code, for arguments of these types."""
    key = (function, _kinds(arguments))
    with _lock:
        if key not in _compiled:
            if not is_loaded() and not is_cached():
                notify("Compiling the tree builder for this machine: about 10 seconds, once.")
            try:
                cache_folder().mkdir(parents=True, exist_ok=True)
                _compiled[key] = _compile(function, arguments, cache=True)
            except Exception:
                # A damaged or unwritable cache fails in many ways, and none may stop a user.
                shutil.rmtree(cache_folder(), ignore_errors=True)
                _compiled[key] = _compile(function, arguments, cache=False)
        return _compiled[key]


def _kinds(argument: Any) -> object:
    if isinstance(argument, np.ndarray):
        return argument.dtype, argument.ndim, argument.flags.c_contiguous
    return tuple(map(_kinds, argument)) if isinstance(argument, tuple) else type(argument)


def _compile(function: Callable[..., Any], arguments: tuple[Any, ...], cache: bool) -> Any:
    import numba
    from numba.extending import register_jitable

    for helper in KERNELS:
        if helper not in _registered:
            register_jitable(
                _nrt=helper in ALLOCATING,
                error_model="numpy",
                no_cfunc_wrapper=True,
                forceinline=helper not in ALLOCATING,
            )(helper)
            _registered.add(helper)
    others_cache, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
    try:
        entry = numba.njit(
            cache=cache, nogil=True, _nrt=False, error_model="numpy", no_cfunc_wrapper=True
        )(function)
    finally:
        numba.config.CACHE_DIR = others_cache
    _dispatchers.append(entry)
    # The machine code itself: numba's own look at named tuples takes longer than a small call.
    return entry.compile(tuple(numba.typeof(argument) for argument in arguments))

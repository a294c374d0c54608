"""Turns kernels into machine code with numba, or loads the code that an earlier run made.

numba's own cache runs whatever bytes it finds, watches only an entry point's file, and sets up the
whole compiler before it loads anything. So its results are kept in `cache` instead.
"""

import functools
import hashlib
import inspect
import pickle
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from cart_cli.arrays import with_each_array
from cart_cli.core.fast import cache
from cart_cli.core.fast.kernel import KERNELS
from cart_cli.notices import notify

Kernel = Callable[..., Any]

# Kernels are compiled one by one as a job reaches them, and one notice speaks for them all.
NOTICE_HOLDS_SECONDS = 60
# Kernels make no arrays, and so are spared the cost of reference counts.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_lock = threading.Lock()
_registered: set[Kernel] = set()
_results: dict[object, Any] = {}  # numba's, or None where it failed; the code lives as they do
_last_said: dict[str, float] = {}


def is_loaded() -> bool:
    return any(result is not None for result in list(_results.values()))


def compiled(function: Kernel, arguments: tuple[Any, ...]) -> Kernel | None:
    """The kernel as machine code for arguments of these types, or None if there can be none."""
    key = (function, _kinds(arguments))
    with _lock:
        if key not in _results:
            try:
                _results[key] = _load_or_compile(function, arguments)
            except Exception as error:  # numba fails in many ways, and none may stop a user
                _results[key] = None
                _report_failure(error)
    # The machine code itself: numba's own look at named tuples takes longer than a small call.
    return None if _results[key] is None else _results[key].entry_point


def _kinds(argument: Any) -> object:
    if isinstance(argument, np.ndarray):
        return argument.dtype, argument.ndim, argument.flags.c_contiguous
    return tuple(map(_kinds, argument)) if isinstance(argument, tuple) else type(argument)


def _stand_in(array: np.ndarray) -> np.ndarray:
    """numba would compile again for an array that is read-only, as pandas's are."""
    return array[:0].copy() if array.flags.c_contiguous else array


@functools.cache
def _context() -> Any:
    """numba, ready to run machine code but not yet to make any."""
    import numba
    from numba.core.registry import cpu_target
    from numba.core.runtime import rtsys

    if numba.config.DISABLE_JIT:
        raise RuntimeError("NUMBA_DISABLE_JIT is set")
    rtsys.initialize(cpu_target.target_context)
    cache.remove_unused_folders()
    return cpu_target.target_context


def _load_or_compile(function: Kernel, arguments: tuple[Any, ...]) -> Any:
    context = _context()
    import numba
    from numba.core.compiler import CompileResult
    from numba.core.compiler_lock import global_compiler_lock

    types = tuple(numba.typeof(with_each_array(_stand_in, each)) for each in arguments)
    # Machines may share a home folder, and a kernel may live outside the core.
    machine = (context.codegen().magic_tuple(), numba.config.BOUNDSCHECK, numba.config.OPT)
    source = Path(inspect.getfile(function)).read_bytes()
    digest = hashlib.sha256(repr((machine, types)).encode() + source).hexdigest()
    name = f"{function.__name__}-{digest[:16]}"
    with global_compiler_lock:
        if content := cache.read(name):
            with suppress(Exception):
                return CompileResult._rebuild(context, *pickle.loads(content))
        result = _compile(function, types)
        try:
            _keep(name, result)
        except Exception:
            _say(f"The compiled code cannot be kept in {cache.folder().parent} for the next run.")
        return result


def _compile(function: Kernel, types: tuple[Any, ...]) -> Any:
    import numba
    from numba.extending import register_jitable

    _say("Compiling the tree builder for this machine: about half a minute at most, once.")
    for helper in set(KERNELS) - _registered:
        register_jitable(forceinline=True, **OPTIONS)(helper)
        _registered.add(helper)
    entry = numba.njit(nogil=True, **OPTIONS)(function)
    entry.compile(types)
    return entry.overloads[types]


def _keep(name: str, result: Any) -> None:
    from numba.core.serialize import dumps

    if result.library.has_dynamic_globals:
        raise ValueError("the code holds addresses in this process")
    cache.write(name, dumps(result._reduce()))


def _report_failure(error: Exception) -> None:
    first_sentence = str(error).strip().partition("\n")[0].partition(". ")[0]
    reason = first_sentence or type(error).__name__
    _say(f"Running as plain Python, which is far slower, because numba cannot be used: {reason}")


def _say(message: str) -> None:
    now = time.monotonic()
    if message not in _last_said or now > _last_said[message] + NOTICE_HOLDS_SECONDS:
        notify(message)
    _last_said[message] = now

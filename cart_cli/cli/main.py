"""The `cart` process. It imports next to nothing until Ctrl-C has been made quiet."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from cart_cli.cli.streams import open_standard_streams


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and give its exit code."""
    from cart_cli.cli.commands import cart

    try:
        code = cart.main(arguments, "cart", standalone_mode=False)
        for stream in (sys.stdout, sys.stderr):
            with suppress(BrokenPipeError):
                stream.flush()
    except Exception as error:
        from cart_cli.cli.failures import report_failure

        with suppress(OSError):
            sys.stdout.flush()  # what came before the failure
        return report_failure(error, arguments)
    return code or 0


def main() -> NoReturn:
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda number, _: os._exit(128 + number))
    # Nothing here uses BLAS, whose threads would spin at start-up and reserve memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator reserves a gigabyte at once, which a cap on memory counts.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Importing makes many objects and no garbage.
    gc.set_threshold(200_000)
    open_standard_streams()
    # Every file is closed by now, and taking the interpreter apart would outlast a small job.
    os._exit(run(sys.argv[1:]))

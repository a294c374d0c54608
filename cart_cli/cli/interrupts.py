"""Ctrl-C ends the process at once, whatever it is doing, and leaves no unfinished file."""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from cart_cli.atomic import abandon_drafts

ENDING = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    # Python runs a handler only between the main thread's bytecodes, so never during a long
    # compiled call. The wake-up socket tells a watching thread straight away.
    listener, waker = socket.socketpair()
    waker.setblocking(False)
    previous_waker = signal.set_wakeup_fd(waker.fileno())
    previous_handlers = {
        number: signal.signal(number, _stop)
        for number in ENDING
        if signal.getsignal(number) is not signal.SIG_IGN  # as under `nohup`
    }
    threading.Thread(target=_watch, args=(listener,), daemon=True).start()
    try:
        yield
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(previous_waker)
        waker.close()


def _watch(listener: socket.socket) -> None:
    with listener:
        while received := listener.recv(1):
            if received[0] in ENDING:
                _stop(received[0])


def _stop(number: int, _frame: object = None) -> NoReturn:
    abandon_drafts()  # of the handler and the watcher, only the first gets past this
    os._exit(128 + number)

"""The model file: a joblib pickle that `cart` can read without unpickling it.

A model pickles as one call, `restore(payload)`, so every file is a fixed prefix, a length, the
payload and a fixed suffix. `read` compares the fixed parts and decodes the payload.
"""

import io
import os
import struct
from typing import BinaryIO

from cart_cli.atomic import replacing
from cart_cli.errors import ModelError
from cart_cli.model import payload
from cart_cli.model.fitted import Fitted
from cart_cli.model.soundness import faults

RESTORE_MODULE = "cart_cli.model.storage"
PREFIX = b"\x80\x03c%b\nrestore\nq\x00B" % RESTORE_MODULE.encode()  # pickle protocol 3
LENGTH = struct.Struct("<I")
SUFFIX = b"q\x01\x85q\x02Rq\x03."

READ_AT_ONCE = 1 << 24


def save(model: Fitted, path: str | os.PathLike[str]) -> None:
    with replacing(path) as file:
        write(model, file)


def write(model: Fitted, file: BinaryIO) -> None:
    """The model must be one that pickles as `restore`, as the public ones do."""
    import joblib

    if fault := next(faults(model), None):
        raise ModelError(f"The model is not saved, since it would not open: {fault}.")
    # Through memory, because joblib wants a file that it can seek in.
    pickled = io.BytesIO()
    joblib.dump(model, pickled, protocol=3)
    file.write(pickled.getbuffer())


def read(file: BinaryIO, name: str) -> Fitted:
    try:
        return payload.decode(_unwrap(file))
    except ModelError as error:
        raise ModelError(f"{name}: {error}") from None


def is_model(path: str | os.PathLike[str]) -> bool:
    """Whether the file starts as a model does."""
    with open(path, "rb") as file:
        return file.read(len(PREFIX)) == PREFIX


def _unwrap(file: BinaryIO) -> memoryview:
    start = file.read(len(PREFIX) + LENGTH.size)
    if not start:
        raise ModelError("empty, so not a cart model.")
    if not PREFIX.startswith(start[: len(PREFIX)]):
        raise ModelError("not a cart model. Nothing in it was run. 'cart train' makes one.")
    truncated = ModelError("the model is truncated. Copy it again, or train it again.")
    if len(start) < len(PREFIX) + LENGTH.size:
        raise truncated
    (length,) = LENGTH.unpack_from(start, len(PREFIX))
    payload.check_size(length)
    # In parts, so that memory follows the bytes that are there and not those that are claimed.
    rest = bytearray()
    while wanted := length + len(SUFFIX) - len(rest):
        if not (part := file.read(min(wanted, READ_AT_ONCE))):
            raise truncated
        rest += part
    if not rest.endswith(SUFFIX) or file.read(1):
        raise payload.damaged("it does not end as a model does")
    return memoryview(rest)[:length].toreadonly()

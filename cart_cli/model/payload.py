"""A model as plain data, and back. docs/model-file.md gives the layout.

The fields of `Column`, `Record` and `Tree` are stored by name and checked against their type
hints. A new dataclass field needs a default, so that older files still open. Any change that an
older `cart` would misread needs a new FORMAT.
"""

import math
import struct
import zlib
from dataclasses import dataclass
from typing import get_type_hints

import msgspec
import numpy as np

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.tree import Tree
from cart_cli.data.schema import Column
from cart_cli.errors import ModelError
from cart_cli.model.model import Model
from cart_cli.model.record import Record
from cart_cli.model.soundness import faults

FORMAT = 1
MAX_BYTES = 2 << 30

LEAD = struct.Struct("<II")  # the format, and the CRC-32 of all that follows
HEADER_LENGTH = struct.Struct("<Q")
ALIGNMENT = 8

_STORED_AS = {Ints: "<i8", Floats: "<f8", Flags: "?"}
ARRAY_TYPES = {name: np.dtype(_STORED_AS[hint]) for name, hint in get_type_hints(Tree).items()}


@dataclass(frozen=True)
class Header:
    features: tuple[Column, ...]
    target: Column
    record: Record
    shapes: dict[str, tuple[int, ...]]  # of the tree's arrays, in the order that they follow


def encode(model: Model) -> bytes:
    arrays = {
        name: np.ascontiguousarray(getattr(model.tree, name), stored)
        for name, stored in ARRAY_TYPES.items()
    }
    shapes = {name: array.shape for name, array in arrays.items()}
    header = Header(model.features, model.target, model.record, shapes)
    # The round trip turns NumPy scalars, and a 0 given for 0.0, into the declared types.
    plain = msgspec.to_builtins(header, enc_hook=lambda scalar: scalar.item())
    packed = msgspec.msgpack.encode(msgspec.convert(plain, Header))
    parts: list[bytes | memoryview] = [HEADER_LENGTH.pack(len(packed))]
    for part in (memoryview(packed), *(array.data for array in arrays.values())):
        parts += [part, bytes(-part.nbytes % ALIGNMENT)]
    check_size(LEAD.size + sum(memoryview(part).nbytes for part in parts))
    checksum = 0
    for piece in parts:
        checksum = zlib.crc32(piece, checksum)
    return b"".join([LEAD.pack(FORMAT, checksum), *parts])


def decode(data: bytes | memoryview) -> Model:
    view = memoryview(data)
    if len(view) < LEAD.size + HEADER_LENGTH.size:
        raise damaged("it is too short")
    version, checksum = LEAD.unpack_from(view)
    if version > FORMAT:
        raise ModelError(
            f"the model is in format {version}, from a newer cart; "
            f"this one reads up to format {FORMAT}. Upgrade cart."
        )
    if version < 1 or zlib.crc32(view[LEAD.size :]) != checksum:
        raise damaged("its checksum does not match")
    (length,) = HEADER_LENGTH.unpack_from(view, LEAD.size)
    packed, rest = _take(view[LEAD.size + HEADER_LENGTH.size :], length)
    try:
        header = msgspec.msgpack.decode(packed, type=Header)
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise damaged("its header is malformed") from None
    model = Model(header.features, header.target, _tree(header.shapes, rest), header.record)
    if fault := next(faults(model), None):
        raise damaged(fault)
    return model


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise ModelError(
            f"the model takes {n_bytes / 2**30:.1f} GiB, and the limit is {MAX_BYTES >> 30} GiB. "
            "Train a smaller one with --max-leaves."
        )


def damaged(reason: str) -> ModelError:
    return ModelError(f"the model is damaged or was altered: {reason}.")


def _tree(shapes: dict[str, tuple[int, ...]], rest: memoryview) -> Tree:
    if shapes.keys() != ARRAY_TYPES.keys():
        raise damaged("it does not hold the arrays of a tree")
    arrays = {}
    for name, shape in shapes.items():
        if len(shape) not in (1, 2) or not all(0 <= size <= MAX_BYTES // 8 for size in shape):
            raise damaged(f"'{name}' has an impossible shape")
        stored = ARRAY_TYPES[name]
        part, rest = _take(rest, math.prod(shape) * stored.itemsize)
        arrays[name] = np.frombuffer(part, stored).reshape(shape)
        if stored == np.bool_ and (arrays[name].view(np.uint8) > 1).any():
            raise damaged(f"'{name}' is not all true or false")
    if len(rest):
        raise damaged("it is longer than its header says")
    return Tree(**arrays)


def _take(view: memoryview, n_bytes: int) -> tuple[memoryview, memoryview]:
    padded = n_bytes + -n_bytes % ALIGNMENT
    if padded > len(view):
        raise damaged("it is shorter than its header says")
    return view[:n_bytes], view[padded:]

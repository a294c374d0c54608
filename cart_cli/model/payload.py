"""A model as plain data, and back. docs/model-file.md gives the layout.

The fields of `Column`, `Record` and `Tree` are stored by name and checked against their type
hints. A new dataclass field needs a default, so that older files still open. Any change that an
older `cart` would misread needs a new FORMAT.
"""

import math
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, get_type_hints

import msgspec
import numpy as np
from numpy.typing import NDArray

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.tree import Tree
from cart_cli.data.schema import Column
from cart_cli.errors import ModelError, OptionError
from cart_cli.model import migration
from cart_cli.model.date_parts import DatePart
from cart_cli.model.fitted import Fitted
from cart_cli.model.record import Record
from cart_cli.model.soundness import faults
from cart_cli.phrases import Option

FORMAT = 2
MAX_BYTES = 2 << 30

LEAD = struct.Struct("<II")  # the format, and the CRC-32 of all that follows
HEADER_LENGTH = struct.Struct("<Q")
ALIGNMENT = 8

_STORED_AS = {Ints: "<i8", Floats: "<f8", Flags: "?"}


def _array_types(group: type, prefix: str = "") -> Iterator[tuple[str, np.dtype[Any]]]:
    for name, hint in get_type_hints(group).items():
        if hint in _STORED_AS:
            yield prefix + name, np.dtype(_STORED_AS[hint])
        else:
            yield from _array_types(hint, f"{prefix}{name}.")


ARRAY_TYPES = dict(_array_types(Tree))  # by a name such as "surrogates.splits.column"


@dataclass(frozen=True)
class Header:
    features: tuple[Column, ...]
    target: Column
    record: Record
    shapes: dict[str, tuple[int, ...]]  # of the tree's arrays, in the order that they follow
    derived: tuple[DatePart, ...] = ()


def arrays_of(tree: Tree) -> dict[str, NDArray[Any]]:
    return {
        name: np.ascontiguousarray(attrgetter(name)(tree), stored)
        for name, stored in ARRAY_TYPES.items()
    }


def encode(model: Fitted) -> bytes:
    arrays = arrays_of(model.tree)
    shapes = {name: array.shape for name, array in arrays.items()}
    header = Header(model.features, model.target, model.record, shapes, model.derived)
    # The round trip turns NumPy scalars, and a 0 given for 0.0, into the declared types.
    plain = msgspec.to_builtins(header, enc_hook=lambda scalar: scalar.item())
    packed = msgspec.msgpack.encode(msgspec.convert(plain, Header, strict=False))
    parts: list[bytes | memoryview] = [HEADER_LENGTH.pack(len(packed))]
    for part in (memoryview(packed), *(array.data for array in arrays.values())):
        parts += [part, bytes(-part.nbytes % ALIGNMENT)]
    check_size(LEAD.size + sum(memoryview(part).nbytes for part in parts))
    checksum = 0
    for piece in parts:
        checksum = zlib.crc32(piece, checksum)
    return b"".join([LEAD.pack(FORMAT, checksum), *parts])


def decode(data: bytes | memoryview) -> Fitted:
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
    except (msgspec.DecodeError, ValueError, RecursionError, OptionError):
        raise damaged("its header is malformed") from None
    tree = _tree(header.shapes, rest, version)
    model = Fitted(header.features, header.target, tree, header.record, header.derived)
    if fault := next(faults(model), None):
        raise damaged(fault)
    return model


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise ModelError(
            f"the model takes {n_bytes / 2**30:.1f} GiB, and the limit is {MAX_BYTES >> 30} GiB. "
            "Train a smaller one with ",
            Option("max_leaves"),
            ".",
        )


def damaged(reason: str) -> ModelError:
    return ModelError(f"the model is damaged or was altered: {reason}.")


def _tree(shapes: dict[str, tuple[int, ...]], rest: memoryview, version: int) -> Tree:
    absent = migration.NOT_IN_FORMAT_1 if version == 1 else ()
    if shapes.keys() != {name for name in ARRAY_TYPES if not name.startswith(absent)}:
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
    if version > 1:
        tree: Tree = _grouped(Tree, arrays)
        return tree
    try:
        whole: dict[str, Any] = arrays | migration.from_format_1(arrays)
    except (IndexError, ValueError):
        raise damaged("its nodes do not form a tree") from None
    return Tree(**whole)


def _grouped(group: type, arrays: dict[str, NDArray[Any]], prefix: str = "") -> Any:
    return group(
        *(
            arrays[prefix + name]
            if hint in _STORED_AS
            else _grouped(hint, arrays, f"{prefix}{name}.")
            for name, hint in get_type_hints(group).items()
        )
    )


def _take(view: memoryview, n_bytes: int) -> tuple[memoryview, memoryview]:
    padded = n_bytes + -n_bytes % ALIGNMENT
    if padded > len(view):
        raise damaged("it is shorter than its header says")
    return view[:n_bytes], view[padded:]

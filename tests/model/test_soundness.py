"""A model that was altered, and its checksum put right, is refused or works. Nothing else."""

import copy
import dataclasses
import itertools
import math
import os
import random
import struct
import zlib

import msgspec
import numpy as np
import pandas as pd
import pytest

import cart_cli
from cart_cli.data.schema import Kind
from cart_cli.model import envelope, payload

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "60"))
COMMANDS = [
    *(
        ["show", "m.pkl", *view, *form]
        for view in ([], ["--rules"], ["--importance"], ["--pruning"])
        for form in ([], ["--json"])
    ),
    *(
        ["export", "m.pkl", "--format", name]
        for name in ["sql", "python", "json", "dot", "svg", "html"]
    ),
    ["predict", "m.pkl", "rows.csv", "--explain", "--leaf"],
    ["evaluate", "m.pkl", "rows.csv"],
    ["evaluate", "m.pkl", "rows.csv", "--json", "--importance"],
]
WHOLES = [0, 1, 2, -1, -2, 7, 2**31, 2**53, 2**63 - 1, -(2**63)]
REALS = [0.0, 1.0, -1.0, 0.5, 5e-324, 1e18, -1e18, 1.7e308, -1.7e308, math.inf, -math.inf, math.nan]
TEXTS = ["", "a", "\x00", "\x1b[2J", "\n", "'\"\\", "{x}%s", "%d%d", "%", *Kind]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    x, kind, day, hour = rng.integers(0, 4, (4, 80))
    amount = (x > 1) * 4 + kind % 2 * 4 + (day > 1) * 4 + (hour > 1) * 4 + rng.random(80)
    columns = {
        "x": np.where(x, x, np.nan),
        "kind": np.array(list("abcd"))[kind],
        "day": [f"{10 + n}/01/2024" for n in day],
        "hour": [f"1{n}:30" for n in hour],
        "amount": amount,
        "label": np.array(["low", "mid", "high"])[(amount // 6).astype(int)],
    }
    return pd.DataFrame(columns)


@pytest.fixture(
    scope="module", params=[("label", "amount"), ("amount", "label")], ids=lambda p: p[0]
)
def model(request, rows):
    target, other = request.param
    return cart_cli.train(rows, target, ignore=[other])


def sealed(body):
    data = struct.pack("<II", payload.FORMAT, zlib.crc32(body)) + body
    return envelope.PREFIX + struct.pack("<I", len(data)) + data + envelope.SUFFIX


def with_bytes_changed(model, rng):
    body = bytearray(payload.encode(model)[8:])
    for _ in range(rng.choice([1, 1, 3])):
        place = rng.randrange(len(body))
        body[place : place + rng.choice([1, 1, 1, 1, 0, 8])] = rng.randbytes(1)
    return body


def with_a_node_changed(model, rng):
    name = rng.choice(
        [name for name, array in model.tree._asdict().items() if getattr(array, "size", 0)]
    )
    array = getattr(model.tree, name).copy()
    array.flat[rng.randrange(array.size)] = rng.choice(REALS if array.dtype == float else WHOLES)
    altered = dataclasses.replace(model, tree=model.tree._replace(**{name: array}))
    return payload.encode(altered)[8:]


def with_the_header_changed(model, rng):
    body = payload.encode(model)[8:]
    (length,) = struct.unpack_from("<Q", body)
    header = msgspec.msgpack.decode(body[8 : 8 + length])
    holder, key = (
        header,
        rng.choice(["features", "features", "target", "record", "record", "shapes"]),
    )
    while isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.9:
        holder = holder[key]
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    old = holder[key]
    if isinstance(old, list):
        holder[key] = rng.choice([[], old[1:], old[::-1], old + copy.deepcopy(old), [""]])
    else:
        alike = {int: WHOLES, float: REALS, str: TEXTS, bool: [not old]}.get(type(old), [1, 0.5])
        holder[key] = rng.choice([*alike, None])
    packed = msgspec.msgpack.encode(header)
    arrays = body[8 + length + -length % 8 :]
    return struct.pack("<Q", len(packed)) + packed + bytes(-len(packed) % 8) + arrays


@pytest.mark.parametrize(
    "alter", [with_bytes_changed, with_a_node_changed, with_the_header_changed]
)
def test_no_command_crashes(cart, tmp_path, rows, model, alter):
    rows.to_csv("rows.csv", index=False)
    n_opened = 0
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        (tmp_path / "m.pkl").write_bytes(sealed(bytes(alter(model, rng))))
        opened = cart("show", "m.pkl", code=None).code == 0
        n_opened += opened
        for command in rng.sample(COMMANDS, min(ROUNDS // 12, len(COMMANDS)) if opened else 1):
            result = cart(*command, code=None if opened else 1)
            assert result.code == 0 or "error: " in result.err
            assert "\x1b" not in result.err
    assert 0 < n_opened < ROUNDS


def test_arbitrary_bytes_are_refused(cart):
    rng = random.Random(0)
    deep = b"\x81\xa1x" + b"\x91" * 100_000
    contents = [sealed(struct.pack("<Q", len(deep)) + deep + bytes(8))]
    for _ in range(ROUNDS):
        noise = rng.randbytes(rng.choice([1, 10, 1000]))
        header = struct.pack("<Q", len(noise) // 2)
        contents += [noise, envelope.PREFIX + noise, sealed(noise), sealed(header + noise)]
    for content in contents:
        assert len(cart("show", "-", stdin=content, code=1).err.splitlines()) == 1


def is_preorder(right):
    stack, expected = [0], 0
    while stack:
        if (node := stack.pop()) != expected or node >= len(right):
            return False
        expected += 1
        if right[node] != -1:
            stack += [right[node], node + 1]
    return expected == len(right)


def test_only_trees_in_preorder_open():
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "y": list("abcd")})
    model = cart_cli.train(frame, "y", prune="none")
    n_opened = 0
    for splits in itertools.combinations(range(6), 3):
        for children in itertools.permutations(range(1, 7), 3):
            right, rows = np.full(7, -1), np.ones(7, int)
            for node, child in reversed(list(zip(splits, children, strict=True))):
                right[node], rows[node] = child, rows[node + 1] + rows[child]
            changes = {"right": right, "column": np.minimum(right, 0), "threshold": np.zeros(7)}
            changes["kind"] = (right > 0).astype(int)
            tree = model.tree._replace(rows=rows, **changes)
            data = payload.encode(dataclasses.replace(model, tree=tree))
            if is_preorder(right):
                n_opened += payload.decode(data).tree.n_leaves == 4
            else:
                with pytest.raises(cart_cli.ModelError, match=r"child|form a tree"):
                    payload.decode(data)
    assert n_opened == 5  # the shapes that a tree of four leaves can have

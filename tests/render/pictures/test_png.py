import re
import struct
from functools import partial
from pathlib import Path

import resvg_py

from tests.render import trees


def test_is_the_svg_at_twice_the_size(cart):
    model = trees.case("labels 5").model
    model.save("model.pkl")
    cart("export", "model.pkl", "-o", "tree.png", "--depth", 2)
    png = Path("tree.png").read_bytes()
    size = re.search(r'width="(\d+)" height="(\d+)"', model.export("svg", depth=2)).groups()
    assert png.startswith(b"\x89PNG")
    assert struct.unpack(">II", png[16:24]) == tuple(2 * int(side) for side in size)
    assert png == model.export("png", depth=2)


def test_every_sign_is_drawn_on_a_machine_with_no_fonts(monkeypatch):
    draw = partial(resvg_py.svg_to_bytes, skip_system_fonts=True)
    monkeypatch.setattr(resvg_py, "svg_to_bytes", draw)
    # With no font the pictures would all be alike, and with no glyph like that of the last.
    signs = "ab≥≤≠…·±éЖλ日"
    assert len({trees.chain(0).export("png", title=sign) for sign in signs}) == len(signs)


def test_a_tree_too_large_for_pixels_is_refused(cart):
    trees.chain(1199).save("model.pkl")
    assert "--depth 3" in cart("export", "model.pkl", "-o", "tree.png", code=2).err
    assert not Path("tree.png").exists()

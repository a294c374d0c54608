"""The SVG picture in pixels, for slides."""

import math

import font_roboto
import resvg_py

from cart_cli.errors import OptionError
from cart_cli.model.fitted import Fitted
from cart_cli.phrases import Option
from cart_cli.render.pictures.svg import picture

SHARPEST = 2  # pixels for each unit of the SVG
MOST_PIXELS, LONGEST_SIDE = 64_000_000, 32_000


def png_bytes(model: Fitted, depth: int | None = None, title: str | None = None) -> bytes:
    width, height, lines = picture(model, depth, title)
    zoom = min(SHARPEST, math.sqrt(MOST_PIXELS / width / height), LONGEST_SIDE / max(width, height))
    if zoom < 1:
        raise OptionError(
            f"A PNG of this tree would be {width:,} by {height:,} pixels, which is too large. "
            "Draw its top with ",
            Option("depth", 3),
            ", or export an SVG.",
        )
    # resvg leaves out text for which it finds no font, and a server may have none.
    return resvg_py.svg_to_bytes(
        "\n".join(lines),
        zoom=zoom,
        font_files=[font_roboto.Roboto, font_roboto.RobotoBold],
        sans_serif_family="Roboto",
    )

"""The SVG picture in pixels, for slides."""

import font_roboto
import resvg_py

from cart_cli.errors import OptionError
from cart_cli.model.fitted import Fitted
from cart_cli.phrases import Option
from cart_cli.render.pictures.svg import picture

SHARP_UP_TO = 4_000_000  # the area up to which each unit of the SVG gets two pixels
MOST_PIXELS, LONGEST_SIDE = 64_000_000, 32_000


def png_bytes(model: Fitted, depth: int | None = None, title: str | None = None) -> bytes:
    width, height, lines = picture(model, depth, title)
    if width * height > MOST_PIXELS or max(width, height) > LONGEST_SIDE:
        raise OptionError(
            f"A PNG of this tree would be {width:,} by {height:,} pixels, which is too large. "
            "Draw its top with ",
            Option("depth", 3),
            ", or export an SVG.",
        )
    # resvg leaves out text for which it finds no font, and a server may have none.
    return resvg_py.svg_to_bytes(
        "\n".join(lines),
        zoom=2 if width * height <= SHARP_UP_TO else 1,
        font_files=[font_roboto.Roboto, font_roboto.RobotoBold],
        sans_serif_family="Roboto",
    )

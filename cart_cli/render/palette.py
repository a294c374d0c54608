"""Colours that readers with any common colour blindness can tell apart."""

# Okabe and Ito's palette, then four of Paul Tol's. A leaf names its class, so colours may repeat.
_CLASS_COLOURS = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#f0e442",
    "#333333",
    "#882255",
    "#999933",
    "#332288",
    "#aa4499",
)
N_CLASS_COLOURS = len(_CLASS_COLOURS)
ACCENT, EVENT = _CLASS_COLOURS[0], _CLASS_COLOURS[5]
NEUTRAL, TRACK = "#9aa5b1", "#e4e8ed"

# The nearest of a terminal's own colours, which suit its background be it light or dark.
_CLASS_STYLES = ("bright_blue", "yellow", "green", "magenta", "cyan", "red")
ACCENT_STYLE = "cyan"


def class_colour(index: int) -> str:
    return _CLASS_COLOURS[index % len(_CLASS_COLOURS)]


def tint(colour: str, strength: float) -> str:
    """`colour` thinned with white."""
    return "#" + bytes(round(255 - (255 - c) * strength) for c in bytes.fromhex(colour[1:])).hex()


def class_style(index: int) -> str:
    return _CLASS_STYLES[index % len(_CLASS_STYLES)]

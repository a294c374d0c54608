"""Colours that readers with any common colour blindness can tell apart."""

# Okabe and Ito's palette. Colour is never the only sign of a class, so it may repeat.
_CLASS_COLOURS = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#f0e442",
    "#999999",
)
ACCENT = _CLASS_COLOURS[0]

# The nearest of a terminal's own colours, which suit its background be it light or dark.
_CLASS_STYLES = ("bright_blue", "yellow", "green", "magenta", "cyan", "red")
ACCENT_STYLE = "cyan"


def class_colour(index: int) -> str:
    return _CLASS_COLOURS[index % len(_CLASS_COLOURS)]


def class_style(index: int) -> str:
    return _CLASS_STYLES[index % len(_CLASS_STYLES)]

"""Columns that only name the rows. A tree would memorise them and learn nothing."""

import re

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.data.cells import Words, among
from cart_cli.data.numbers import are_whole
from cart_cli.data.spelling import MISSING_WORDS

FEWEST_ROWS = 30
NEARLY_ALL = 0.95

# Matched against the name's words, in lower case with single spaces between them.
IDENTIFYING = re.compile(
    r"(.* )?(id|uid|uuid|guid|pk)|id .*|unnamed \d+"
    r"|(row|record|case|obs|serial|sample|subject|line|s|sr|sl) ?(no|nr|num|number|index)"
    r"|(user|customer|client|order|row|record|patient|passenger|item|product|employee)id"
    r"|index|idx|row|row ?names?|obs|no|nr|serial|level 0|index level 0"
)


def names_each_row(words: Words) -> bool:
    present = ~among(words.texts, MISSING_WORDS)
    n_cells = words.counts[present].sum()
    return bool(n_cells >= FEWEST_ROWS and present.sum() >= NEARLY_ALL * n_cells)


def numbers_each_row(name: str, values: Floats) -> bool:
    if not _sounds_like_an_id(name) or not are_whole(values):
        return False
    present = values[~np.isnan(values)]
    return len(present) > 1 and bool(np.diff(np.sort(present)).all())


def _sounds_like_an_id(name: str) -> bool:
    if re.fullmatch(r"\.\.\.\d+|#|№", name):  # the first is what R's readr calls a blank name
        return True
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return bool(IDENTIFYING.fullmatch(" ".join(re.findall(r"[^\W_]+", spaced))))

"""A quick look at CSV bytes: where the rows are, and whether a fast parser can be trusted.

Fast parsers pad short rows and forgive stray quotes without a word. They are given only bytes
in which every quote opens or closes a cell and every row has the same number of separators.
"""

from dataclasses import dataclass

import numpy as np

from cart_cli.arrays import Flags, Ints

LF, CR, QUOTE, SPACE = b'\n\r" '


@dataclass(frozen=True)
class Scan:
    starts: Ints  # of each record
    stops: Ints  # of each record's text, before its line end
    n_separators: Ints
    lines: Ints  # how many lines come before each record, and before the rest
    n_bytes: int
    has_blank_rows: bool


def scan(data: bytes, delimiter: str) -> Scan | None:
    """The complete records at the start of `data`, or None if it needs the strict reader."""
    codes = np.frombuffer(data, np.uint8, data.rfind(b"\n") + 1)
    if not len(codes):
        return None
    line_ends = np.flatnonzero(codes == LF)
    is_separator = codes == ord(delimiter)
    separators = _Counter(is_separator)

    if b'"' in data:
        quotes = np.flatnonzero(codes == QUOTE)
        if not _well_placed(codes, quotes, delimiter):
            return None
        n_quotes = np.searchsorted(quotes, line_ends)
        closing = np.flatnonzero(n_quotes % 2 == 0)
        if not len(closing):
            return None
        at_quotes = separators.before(quotes[: len(quotes) // 2 * 2])
        n_quoted = np.concatenate([[0], np.cumsum(at_quotes[1::2] - at_quotes[::2])])
        ends = line_ends[closing]
        n_separators = separators.before(ends) - n_quoted[n_quotes[closing] // 2]
    else:
        closing, ends = np.arange(len(line_ends)), line_ends
        n_separators = separators.before(ends)

    stops = ends
    if b"\r" in data:
        if np.count_nonzero(codes == CR) != np.count_nonzero(codes[line_ends - 1] == CR):
            return None
        stops = ends - (codes[ends - 1] == CR)
    starts = np.concatenate([[0], ends[:-1] + 1])

    first = codes[starts]
    has_blank_rows = False
    if ((first <= QUOTE) | (first == ord(delimiter))).any():
        content = _Counter((codes > SPACE) & (codes != QUOTE) & ~is_separator)
        has_blank_rows = bool((content.before(ends) == content.before(starts)).any())
    lines = np.concatenate([[0], closing + 1])
    n_bytes = int(ends[-1]) + 1
    return Scan(starts, stops, np.diff(n_separators, prepend=0), lines, n_bytes, has_blank_rows)


def _well_placed(codes: np.ndarray, quotes: Ints, delimiter: str) -> bool:
    """Whether quotes alternate between opening a cell and closing one. `""` does both."""
    is_edge = np.zeros(256, bool)
    is_edge[[ord(delimiter), LF, CR, QUOTE]] = True
    # The bytes end with a line end, which also serves as the one before the first.
    return bool(is_edge[codes[quotes[::2] - 1]].all() and is_edge[codes[quotes[1::2] + 1]].all())


class _Counter:
    """Counts the true flags before any position, from running totals of 64 flags at a time."""

    def __init__(self, flags: Flags) -> None:
        bits = np.packbits(flags, bitorder="little")
        self._words = np.concatenate([bits, np.zeros(8 - len(bits) % 8, np.uint8)]).view("<u8")
        self._totals = np.cumsum(np.bitwise_count(self._words), dtype=np.int64)

    def before(self, positions: Ints) -> Ints:
        word = positions >> 6
        from_there_on = self._words[word] >> (positions & 63).astype(np.uint64)
        counts: Ints = self._totals[word] - np.bitwise_count(from_there_on)
        return counts

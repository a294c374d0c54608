"""Where the rows of a table end, and the empty lines and footnotes under it begin."""

import re
from collections.abc import Mapping, Sequence

from cart_cli.data.names import shown
from cart_cli.data.read.pieces import Origin
from cart_cli.phrases import Message

MOST_LINES = 100
LONGEST_NOTE = 5_000
NOTE_OPENING = re.compile(
    r"[*†‡#©]+ ?\w.* \w|# |[(\[]\w{1,2}[)\]] \w|\(\d+ rows?\b"
    r"|(?i:(?:data )?sources?|notes?|quellen?)\b ?:"
    r"|(?i:generated|exported|printed|downloaded|created|(?:last )?updated)"
    r"(?: (?:on|at|by|from) |:)"
)


def first_note(tail: Sequence[tuple[str, bool]]) -> int:
    """How many of a table's last lines are still data.

    Each line is given as its only text, and whether it is padded to the table's width. A note
    opens like one, or has two of these: several words, a gap above it, and no padding.
    """
    n_rows = 0
    for at, (text, is_padded) in enumerate(tail):
        n_signs = (" " in text) + (at > n_rows) + (not is_padded)
        is_rule = text and not (is_padded or any(map(str.isalnum, text)))  # such as -----
        if is_rule or NOTE_OPENING.match(text) or (n_signs > 1 and any(map(str.isalpha, text))):
            break
        if text:
            n_rows = at + 1
    return n_rows


def end_of_data(data: bytes, stop: int, delimiter: str, header: Sequence[str]) -> int:
    """In CSV that has a whole row just before `stop`."""
    empty = f" \t\r\n{delimiter}".encode() + b'"' * (len(header) > 1)
    start = max(stop - LONGEST_NOTE, 0)  # nearly always enough, and spares a copy of it all
    n_filled = len(data[start:stop].rstrip(empty))
    end = start + n_filled if n_filled else len(data[:start].rstrip(empty))
    end = min(_end_of_line(data, end), stop)
    # In a sentence, a comma has a space after it. That tells nothing if the header's have too.
    is_spaced = delimiter not in ",;" or any(name.startswith(" ") for name in header)
    separator = re.compile(re.escape(delimiter) + ("" if is_spaced else r"(?! \D)(?! \d{4}\b)"))
    tail: list[tuple[str, bool]] = []
    ends = [end]
    while len(header) > 1 and ends[-1] and len(tail) < MOST_LINES:
        before = data[max(ends[-1] - LONGEST_NOTE, 0) : ends[-1]].splitlines(keepends=True)
        line = before[-1].decode(errors="replace")
        text = line.rstrip(f" \t\r\n{delimiter}")
        is_one_cell = re.fullmatch(r'"(?:[^"]|"")*"', text)
        is_short_note = NOTE_OPENING.match(text) and text.count(delimiter) < len(header) - 1
        if not (is_one_cell or is_short_note) and (separator.search(text) or text.count('"') % 2):
            break
        is_padded = line.count(delimiter) >= len(header) - 1
        tail.append((text.strip(' "'), is_padded))
        ends.append(ends[-1] - len(before[-1]))
    return ends[-1 - first_note(tail[::-1])]


def skipped_notes(origin: Origin, texts: Mapping[int, str]) -> list[Message]:
    """`texts` are what is under the table, by line."""
    lines = [line for line, text in texts.items() if text]
    what = "is a note under the table, so it is" if len(lines) == 1 else "starts notes that are"
    return [Message([f"{origin.place(n)} {what} skipped: {shown(texts[n])}."]) for n in lines[:1]]


def _end_of_line(data: bytes, at: int) -> int:
    found = re.compile(rb"\r\n|\r|\n").search(data, at)
    return 0 if not at else found.end() if found else len(data)

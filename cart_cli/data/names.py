"""Matching a column name as someone typed it to the names that a table has."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count

from cart_cli.data.spelling import folded
from cart_cli.errors import DataError
from cart_cli.notices import notify
from cart_cli.phrases import Option, Part

NAMES_LISTED = 12


def skeleton(name: str) -> str:
    """What `Petal.Length`, `petal_length` and `Petal Length` have in common."""
    return re.sub(r"(?<!\d)[ _.-]+|[ _.-]+(?!\d)", "", folded(name)) or name


def shown(text: str) -> str:
    """A name or a cell for a message: quoted, on one line, and not too long."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(
    texts: Sequence[str], most: int = NAMES_LISTED, spelt: Callable[[str], str] = shown
) -> str:
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(spelt, texts[:most])) + rest


def column_names(header: Sequence[str]) -> list[str]:
    """The header without outer spaces. A blank name becomes the one that pandas gives it."""
    return [name.strip() or f"Unnamed: {position}" for position, name in enumerate(header)]


def unused_names(names: Sequence[str], header: Sequence[str]) -> list[str]:
    """The names, numbered where the input already has such a column."""
    in_input = set(map(folded, header))
    taken = in_input | set(map(folded, names))
    unused = []
    for name in names:
        if folded(name) in in_input:
            new = next(f"{name}_{n}" for n in count(2) if folded(f"{name}_{n}") not in taken)
            taken.add(folded(new))
            notify(f"The input has a column {shown(name)}, so the new one is {shown(new)}.")
            name = new
        unused.append(name)
    return unused


class Names:
    """Finds a name as it is, or else ever more loosely, so long as only one column fits."""

    def __init__(self, names: Sequence[str], where: str = "the data") -> None:
        self.names = names
        self.where = where
        self._indexes: dict[Callable[[str], str], dict[str, list[int]]] = {}

    def matches(self, typed: str) -> list[int]:
        for key in (str.strip, folded, skeleton):
            if key not in self._indexes:
                self._indexes[key] = defaultdict(list)
                for position, name in enumerate(self.names):
                    self._indexes[key][key(name)].append(position)
            if found := self._indexes[key].get(key(typed)):
                return found
        return []

    def find(self, typed: str) -> int:
        found = self.matches(typed)
        if not found:
            raise DataError(f"No column {shown(typed)} in {self.where}. ", *self._advice(typed))
        if len(found) > 1:
            fitting = ", ".join(f"{shown(self.names[at])} (column {at + 1})" for at in found[:5])
            raise DataError(
                f"The name {shown(typed)} fits more than one column in {self.where}: {fitting}. "
                "Give each its own name."
            )
        return found[0]

    def find_each(self, typed: Sequence[str]) -> list[int]:
        """Like `find`, but one column never stands in for two names, such as `x` and `X`."""
        absent = [name for name in typed if not self.matches(name)]
        if len(absent) > 1:
            raise DataError(
                f"No columns {listed(absent)} in {self.where}. ", *self._advice(absent[0])
            )
        owners: dict[int, str] = {}
        positions = [self.find(name) for name in typed]
        for name, position in zip(typed, positions, strict=True):
            if owners.setdefault(position, name) != name:
                raise DataError(
                    f"Both {shown(owners[position])} and {shown(name)} are needed, and "
                    f"{self.where} has only {shown(self.names[position])}."
                )
        return positions

    def unlisted(self, typed: Sequence[str]) -> list[str]:
        """Lists such as `a,b` split into names, unless a column has that very name."""
        lists = ([item] if self.matches(item) else item.split(",") for item in typed)
        return [name for names in lists for name in names if name.strip()]

    def _advice(self, typed: str) -> list[Part]:
        import difflib  # late, since every command loads this file

        by_key = {folded(name[:100]): name for name in self.names}
        nearest = [by_key[key] for key in difflib.get_close_matches(folded(typed), by_key)]
        advice = f"Nearest: {listed(nearest)}. " if nearest else ""
        advice += f"The columns are {listed(self.names)}."
        if len(self.names) == 1:
            return [advice, " If that is several columns, give ", Option("delimiter"), "."]
        if re.fullmatch(r"c\d+", typed) and self.names[0] != "c1":
            return [advice, " If that is a row of data, give ", Option("no_header", True), "."]
        return [advice]

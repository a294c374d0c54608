"""What every kind of source gives: a header, and rows in pieces that can be read in any order."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import pyarrow.compute as pc

from cart_cli.arrays import Ints
from cart_cli.data.cells.forms import Cells, Texts
from cart_cli.data.cells.styles import Marks
from cart_cli.data.limits import MAX_COLUMNS
from cart_cli.data.names import Names, column_names, shown
from cart_cli.data.options import ReadOptions
from cart_cli.data.schema import Column
from cart_cli.errors import DataError
from cart_cli.phrases import Message, Option

# Positions, each with the column that it is to be read as, if that is known.
Wanted = Mapping[int, Column | None]


class Sought(NamedTuple):
    """What is known of a source before it is opened, and how it is to be read."""

    options: ReadOptions
    names: Sequence[str]  # its header has these. In training, that is the target
    columns: Sequence[Column] = ()  # of the model, if there is one
    is_stream: bool = False  # whether rows come as soon as a pipe has them, and blank ones stay
    is_remote: bool = False  # whether pieces travel, and so must hold neither files nor rows

    @property
    def headerless(self) -> tuple[int, int] | None:
        return next((column.headerless for column in self.columns if column.headerless), None)

    def numbered_names(self, width: int, label: str) -> tuple[str, ...]:
        """For a table with no header. One to predict on may lack the target."""
        names = [f"c{position + 1}" for position in range(width)]
        if self.headerless and width != self.headerless[0]:
            n_trained, target = self.headerless
            if width != n_trained - 1:
                raise DataError(
                    f"{label} has {width:,} columns. The model was trained with ",
                    Option("no_header", True),
                    f" on {n_trained:,}, and needs those in their order, with or without the "
                    "target, or else a header that names them c1, c2 and so on.",
                )
            names[target:] = [*names[target + 1 :], f"c{n_trained}"][: width - target]
        return tuple(names)


class Origin(NamedTuple):
    """Names the place of a row. Several small files may be numbered through, as one."""

    labels: tuple[str, ...]
    unit: str = "line"
    shifts: tuple[int, ...] = (0,)  # what was added to the line numbers of each file
    is_report: bool = True  # whether it can have titles and totals, and lines to skip

    def find(self, line: int) -> tuple[str, int]:
        at = max(bisect_right(self.shifts, line - 2) - 1, 0)
        return self.labels[at], line - self.shifts[at]

    def place(self, line: int) -> str:
        label, own_line = self.find(int(line))
        return f"{label}, {self.unit} {own_line}"

    def skipping(self, line: int) -> Option:
        return Option("skip_lines", self.find(line)[1])


class Piece(ABC):
    """Some whole rows of one source."""

    @property
    @abstractmethod
    def lines(self) -> Ints:
        """The number of each row in its source."""

    @property
    def notes(self) -> Sequence[Message]:
        return ()

    @abstractmethod
    def cells(self, wanted: Wanted) -> list[Cells]: ...

    @abstractmethod
    def texts(self, positions: Sequence[int]) -> list[Texts]:
        """The cells as they were typed, or would be."""

    @abstractmethod
    def arrays(self, positions: Sequence[int]) -> list[Any]:
        """The columns as Arrow arrays, each of the type that its cells have."""

    def nullable_texts(self, positions: Sequence[int]) -> list[Texts]:
        return [pc.if_else(pc.equal(texts, ""), None, texts) for texts in self.texts(positions)]

    def released(self) -> "Piece":
        """The same rows, holding no more than it takes to read them again."""
        return self

    def joined_texts(self, positions: Sequence[int], delimiter: str) -> Texts | None:
        """Each row as CSV, if the source has it so already."""
        return None


@dataclass(eq=False)
class TableFile:
    """A file or a frame with its header read. Among the `pieces`, None is a pause in a pipe."""

    origin: Origin
    header: tuple[str, ...]  # as typed
    pieces: Iterable[Piece | None]
    notes: list[Message] = field(default_factory=list)  # they grow as the pieces are cut
    # The columns whose type says that they are categories, each with its order if it has one.
    declared: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    sample: Any = None  # a DataFrame that has the source's types, if it has any
    marks: Marks = field(default_factory=Marks)  # known once the first piece is cut

    def __post_init__(self) -> None:
        self.label = self.origin.labels[0]
        if len(self.header) > MAX_COLUMNS:
            raise DataError(
                f"{self.label} has more than {MAX_COLUMNS:,} columns, which is the limit."
            )

    @cached_property
    def names(self) -> Names:
        return Names(column_names(self.header), self.label)

    def order_like(self, first: "TableFile") -> Sequence[int]:
        """Where this file has each of the first file's columns."""
        if self.header == first.header:
            return range(len(self.header))
        positions = self.names.find_each(first.names.names)
        for extra in sorted(set(range(len(self.header))) - set(positions)):
            if self.header[extra].strip():
                raise DataError(
                    f"{self.label} has a column {shown(self.header[extra])} that {first.label} "
                    "lacks. Files that are read as one table need the same columns."
                )
        return positions

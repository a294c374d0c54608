"""The one way from a source to numbers, for files, frames and a cluster's workers alike.

    pieces -> blocks of cells -> a profile of each -> merged -> a schema -> partitions of numbers

Each step is a task for an executor, and only profiles and counts come back from it.
"""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from cart_cli.arrays import Flags
from cart_cli.data import totals
from cart_cli.data.blocks import Block, joined_blocks, respelt
from cart_cli.data.cells.forms import Values
from cart_cli.data.cells.number_text import missing_codes
from cart_cli.data.cells.styles import Marks, Style, Styles, Testimony, agree, weigh
from cart_cli.data.executor import Executor, Future
from cart_cli.data.options import ReadOptions, Source
from cart_cli.data.profile import Profiles, merge_profiles, profile_block
from cart_cli.data.read.files import open_bundled, open_files, open_on_worker
from cart_cli.data.read.pieces import Piece, Sought, TableFile
from cart_cli.data.schema import Column, Kind
from cart_cli.data.sources import paths_of, shared_paths
from cart_cli.errors import DataError
from cart_cli.notices import notify
from cart_cli.phrases import Message

MANY_FILES = 50
Result = TypeVar("Result")


class FileBlocks(NamedTuple):
    marks: Marks
    blocks: list[Future]


class CellTable:
    """A source with its first header read. `read` then gives it the columns that are wanted."""

    def __init__(
        self, source: Source, sought: Sought, executor: Executor, may_bundle: bool = False
    ) -> None:
        self.executor, self.sought, self.options = executor, sought, sought.options
        self.files: list[FileBlocks] = []
        self._profiles: list[Future] = []  # of each file
        self._opened: Iterator[TableFile]
        if executor.is_remote:
            sought = sought._replace(is_remote=True)
            paths = shared_paths(source)
            opened = [executor.submit(open_on_worker, path=p, sought=sought) for p in paths]
            self._opened = iter(executor.results(opened))
        elif may_bundle:
            self._opened = open_bundled(paths_of(source), sought)
        else:
            self._opened = open_files(source, sought)
        self.first = next(self._opened)
        self.names = self.first.names

    @property
    def blocks(self) -> list[Future]:
        return [block for file in self.files for block in file.blocks]

    def read(self, wanted: Mapping[int, Column | None], as_text: Collection[int]) -> None:
        """A column is Words in every block, unless it is Values of one kind in all of them."""
        run = self.executor
        wanted = {0: None, **wanted}  # a row of totals has its name in the first column
        parsed = []
        for file in chain([self.first], self._opened):
            order = file.order_like(self.first)
            how = {"order": order, "wanted": wanted, "as_text": as_text}
            marks, futures = Marks(), []
            for piece in filter(None, file.pieces):
                marks = piece.marks
                futures.append(run.submit(_parse, piece=piece, **how))
            parsed.append((file, order, marks, futures))

        kinds: dict[int, set[Kind | None]] = {at: set() for at in wanted}
        for file, _, _, futures in parsed:
            outlines = run.results(run.map(_outline, futures))
            for note in [*file.notes, *[note for _, notes in outlines for note in notes][:1]]:
                notify(*note)
            for found, _ in outlines:
                for at, kind in found.items():
                    kinds[at].add(kind)
        mixed = [at for at in wanted if len(kinds[at]) > 1]
        for file, order, marks, futures in parsed:
            if blocks := run.map(_block, futures, order=order, mixed=mixed):
                futures.clear()
                # One machine has no use for parts, and each has a cost for every column.
                if len(blocks) > 1 and not run.is_remote:
                    blocks = [joined_blocks(run.results(blocks), run)]
                names = {at: file.header[order[at]] for at in wanted}
                self.files.append(FileBlocks(marks, totals.only_data(blocks, names, run)))
        if not sum(self.sizes()):
            raise DataError(f"There are no rows in {self.names.where}, only a header.")

    def sizes(self) -> list[int]:
        return self.executor.results(self.executor.map(_size, self.blocks))

    def map(
        self, task: Callable[..., Any], *shared: Future, styles: Sequence[Styles], **fixed: Any
    ) -> list[Future]:
        """Runs a task on each block, with the styles of its file."""
        return [
            self.executor.submit(task, block, *shared, styles=own, **fixed)
            for file, own in zip(self.files, styles, strict=True)
            for block in file.blocks
        ]

    def drop(self, rule: Callable[..., Flags], styles: Sequence[Styles] = (), **fixed: Any) -> int:
        """Deletes the rows that `rule` marks in a block, and counts them."""
        n_before = sum(self.sizes())
        styles = styles or [{}] * len(self.files)
        kept = iter(self.map(_without, styles=styles, rule=rule, **fixed))
        for file in self.files:
            file.blocks[:] = [next(kept) for _ in file.blocks]
        return n_before - sum(self.sizes())

    def profile(self, positions: Collection[int], counted: Collection[int] = ()) -> Profiles:
        """Of the whole table. The distinct numbers are listed for the columns `counted`."""
        run, codes = self.executor, missing_codes(self.options.na)
        how = {"positions": positions, "counted": counted, "codes": codes}
        self._profiles = [
            run.merged(
                merge_profiles,
                run.map(profile_block, file.blocks, is_remote=run.is_remote, **how),
                is_remote=run.is_remote,
            )
            for file in self.files
        ]
        pooled: Profiles = run.result(
            run.merged(merge_profiles, self._profiles, is_remote=run.is_remote)
        )
        return pooled

    def styles(self, columns: Mapping[int, Column], is_model: bool = False) -> list[Styles]:
        """How each file writes these columns, which the last `profile` has to cover."""
        ordered = {at: column for at, column in columns.items() if column.has_style}
        how = {"columns": ordered, "options": self.options}
        found = self.executor.results(self.executor.map(_testify, self._profiles, **how))
        by_column: dict[int, list[Style]] = {
            at: agree(
                [(each[at], file.marks) for each, file in zip(found, self.files, strict=True)],
                column,
                self.options,
                is_model,
            )
            for at, column in ordered.items()
        }
        return [{at: by_column[at][index] for at in ordered} for index in range(len(self.files))]


def through_table(
    read: Callable[[CellTable], Result], source: Source, sought: Sought, executor: Executor
) -> Result:
    """Many small files are tried as one, which fails if they differ in style."""
    if not (executor.is_remote or hasattr(source, "columns")):
        source = paths_of(source)
        if len(source) >= MANY_FILES and all(map(os.path.isfile, source)):
            with suppress(DataError):
                return read(CellTable(source, sought, executor, may_bundle=True))
    return read(CellTable(source, sought, executor))


class _Parsed(NamedTuple):
    block: Block
    piece: Piece  # in case a column has to be read again as text
    notes: list[Message]


def _parse(piece: Piece, **how: Any) -> _Parsed:
    piece = copy(piece)  # the task keeps its arguments, and must not keep their bytes too
    block, notes = Block.of(piece, **how), piece.notes
    return _Parsed(block, piece.released(), notes)


def _outline(parsed: _Parsed) -> tuple[dict[int, Kind | None], list[Message]]:
    cells = parsed.block.cells.items()
    return {at: c.kind if isinstance(c, Values) else None for at, c in cells}, parsed.notes


def _block(parsed: _Parsed, order: Sequence[int], mixed: Collection[int]) -> Block:
    return respelt(parsed.block, copy(parsed.piece), order, mixed)


def _size(block: Block) -> int:
    return block.n_rows


def _without(block: Block, rule: Callable[..., Flags], **how: Any) -> Block:
    return block.without(rule(block, **how))


def _testify(
    profiles: Profiles, columns: Mapping[int, Column], options: ReadOptions
) -> dict[int, Testimony]:
    return {
        at: weigh(profiles[at].distinct, profiles[at].counts, column, options)
        if profiles[at].has_words
        else Testimony.of_plain(profiles[at].decimal)
        for at, column in columns.items()
    }

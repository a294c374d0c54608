"""A whole source as cells, for files, frames and a cluster's workers alike.

Each step is a task for an executor, and only profiles and counts come back from it. Workers may
have to fetch every block from disk for each step, so those that a clean file needs are foreseen.
"""

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from cart_cli.arrays import Flags
from cart_cli.data.blocks import Block
from cart_cli.data.cells.forms import Values
from cart_cli.data.cells.number_text import missing_codes
from cart_cli.data.cells.styles import Marks, Styles, Testimony, agree, weigh
from cart_cli.data.executor import Executor, Future
from cart_cli.data.options import ReadOptions, Source
from cart_cli.data.profile import Profiles, Profiling, merge_profiles, profile_block
from cart_cli.data.read.files import open_files, open_on_worker
from cart_cli.data.read.pieces import Piece, Sought, Wanted
from cart_cli.data.reports import foresee_clean, only_data
from cart_cli.data.schema import Column, Kind
from cart_cli.data.sources import paths_of, shared_paths
from cart_cli.errors import DataError
from cart_cli.notices import notify
from cart_cli.phrases import Message

MANY_FILES = 50
AS_TYPED = Column("", Kind.CATEGORY)  # asks for a column's cells as text
Result = TypeVar("Result")


class FileBlocks(NamedTuple):
    marks: Marks
    blocks: list[Future]


class CellTable:
    """A source with its first header read. `read` then gives it the columns that are wanted."""

    def __init__(
        self, source: Source, sought: Sought, executor: Executor, may_bundle: bool = False
    ) -> None:
        self.executor, self.options = executor, sought.options
        self.files: list[FileBlocks] = []
        self.sizes: list[int] = []  # of each block
        self._by_file: list[Future] = []  # the profiles, until rows are dropped
        self._pooled: Profiles = {}
        if executor.is_remote:
            paths = shared_paths(source)
            opened = [executor.submit(open_on_worker, path=p, sought=sought) for p in paths]
            self._opened = iter(executor.results(opened))
        else:
            self._opened = open_files(source, sought, may_bundle)
        self.first = next(self._opened)
        self.names = self.first.names

    @property
    def blocks(self) -> list[Future]:
        return [block for file in self.files for block in file.blocks]

    def read(self, wanted: Wanted, counted: Collection[int]) -> None:
        """A column is Words in every block, unless it is Values of one kind in all of them.
        The profiles of the columns `counted` list their distinct numbers."""
        run, parsed, codes = self.executor, [], missing_codes(self.options.na)
        self._profiling = Profiling(list(wanted), counted, codes, run.is_remote)
        wanted = {0: None, **wanted}  # a row of totals has its name in the first column
        for file in chain([self.first], self._opened):
            order = file.order_like(self.first)
            how = {"origin": file.origin, "order": order}
            names = {at: file.header[order[at]] for at in wanted}
            pieces, blocks = [], []
            for piece in filter(None, file.pieces):
                pieces.append(piece.released())
                blocks.append(run.submit(_parse, piece=piece, wanted=wanted, **how))
                run.foresee(_outline, blocks[-1])
                run.foresee(profile_block, blocks[-1], how=self._profiling)
                foresee_clean(blocks[-1], names, run)
            parsed.append((file, how, names, pieces, blocks))

        kinds = []
        for file, *_, blocks in parsed:
            outlines = run.results(run.map(_outline, blocks))
            kinds += [found for found, _ in outlines]
            for note in [*file.notes, *[note for _, notes in outlines for note in notes][:1]]:
                notify(*note)
        mixed = [at for at in wanted if len({found[at] for found in kinds}) > 1]
        for file, how, names, pieces, blocks in parsed:
            for index, piece in enumerate(pieces) if mixed else ():
                blocks[index] = run.submit(_respelt, blocks[index], piece=piece, mixed=mixed, **how)
            # One machine has no use for parts, and each has a cost for every column.
            if len(blocks) > 1 and not run.is_remote:
                blocks = [run.shared(Block.join(run.results(blocks), run))]
            if blocks:
                self.sizes += only_data(blocks, file.origin, names, run)
                self.files.append(FileBlocks(file.marks, blocks))
        if not sum(self.sizes):
            raise DataError(f"There are no rows in {self.names.where}, only a header.")

    def drop(self, rule: Callable[..., Flags], if_all: str, **fixed: Any) -> int:
        """Deletes the rows that `rule` marks in a block, and counts them. `if_all` is an error."""
        run = self.executor
        marks = run.map(rule, self.blocks, **fixed)
        counts = run.results(run.map(_count, marks))
        places = [(file.blocks, at) for file in self.files for at in range(len(file.blocks))]
        for index, (blocks, at) in enumerate(places):
            if counts[index]:
                blocks[at] = run.submit(Block.without, blocks[at], marks[index])
                self.sizes[index] -= counts[index]
                self._by_file, self._pooled = [], {}
        if not sum(self.sizes):
            raise DataError(if_all)
        return sum(counts)

    def profiles(self) -> Profiles:
        """Of the whole table."""
        if not self._pooled:
            run, parts = self.executor, self._file_profiles()
            self._pooled = run.result(run.merged(merge_profiles, parts, is_remote=run.is_remote))
        return self._pooled

    def _file_profiles(self) -> list[Future]:
        if not self._by_file:
            run, how = self.executor, self._profiling
            parts = (run.map(profile_block, file.blocks, how=how) for file in self.files)
            self._by_file = [run.merged(merge_profiles, p, is_remote=run.is_remote) for p in parts]
        return self._by_file

    def settle_styles(self, columns: Mapping[int, Column], is_model: bool = False) -> list[Styles]:
        """Tells each block how its file writes these columns."""
        run, columns = self.executor, {at: c for at, c in columns.items() if c.has_style}
        profiles = self._file_profiles()
        found = run.results(run.map(_weigh, profiles, columns=columns, options=self.options))
        styles: list[Styles] = [{} for _ in self.files]
        for at, column in columns.items():
            files = [(each[at], file.marks) for each, file in zip(found, self.files, strict=True)]
            for own, style in zip(
                styles, agree(files, column, self.options, is_model), strict=True
            ):
                own[at] = style
        for file, own, each in zip(self.files, styles, found, strict=True):
            if not all(testimony.is_plain for testimony in each.values()):
                file.blocks[:] = run.map(replace, file.blocks, styles=own)
        return styles


def through_table(
    read: Callable[[CellTable], Result], source: Source, sought: Sought, executor: Executor
) -> Result:
    """Each file has its cost, so many small ones are tried as one. That fails if styles differ."""
    if not (executor.is_remote or hasattr(source, "columns")):
        source = paths_of(source)
        if len(source) >= MANY_FILES and all(map(os.path.isfile, source)):
            with suppress(DataError):
                return read(CellTable(source, sought, executor, may_bundle=True))
    return read(CellTable(source, sought, executor))


def _parse(piece: Piece, **how: Any) -> Block:
    return Block.of(copy(piece), **how)  # a task keeps its arguments, which must stay small


def _outline(block: Block) -> tuple[dict[int, Kind | None], Collection[Message]]:
    kinds = {at: c.kind if isinstance(c, Values) else None for at, c in block.cells.items()}
    return kinds, block.notes


def _respelt(block: Block, mixed: Collection[int], **how: Any) -> Block:
    """A piece that had only numbers in one of these columns is read again."""
    again = {at: AS_TYPED for at in mixed if isinstance(block.cells[at], Values)}
    return replace(block, cells=block.cells | _parse(wanted=again, **how).cells) if again else block


def _count(marks: Flags) -> int:
    return int(marks.sum())


def _weigh(
    profiles: Profiles, columns: Mapping[int, Column], options: ReadOptions
) -> dict[int, Testimony]:
    return {
        at: weigh(each.distinct, each.counts, column, options)
        if (each := profiles[at]).has_words
        else Testimony.of_plain(each.decimal)
        for at, column in columns.items()
    }

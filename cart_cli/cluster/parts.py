"""The cells of all the files, parsed and left on the workers."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.cluster import pieces
from cart_cli.cluster.pieces import Parsed, Wanted
from cart_cli.cluster.tasks import Cluster, Future
from cart_cli.data.cells import Values, Words
from cart_cli.data.furniture import as_numbers, ends_with_total, is_called_total
from cart_cli.data.options import ReadOptions, Source
from cart_cli.data.sheets import Sought
from cart_cli.data.sources import paths_of
from cart_cli.data.tables import Part
from cart_cli.errors import OptionError
from cart_cli.notices import notify

MOST_NOTICES = 10


class Parts:
    """Like `Table`: the header first, then `read` for the columns that are wanted."""

    def __init__(
        self, cluster: Cluster, source: Source, sought: Sought, options: ReadOptions
    ) -> None:
        self._cluster, self._paths = cluster, paths_of(source)
        header = cluster.submit(pieces.header, path=self._paths[0], sought=sought, options=options)
        self._first = cluster.result(header)
        self.names = self._first.names
        self.files: list[range] = []  # the pieces of each file
        self.worded: set[int] = set()  # the columns that came as Words
        self.n_rows = 0
        self.whole: list[Future] = []  # a `Parsed` for each piece
        self.telling: list[Future] = []  # a `Part` of only the columns that the schema rests on

    def read(self, wanted: Wanted, telling: Collection[int]) -> None:
        """Worded columns are always among the telling ones."""
        cluster = self._cluster
        cut = [
            cluster.submit(
                pieces.cut_file,
                path=path,
                first=self._first,
                wanted=wanted,
                piece_bytes=pieces.PIECE_BYTES,
            )
            for path in self._paths
        ]
        places: list[dict[str, object]] = []
        notices = []
        for found, order, said in cluster.results(cut):
            self.files.append(range(len(places), len(places) + len(found)))
            places += [{"piece": piece, "order": order} for piece in found]
            notices += said

        glances: dict[int, Parsed] = {}
        self.whole, self.telling = [None] * len(places), [None] * len(places)
        unread = list(range(len(places)))
        # A column that is text in any piece is read again as text in the others.
        while unread:
            for at in unread:
                self._keep(at, cluster.submit(pieces.parse, wanted=wanted, **places[at]), telling)
            looks = cluster.map(_glance, [self.whole[at] for at in unread])
            glances.update(zip(unread, cluster.results(looks), strict=True))
            self.worded.update(*(glance.part.cells for glance in glances.values()))
            unread = [at for at in glances if glances[at].part.cells.keys() != self.worded]
            wanted = Wanted(self.worded, set(wanted.as_found) - self.worded, wanted.labels)

        self.n_rows = sum(glance.part.n_rows for glance in glances.values())
        notices += [notice for glance in glances.values() for notice in glance.notices]
        for file in self.files:
            filled = [at for at in file if glances[at].part.n_rows]
            if len(filled) > 1 and self._ends_with_total(filled, glances[filled[-1]].last_row):
                last = filled[-1]
                notices.append(
                    f"{glances[last].part.place(-1)} is a row of totals, so it is skipped."
                )
                self._keep(last, cluster.submit(_less_last_row, self.whole[last]), telling)
                self.n_rows -= 1
        _pass_on(notices)

    def _keep(self, at: int, parsed: Future, telling: Collection[int]) -> None:
        self.whole[at] = parsed
        self.telling[at] = self._cluster.submit(_only, parsed, positions=telling)

    def _ends_with_total(self, file: Sequence[int], last_row: str) -> bool:
        if not is_called_total(last_row):
            return False
        sums = self._cluster.results(self._cluster.map(_sums, [self.whole[at] for at in file]))
        return ends_with_total(last_row, [Values(column) for column in np.hstack(sums)])


def shared_paths(source: Source) -> list[str]:
    """The files, named so that a worker finds them from any folder."""
    paths = ["-"] if hasattr(source, "columns") else paths_of(source)
    for path in paths:
        is_pipe = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
        if path == "-" or is_pipe or path.startswith("/dev/"):
            raise OptionError(
                "--cluster needs files that its workers can open, not a pipe or a DataFrame."
            )
    return [os.path.abspath(path) for path in paths]


def _glance(parsed: Parsed) -> Parsed:
    """Small enough for the client: the last line, and which columns are worded."""
    part = parsed.part
    last = part.take(np.arange(part.n_rows) == part.n_rows - 1)
    worded = {at: cells for at, cells in last.cells.items() if isinstance(cells, Words)}
    return parsed._replace(part=replace(last, cells=dict(worded), n_rows=part.n_rows))


def _only(parsed: Parsed, positions: Collection[int]) -> Part:
    cells = parsed.part.cells
    kept = {at: cells[at] for at in cells if at in positions or isinstance(cells[at], Words)}
    return replace(parsed.part, cells=kept)


def _sums(parsed: Parsed) -> Floats:
    """For each way to read each column, the sum above its last cell, and that cell."""
    cells = parsed.part.cells
    columns = [values for at in sorted(cells) for values in as_numbers(cells[at])]
    return np.array([(np.nansum(values[:-1]), values[-1]) for values in columns])


def _less_last_row(parsed: Parsed) -> Parsed:
    n_rows = parsed.part.n_rows
    return parsed._replace(part=parsed.part.take(np.arange(n_rows) < n_rows - 1))


def _pass_on(notices: list[str]) -> None:
    distinct = list(dict.fromkeys(notices))
    for notice in distinct[:MOST_NOTICES]:
        notify(notice)
    if len(distinct) > MOST_NOTICES:
        notify(f"And {len(distinct) - MOST_NOTICES:,} more notes about the files.")

"""Made-up rows, each near the line between a real row and one of its nearest neighbours."""

import numpy as np

from cart_cli.arrays import Floats, Ints, sums_by
from cart_cli.core.fast.binning import Codes
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.search.drafts import UNLIMITED, Drafter, Recipe
from cart_cli.core.search.lessons import Lessons

# So many for each real row, within these bounds, and never fewer than the real ones.
FOR_EACH, FEWEST, MOST = 8, 12_000, 40_000
# Neighbours are sought among this many rows that a tree puts side by side, so the time is linear.
BLOCK = 400
NEIGHBOURS = 10
# In a distance, the most useful columns count, each by this power of its use.
MOST_COLUMNS, USE_EXPONENT = 24, 0.4
OVERSHOOT = 0.6  # how far beyond the two real values one may lie, as a share of their distance


def made_up_rows(real: Lessons, random: np.random.Generator, engine: Engine) -> tuple[Codes, Ints]:
    """Their bins, and the real row that each started from."""
    n_columns, n_real = real.codes.shape
    size = max(min(max(FOR_EACH * n_real, FEWEST), MOST), n_real)
    near = _neighbours(real, random, engine)
    one = np.resize(random.permutation(n_real), size)
    other = near[one, random.integers(near.shape[1], size=size)]
    codes = np.empty((n_columns, size), real.codes.dtype)
    for column, missing in enumerate(np.diff(real.grid.first) - 1):
        start, end, place = (
            real.codes[column].take(one),
            real.codes[column].take(other),
            random.random(size),
        )
        codes[column] = np.where(place < 0.5, start, end)
        if not real.grid.is_category[column] and missing:
            between = start + (place + (2 * place - 1) * OVERSHOOT) * (end - start.astype(float))
            present = np.maximum(start, end) < missing
            np.copyto(codes[column], np.rint(between).clip(0, missing - 1), "unsafe", present)
    return codes, one


def _neighbours(real: Lessons, random: np.random.Generator, engine: Engine) -> Ints:
    """Some for each row, which may be the row itself."""
    (n_columns, n_rows), is_category = real.codes.shape, real.grid.is_category
    drafter, amounts = Drafter(real, random, engine), real.amounts(real.deviations())
    rows, use = np.arange(n_rows), np.zeros(n_columns)
    for _ in range(8):
        draft = drafter.grow(amounts, rows, n_rows, Recipe(32, 3, 4, n_columns // 3 + 1))
        use += sums_by(draft.column[draft.divided], draft.gain[draft.divided], n_columns)
    use = (use / (use.max() or 1) + 1e-3) ** USE_EXPONENT
    columns = np.argsort(-use, kind="stable")[:MOST_COLUMNS]
    # Two rows at random are about 0.6 apart in an ordered column, and two levels a little more.
    units = [1 if is_category[at] else 2 * real.codes[at].std() or 1 for at in columns]
    places = real.codes[columns] * (use[columns] / units)[:, None]
    furthest = (use * np.where(is_category, 0.7, 2))[columns]

    recipe = Recipe(min(n_rows // 64 + 1, 4096), 64, 8, UNLIMITED)
    near = np.empty((n_rows, min(NEIGHBOURS, n_rows // 5 + 1)), np.int64)
    for block in np.array_split(
        drafter.grow(amounts, rows, n_rows, recipe).rows, n_rows // BLOCK + 1
    ):
        distances = np.zeros((len(block), len(block)))
        engine.run(add_distances, places.take(block, axis=1).ravel(), furthest, distances.ravel())
        near[block] = block[np.sort(distances.argpartition(near.shape[1] - 1)[:, : near.shape[1]])]
    return near


@kernel
def add_distances(places: Floats, furthest: Floats, distances: Floats) -> None:
    """`places` has one column's rows, then the next's. In each, no two are beyond `furthest`."""
    n_rows = len(places) // len(furthest)
    for row in range(n_rows):
        own = distances[row * n_rows : (row + 1) * n_rows]
        for column in range(len(furthest)):
            others, most = places[column * n_rows : (column + 1) * n_rows], furthest[column]
            place = others[row]
            for other in range(n_rows):
                own[other] += min(abs(others[other] - place), most)

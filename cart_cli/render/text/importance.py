"""Tables of how much each column matters."""

from collections.abc import Iterator, Sequence

from cart_cli.data.names import listed
from cart_cli.model.fitted import Fitted
from cart_cli.model.importance import GainShare, Permuted, gain_shares
from cart_cli.render.figures import number_format, percent, title
from cart_cli.render.terminal import Line, bar, dim, headings, note, table

BAR_COLUMNS = 28
GAIN_NOTE = "Gain is the column's share of the impurity that the splits removed in training."
NO_SPLITS = "The tree has no splits, so no column matters to it."


def importance_lines(model: Fitted) -> Iterator[Line]:
    """`cart show --importance`"""
    yield title(model)
    yield ""
    shares = gain_shares(model)
    used = [entry for entry in shares if entry.splits]
    if not used:
        yield NO_SPLITS
        return
    rows = [headings("column", "splits", "gain")]
    for column, share, splits in used:
        rows.append([column, f"{splits:,}", percent(share), bar(share, used[0].share, BAR_COLUMNS)])
    yield from table(rows, "<>><")
    yield ""
    advice = "For what matters on other rows, run cart evaluate --importance."
    yield from note(unused_note(shares), f"{GAIN_NOTE} {advice}")


def unused_note(shares: Sequence[GainShare]) -> str:
    unused = [entry.column for entry in shares if not entry.splits]
    return f"Not used: {listed(unused, spelt=str)}." if unused else ""


def permutation_lines(permuted: Sequence[Permuted], score: str) -> Iterator[Line]:
    """`cart evaluate --importance`. `score` is the name of what the increases are in."""
    if not permuted:
        yield NO_SPLITS
        return
    classifies = permuted[0].accuracy_lost is not None
    largest = max(abs(entry.increase) for entry in permuted)
    style = ".4f" if classifies else number_format(largest, largest)
    rows = [headings("column shuffled", "accuracy" * classifies, score)]
    for column, increase, sd, lost in permuted:
        accuracy = "" if lost is None else f"{-lost:+z.1%}"
        error = ("+" if increase >= 0 else "") + format(increase, style)
        rows.append([column, accuracy, error, dim(f"± {sd:{style}}"), bar(increase, largest, 20)])
    yield from table(rows, "<>><<")
    yield ""
    yield from note(
        "Each row is the change in the scores when that column's values are shuffled between rows:"
        " the mean of several shuffles, ± their standard deviation."
        " A column that the tree does not use changes nothing."
    )

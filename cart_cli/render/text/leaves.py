"""What `cart evaluate --leaves` prints."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from cart_cli.model.fitted import Fitted
from cart_cli.model.leaves import ByLeaf, LeafResult
from cart_cli.render.figures import Figures, counted, fine_percent, lift_text, percent
from cart_cli.render.terminal import Line, dim, note, screen_width, table, width

MARK = "*"
# The usual readings of a population stability index.
SLIGHT_SHIFT, LARGE_SHIFT = 0.1, 0.25


class _Statistic(NamedTuple):
    above: str  # the first of two lines of heading
    heading: str
    cell: Callable[[LeafResult], Line]
    align: str = ">"


def leaf_lines(model: Fitted, by_leaf: ByLeaf, weighted: bool) -> Iterator[Line]:
    figures, leaves = Figures(model), by_leaf.leaves
    opening = [_Statistic("", "node", lambda leaf: dim(str(leaf.id)))]
    if figures.classifies:
        opening.append(_Statistic("", "answer", lambda leaf: _answer(figures, leaf.id), "<"))
    opening.append(_Statistic("", "rows", lambda leaf: f"{leaf.rows:,}"))
    shares = [
        _Statistic("share", "here", lambda leaf: fine_percent(leaf.share)),
        _Statistic("in", "training", lambda leaf: dim(fine_percent(leaf.training_share))),
    ]
    results = [_Statistic("", "predicted", lambda leaf: figures.rate(leaf.predicted))]
    if by_leaf.overall is not None:
        results += _outcomes(figures, weighted)
    lines = _table(opening + shares + results, leaves)
    if max(map(width, lines)) > screen_width():
        lines = [*_table(opening + results, leaves), "", *_table(opening + shares, leaves)]
    yield from [*lines, "", *note(*_result_notes(figures, by_leaf), stability_note(by_leaf))]


def _answer(figures: Figures, node: int) -> Line:
    return [(figures.prediction(node), figures.style(node))]


def _outcomes(figures: Figures, weighted: bool) -> list[_Statistic]:
    def interval(leaf: LeafResult) -> Line:
        low = figures.rate(leaf.low).removesuffix("%")
        return dim(low and f"{low} to {figures.rate(leaf.high)}")

    def events(leaf: LeafResult) -> Line:
        return "" if leaf.running_events is None else percent(leaf.running_events)

    what = "right" if figures.classifies else "events" if figures.of_rates else "total"
    what = what if figures.event is None else figures.classes[figures.event]
    return [
        _Statistic("", "actual", lambda leaf: [(figures.rate(leaf.actual), "bold")]),
        _Statistic("", "", lambda leaf: [(MARK * (leaf.holds is False), "bold red")]),
        _Statistic("", "95% interval", interval),
        _Statistic("", "lift", lambda leaf: lift_text(leaf.lift)),
        _Statistic(figures.size_name(weighted), "so far", lambda leaf: percent(leaf.running_share)),
        _Statistic(what, "so far", events),
    ]


def _table(statistics: list[_Statistic], leaves: list[LeafResult]) -> list[Line]:
    columns = [(each, list(map(each.cell, leaves))) for each in statistics]
    columns = [(each, cells) for each, cells in columns if any(map(width, cells))]
    rows = zip(*([dim(s.above), dim(s.heading), *cells] for s, cells in columns), strict=True)
    return list(table(list(rows), "".join(each.align for each, _ in columns)))


def _result_notes(figures: Figures, by_leaf: ByLeaf) -> Iterator[str]:
    ranked = figures.ranking_note()
    if by_leaf.overall is None:
        yield f"{ranked} Without values of {figures.target}, there are no results to compare."
        return
    yield f"{ranked} Over all these rows it is {figures.rate(by_leaf.overall)}."
    if figures.classifies and figures.event is None:
        yield "--positive LABEL follows one class instead."
    judged = [leaf.holds for leaf in by_leaf.leaves if leaf.holds is not None]
    if n_off := judged.count(False):
        leaves = counted(len(judged), "leaf", "leaves")
        yield (
            f"{MARK} does not hold: the prediction lies outside the interval, in {n_off:,} of"
            f" {leaves}. Among many leaves, chance alone marks some."
        )
    elif judged:
        yield "Every leaf holds: its prediction lies within the interval."


def stability_note(by_leaf: ByLeaf) -> str:
    index = by_leaf.stability
    if index < SLIGHT_SHIFT:
        verdict = "little. The rows fall into the leaves much as training's did"
    elif index <= by_leaf.chance:
        verdict = "no more than chance gives on so few rows"
    else:
        size = "large" if index >= LARGE_SHIFT else "moderate"
        verdict = f"{size}. The rows fall into other leaves than training's did"
    return f"Drift: {verdict} (population stability index {index:.3f})."

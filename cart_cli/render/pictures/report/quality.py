"""What the model is for, and how good it is beside always giving the same answer."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from cart_cli.core.tree import LEAF
from cart_cli.model.fitted import Fitted
from cart_cli.model.importance import gain_shares
from cart_cli.model.ranking import expected, is_ranked
from cart_cli.model.record import Estimate, Later
from cart_cli.render.estimate import (
    entity_column,
    estimate_subject,
    estimated_scores,
    standard_error,
    validation_method,
)
from cart_cli.render.figures import Figures, counted, figure, number_format, percent
from cart_cli.render.palette import ACCENT, NEUTRAL
from cart_cli.render.pictures.cards import Cards, Stripe
from cart_cli.render.pictures.lettering import markup
from cart_cli.render.pictures.report.elements import bar, bold, note
from cart_cli.render.text.evaluation import (
    LOWER_IS_BETTER,
    NAMES,
    baseline_answer,
    cheapest_answer,
    score_texts,
)
from cart_cli.render.text.leaves import SLIGHT_SHIFT, stability_note

if TYPE_CHECKING:
    from cart_cli.model.evaluation import Evaluation

MOST_NAMES = 3
BASELINE = "The baseline, in grey, gives every row the same answer."
# The scores that are shown, in this order.
MEANINGS = {
    "cost": "What its mistakes cost. Lower is better.",
    "accuracy": "How often its answer is right.",
    "auc": "How well it ranks: 1 is perfect.",
    "brier": "The error of its chances. Lower is better.",
    "deviance": "The error of its rates. Lower is better.",
    "rmse": "Its typical error: large ones count more.",
    "mae": "Its average error.",
    "r2": "The share of the variation that it explains.",
}


class Comparison(NamedTuple):
    tree: dict[str, float]
    baseline: dict[str, float]
    answer: str  # the baseline's class: the cheapest if it is scored on cost

    def text(self, name: str, value: float) -> str:
        return markup(score_texts({name: value}, self.baseline)[name][0])

    def texts(self, name: str) -> list[str]:
        """The tree's and the baseline's."""
        return list(map(markup, score_texts({name: self.tree[name]}, self.baseline)[name]))

    def saving(self, name: str) -> str:
        saved = 1 - self.tree[name] / self.baseline[name] if self.baseline[name] > 0 else math.nan
        if saved >= 0.005 and self.tree[name] >= 0:
            return f"{markup(percent(saved))} less than"
        return f"against {self.texts(name)[1]} for"


def purpose(cards: Cards) -> str:
    model, figures = cards.model, cards.figures
    subject = bold(figures.target)
    if model.event is not None:
        subject = f"whether {subject} is {bold(figures.classes[model.event])}"
    elif figures.classifies:
        subject += f" ({counted(len(figures.classes), 'class', 'classes')})"
    elif figures.of_rates:
        exposure = model.record.roles.get("exposure")
        subject += f" per unit of {markup(exposure)}" if exposure else ""
    opening, rows = f"This decision tree predicts {subject}", counted(figures.rows[0], "row")
    names = [markup(entry.column) for entry in gain_shares(model) if entry.splits]
    if not names:
        return f"{opening}. It has no splits, so it gives all {rows} one answer."
    if len(names) > MOST_NAMES + 1:
        names[MOST_NAMES:] = [f"{len(names) - MOST_NAMES:,} other columns"]
    columns = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    span = ""
    if is_ranked(model):
        rates = expected(model)[model.tree.column == LEAF]
        low, high = (bold(figures.rate(rate)) for rate in (rates.min(), rates.max()))
        span = f", whose {markup(figures.rate_name)} runs from {low} to {high}"
    groups = f"{model.tree.n_leaves:,} groups (its leaves){span}"
    return f"{opening} from {columns}. It sorts the {rows} that it learned from into {groups}."


def shaping(model: Fitted) -> str:
    """What a person, and not the data, decided."""
    edited = "The tree has been edited since it was trained." * model.record.edited
    return note(Figures(model).monotone_note(), edited)


def quality_lines(model: Fitted, results: "Evaluation | None") -> Iterator[str]:
    if results and results.scores:
        yield from _measured(model, results)
    elif model.record.estimate:
        yield from _estimated(model, model.record.estimate)
    else:
        yield '<p class="verdict">It has not been tested on rows that it did not learn from.</p>'
        yield note("Exporting the page with --data and a file of such rows adds its scores.")
    if (drift := results and results.by_leaf) and drift.stability > max(SLIGHT_SHIFT, drift.chance):
        yield f'<p class="warning">{markup(stability_note(drift))}</p>'


def _measured(model: Fitted, results: "Evaluation") -> Iterator[str]:
    answer = results.cheapest or baseline_answer(model, model.record.baseline)
    scores = Comparison(results.scores, results.baseline, answer)
    estimate = model.record.estimate
    remarks: dict[str, list[str]] = defaultdict(list)
    for name, bounds in results.intervals.items():
        low, high = (scores.text(name, value) for value in bounds)
        remarks[name].append(f"95% interval: {low} to {high}")
    for name, value in (estimated_scores(model, estimate.tree) if estimate else {}).items():
        if name in scores.tree:
            remarks[name].append(
                f"Estimated in training{_weighting(model)}: {scores.text(name, value)}"
            )
    rows = counted(results.rows, "weighted " * results.weighted + "row")
    verdict = _verdict(model, scores) + _on_the_event(model, scores)
    yield f'<p class="verdict">On the {rows} given, {verdict}</p>{_tiles(scores, remarks)}'
    yield note(BASELINE, "Scores flatter the tree if it learned from the same rows.")


def _estimated(model: Fitted, estimate: Estimate) -> Iterator[str]:
    def compared(scored: Estimate | Later) -> Comparison:
        answer = baseline_answer(model, model.tree.predicted[0].tolist())
        tree, baseline = (estimated_scores(model, side) for side in (scored.tree, scored.baseline))
        return Comparison(tree, baseline, cheapest_answer(model) if "cost" in tree else answer)

    scores, remarks = compared(estimate), {}
    verdict = _verdict(model, scores) + _on_the_event(model, scores)
    subject = markup(estimate_subject(model)) + _weighting(model)
    yield f'<p class="verdict">On {subject}, {verdict}</p>'
    if later := estimate.later:
        subject = f"later values of {markup(later.column)}{_weighting(model)}"
        yield f'<p class="verdict">On {subject}, {_verdict(model, compared(later))}</p>'
    if error := standard_error(model, estimate.tree):
        remarks[model.criterion.score] = [
            f"Standard error: {figure(error, number_format(10 * error, error))}"
        ]
    yield _tiles(scores, remarks)
    entity = entity_column(model)
    yield note(
        BASELINE,
        f"These are estimates, from {validation_method(model)}.",
        f"They hold for the values of {entity} that training saw, not for new ones."
        if entity
        else "",
    )


def _weighting(model: Fitted) -> str:
    """Training's estimate counts rows as training did."""
    if model.class_weighted:
        return ", counted with the class weights"
    return ", counted with their weights" * model.record.has_weights


def _verdict(model: Fitted, scores: Comparison) -> str:
    name = next(name for name in ("cost", "accuracy", model.criterion.score) if name in scores.tree)
    (ours, theirs), saving = scores.texts(name), scores.saving(name)
    always = markup(scores.answer)
    if name == "cost":
        return f"its mistakes cost <b>{ours}</b> a row, {saving} always answering {always}."
    if name == "accuracy":
        rival = f"{theirs} for always answering {always}"
        return f"it is right <b>{ours}</b> of the time, against {rival}."
    error = "typical error" if name == "rmse" else NAMES[name]
    constant = "the overall shares" if model.target.levels else "the average"
    return f"its {error} is <b>{ours}</b>, {saving} always predicting {constant}."


def _on_the_event(model: Fitted, scores: Comparison) -> str:
    if model.event is None or model.tree.n_leaves == 1:
        return ""
    event = markup(model.target.levels[model.event])
    if model.event not in model.decision[model.tree.column == LEAF]:
        return f" It never answers {event}, so its use is to rank the groups by that chance."
    found, spared = (scores.tree.get(name, math.nan) for name in ("sensitivity", "specificity"))
    if math.isnan(found + spared):
        return ""
    found_text, flagged = (markup(percent(share)) for share in (found, 1 - spared))
    return f" It finds {found_text} of the {event} rows, and wrongly flags {flagged} of the others."


def _tiles(scores: Comparison, remarks: dict[str, list[str]]) -> str:
    names = ["deviance"] if "deviance" in scores.tree else MEANINGS  # squares say little of rates
    shown = [name for name in names if math.isfinite(scores.tree.get(name, math.nan))]
    tiles = (_tile(name, scores, remarks.get(name, [])) for name in shown)
    return f'<div class="scores">{"".join(tiles)}</div>'


def _tile(name: str, scores: Comparison, remarks: list[str]) -> str:
    (ours, theirs), values = scores.texts(name), (scores.tree[name], scores.baseline[name])
    bars, full = "", max(values) if name in LOWER_IS_BETTER else 1
    if math.isfinite(sum(values)) and full > 0:
        for value, colour in zip(values, (ACCENT, NEUTRAL), strict=True):
            bars += bar([Stripe(0, max(value, 0) / full, colour)])
    return (
        f"<div><h3>{NAMES[name][0].upper()}{NAMES[name][1:]}</h3>"
        f"<p><strong>{ours}</strong> <small>baseline {theirs}</small></p>{bars}"
        f'<p class="faint">{"<br>".join([MEANINGS[name], *remarks])}</p></div>'
    )

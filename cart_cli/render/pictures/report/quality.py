"""What the model is for, and how good it is beside always giving the same answer."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from cart_cli.core.tree import LEAF
from cart_cli.model.fitted import Fitted
from cart_cli.model.importance import gain_shares
from cart_cli.model.ranking import expected, is_ranked
from cart_cli.render.estimate import estimate_subject, estimated_scores, validation_method
from cart_cli.render.figures import counted, percent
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
    cheapest: str | None  # the baseline's answer, if there are costs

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


def quality_lines(model: Fitted, results: "Evaluation | None") -> Iterator[str]:
    estimate, costs = model.record.estimate, model.record.decisions.costs
    estimated = estimated_scores(model, estimate.tree) if estimate else {}
    remarks: dict[str, list[str]] = {name: [] for name in MEANINGS}
    if results and results.scores:
        scores = Comparison(results.scores, results.baseline, results.cheapest)
        where = f"On the {counted(results.rows, 'weighted ' * results.weighted + 'row')} given"
        source = "Scores flatter the tree if it learned from the same rows."
        for name in remarks.keys() & results.intervals.keys():
            low, high = (scores.text(name, value) for value in results.intervals[name])
            remarks[name].append(f"95% interval: {low} to {high}")
        for name in remarks.keys() & estimated.keys() & scores.tree.keys():
            remarks[name].append(f"Estimated in training: {scores.text(name, estimated[name])}")
    elif estimate:
        baseline = estimated_scores(model, estimate.baseline)
        scores = Comparison(estimated, baseline, cheapest_answer(model) if costs else None)
        where = "On new rows"
        weighted = ", with the training weights" * model.record.has_weights
        source = f"These are estimates for {estimate_subject(model)}, from {validation_method(model)}{weighted}."
    else:
        yield '<p class="verdict">It has not been tested on rows that it did not learn from.</p>'
        yield note("Exporting the page with --data and a file of such rows adds its scores.")
        return
    yield f'<p class="verdict">{where}, {_verdict(model, scores)}{_on_the_event(model, scores)}</p>'
    if (drift := results and results.by_leaf) and drift.stability > max(SLIGHT_SHIFT, drift.chance):
        yield f'<p class="warning">{markup(stability_note(drift))}</p>'
    shown = [name for name in MEANINGS if math.isfinite(scores.tree.get(name, math.nan))]
    yield f'<div class="scores">{"".join(_tile(n, scores, remarks[n]) for n in shown)}</div>'
    yield note("The baseline, in grey, gives every row the same answer.", source)


def _verdict(model: Fitted, scores: Comparison) -> str:
    name = next(name for name in ("cost", "accuracy", model.criterion.score) if name in scores.tree)
    (ours, theirs), saving = scores.texts(name), scores.saving(name)
    always = markup(baseline_answer(model, model.record.baseline))
    if name == "cost":
        cheapest = markup(scores.cheapest or "")
        return f"its mistakes cost <b>{ours}</b> a row, {saving} always answering {cheapest}."
    if name == "accuracy":
        rival = f"{theirs} for always answering {always}"
        return f"it is right <b>{ours}</b> of the time, against {rival}."
    error = "typical error" if name == "rmse" else NAMES[name]
    constant = "the overall shares" if model.target.levels else f"the average, {always}"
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

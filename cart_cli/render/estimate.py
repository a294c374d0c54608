"""Training's estimate in words: its figures, what they are for, and how they were got."""

import math

from cart_cli.model.fitted import Fitted
from cart_cli.model.metrics import brier
from cart_cli.model.record import Score
from cart_cli.render.terminal import visible

# A category with this many levels, of this many rows, probably names things, such as shops.
LEVELS_OF_AN_ENTITY, ROWS_OF_AN_ENTITY = 20, 3


def estimated_scores(model: Fitted, score: Score) -> dict[str, float]:
    """One side of the estimate, by the names of `evaluate`."""
    scores = {"cost": score.cost, "accuracy": score.accuracy, "auc": score.auc}
    scores[model.criterion.score] = scored(model, score.squared_error)
    return {name: value for name, value in scores.items() if value is not None}


def standard_error(model: Fitted, score: Score) -> float | None:
    """Of the score that the criterion names."""
    if score.se is None or not 0 < score.squared_error < math.inf:
        return score.se and None
    step = 1e-6  # the score is a function of the mean loss, and this finds its slope
    rise = scored(model, score.squared_error * (1 + step)) - scored(model, score.squared_error)
    return float(f"{score.se / score.squared_error * rise / step:.4g}")


def estimate_subject(model: Fitted) -> str:
    """What follows "Estimate for"."""
    roles, estimate = model.record.roles, model.record.estimate
    if estimate and estimate.from_file:
        return "new rows"
    later = "time" in roles and f"later values of {visible(roles['time'])}"
    new = "group" in roles and f"new values of {visible(roles['group'])}"
    if later and new and estimate and estimate.later_groups:
        return f"{new} at {later}"
    return later or new or "new rows"


def entity_column(model: Fitted) -> str | None:
    """The column, if any, for whose new values the estimate does not speak."""
    estimate = model.record.estimate
    if not estimate or estimate.from_file or "group" in model.record.roles:
        return None
    tested = set(model.tree.column.tolist())
    found = [
        (index in tested, column.n_levels_seen, column.name)
        for index, column in enumerate(model.features)
        if LEVELS_OF_AN_ENTITY <= column.n_levels_seen <= model.tree.rows[0] / ROWS_OF_AN_ENTITY
    ]
    return max(found)[2] if found and model.tree.n_leaves > 1 else None


def validation_method(model: Fitted) -> str:
    estimate = model.record.estimate
    if not estimate or estimate.from_file or not (estimate.folds or estimate.held_out):
        return "the validation file"
    if "time" in model.record.roles:
        which = "a held-out" if estimate.later_groups else "the latest"
        return f"{which} {estimate.held_out or 0:.0%} of the rows, each predicted from earlier ones"
    if estimate.held_out:
        return f"a held-out {estimate.held_out:.0%} of the rows"
    return f"{estimate.folds}-fold cross-validation"


def scored(model: Fitted, mean_loss: float) -> float:
    if model.criterion.classifies:
        return brier(mean_loss, len(model.target.levels))
    return model.criterion.scored(mean_loss)

"""All that is settled between reading the rows and growing a tree from them."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from cart_cli.core.subtrees import Price
from cart_cli.data.names import shown
from cart_cli.data.training_table import TrainingTable
from cart_cli.errors import DataError
from cart_cli.model.decisions import Decisions
from cart_cli.model.directions import with_directions
from cart_cli.model.outline import Outline
from cart_cli.model.plan import Plan
from cart_cli.model.prepare import Preparation
from cart_cli.model.weighting import class_factors


class Setup(NamedTuple):
    table: TrainingTable
    plan: Plan
    outline: Outline
    preparation: Preparation
    decisions: Decisions

    @classmethod
    def of(
        cls,
        table: TrainingTable,
        plan: Plan,
        outline: Outline,
        spared: Iterable[tuple[int, int]] = (),
    ) -> "Setup":
        settings, target = plan.settings, table.target
        factors = class_factors(settings.class_weight, target, outline.totals)
        outline.check_magnitudes(target, factors)
        if plan.rules.criterion.of_rates and not outline.bounds[1]:
            raise DataError(
                f"{shown(target.name)} is 0 in every row: there are no events to count."
            )
        level_rows = outline.level_rows if plan.rules.guarded else {}
        preparation = Preparation.of(table.features, settings, level_rows, factors, spared)
        decisions = Decisions().changed(target, settings.cost, settings.cutoff, settings.positive)
        event = decisions.event(outline.totals)
        plan = with_directions(plan, table, len(preparation.derived), event)
        return cls(table, plan, outline, preparation, decisions)

    @property
    def weighted(self) -> bool:
        has_weights = not self.table.role_names.keys().isdisjoint({"weight", "exposure"})
        return has_weights or self.preparation.factors is not None

    @property
    def price(self) -> Price | None:
        regret = partial(self.decisions.regret, self.preparation.factors)
        return regret if self.decisions.costs else None

    def too_few(self, role: str) -> DataError:
        name = self.table.role_names.get(role)
        what = "The rows have" if name is None else f"{shown(name)} has"
        return DataError(f"{what} too few different values for any rows to be held out.")

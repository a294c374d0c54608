"""One rule for each leaf, best first: `cart show --rules`."""

from collections.abc import Iterator

from cart_cli.model.fitted import Fitted
from cart_cli.model.ranking import Rank, has_lift, is_ranked, rule_order
from cart_cli.render.conditions import Branches, View
from cart_cli.render.figures import Figures, counted, lift_text, percent
from cart_cli.render.terminal import UNLIMITED, Line, dim, screen_width, table, wrapped
from cart_cli.render.text.node_columns import Field, prediction_fields, size_fields, training_extras
from cart_cli.render.text.tree_view import (
    CUT_NOTE,
    closing_lines,
    hidden_notes,
    missing_note,
    opening_lines,
)
from cart_cli.render.wording import ALL_ROWS, RuleWriter, is_cut_short

HANGING = " " * 6


def rule_lines(model: Fitted, depth: int | None = None, node: int = 0) -> Iterator[Line]:
    """A pipe gets each rule on one line. A terminal gets each condition on one."""
    view = View(Branches(model.tree), depth, node)
    rules = _Listing(model, view)
    yield from opening_lines(model, view)
    notes = [*hidden_notes(view), rules.ranking_note()]
    if screen_width() == UNLIMITED:
        fields, fields_note = rules.fields()
        yield from rules.as_table(fields)
        notes.append(fields_note)
    else:
        yield from rules.as_paragraphs()
    figures = rules.figures
    notes += [figures.decision_note(), figures.weights_note()]
    notes += [figures.monotone_note(), figures.shrinkage_note()]
    notes += [CUT_NOTE * rules.is_cut_short(), missing_note(model, view, "rule")]
    yield from closing_lines(notes)


class _Listing:
    def __init__(self, model: Fitted, view: View) -> None:
        self.figures, self._model, self._view = Figures(model), model, view
        self._ranks = {rank.id: rank for rank in rule_order(model, view.ends)}
        self._has_lift = has_lift(model, self._ranks.values())
        writer = RuleWriter(model.columns)
        paths = view.branches.paths(view)
        self._clauses = {end: list(map(writer.clause, path)) for end, path in paths}

    def is_cut_short(self) -> bool:
        tests = {test for clauses in self._clauses.values() for test, _ in clauses}
        return any(map(is_cut_short, tests))

    def ranking_note(self) -> str:
        figures, model = self.figures, self._model
        if not is_ranked(model):
            return "--positive LABEL ranks the rules by the rate of one class."
        overall = figures.rate(figures.overall)
        lift = f" Lift is its multiple of {overall}, that of all the training rows."
        return figures.ranking_note() + lift * self._has_lift

    def fields(self) -> tuple[list[Field], str]:
        """The columns before each rule, and the note that explains the last of them."""
        figures, view, ranks = self.figures, self._view, self._ranks
        fields, answer = size_fields(figures), prediction_fields(figures, lambda _: None)
        if is_ranked(self._model):
            fields.append(Field(dim("share"), ">", lambda node: percent(ranks[node].share)))
        if figures.event is None:
            extra = training_extras(figures, view)[-1]
            fields, last, note = fields + answer, extra.fields, extra.note
        else:
            rate = Field(dim(figures.rate_name), ">", lambda n: figures.rate(ranks[n].predicted))
            fields, last, note = [*fields, answer[0], rate], [], ""
        if self._has_lift:
            fields.append(Field(dim("lift"), ">", lambda node: lift_text(ranks[node].lift)))
        if view.cut:
            last = [*last, Field(dim("leaves"), ">", lambda n: dim(f"{view.cut.get(n, 1):,}"))]
        return fields + last, note

    def as_table(self, fields: list[Field]) -> Iterator[Line]:
        rows = [[*(field.heading for field in fields), "rule"]]
        for end in self._ranks:
            rule = " and ".join(test + also for test, also in self._clauses[end])
            rows.append(
                [*[field.cell(end) for field in fields], f"if {rule}" if rule else ALL_ROWS]
            )
        return table(rows, "".join(field.align for field in fields) + "<")

    def as_paragraphs(self) -> Iterator[Line]:
        screen = screen_width()
        for place, rank in enumerate(self._ranks.values()):
            if place:
                yield ""
            if not self._clauses[rank.id]:
                yield ALL_ROWS
            for position, (test, also) in enumerate(self._clauses[rank.id]):
                lead = "and " if position else " if "
                yield from wrapped([(test, ""), (also, "dim")], screen, lead, HANGING)
            yield from wrapped(self._outcome(rank), screen, "  → ", HANGING)

    def _outcome(self, rank: Rank) -> Line:
        figures, end = self.figures, rank.id
        outcome = [(figures.prediction(end), figures.style(end))]
        if figures.event is not None:
            outcome.append((f"   {figures.rate_name} {figures.rate(rank.predicted)}", ""))
        elif figures.classifies:
            outcome.append((" " + figures.confidence(end), ""))
        if self._has_lift:
            outcome.append((f", lift {lift_text(rank.lift)}", ""))
        size = counted(rank.rows, "training row")
        size += f" ({percent(rank.share)})" * is_ranked(self._model)
        size += f" in {self._view.cut[end]:,} leaves" if end in self._view.cut else ""
        mix = f": {figures.training_rows(end)}" if rank.rows else ""
        return [*outcome, (f"   node {end}, {size}{mix}", "dim")]

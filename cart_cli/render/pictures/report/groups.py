"""The leaves as rules, ranked: the few at either end, and the table of them all."""

from collections.abc import Iterator

from cart_cli.model.leaves import ByLeaf
from cart_cli.model.ranking import Rank, has_lift, is_ranked, ranked
from cart_cli.render.figures import counted, lift_text, percent
from cart_cli.render.pictures.cards import Cards
from cart_cli.render.pictures.lettering import markup
from cart_cli.render.pictures.report.elements import (
    bold,
    note,
    number_cell,
    prediction,
    table,
)
from cart_cli.render.text.tree_view import missing_note
from cart_cli.render.wording import ALL_ROWS, RuleWriter

MOST_AT_AN_END = 3


class RankedRules:
    def __init__(self, cards: Cards, by_leaf: ByLeaf | None) -> None:
        self._cards, self._figures, model = cards, cards.figures, cards.model
        self._ranks = ranked(model, cards.view.ends)
        self._results = {leaf.id: leaf for leaf in by_leaf.leaves} if by_leaf else {}
        writer = RuleWriter(model.columns)
        self._rules = {
            node: " <em>and</em> ".join(
                f"<span>{markup(test)}{also and f'<small>{also}</small>'}</span>"
                for test, also in map(writer.clause, path)
            )
            for node, path in cards.view.branches.paths(cards.view)
        }

    def extreme_lines(self) -> Iterator[str]:
        model, figures = self._cards.model, self._figures
        ranks = [rank for rank in self._ranks if rank.rows]
        if len(ranks) < 2:
            return
        headings, n_high, remark = ("Surest answers", "Least sure answers"), len(ranks) // 2, ""
        if is_ranked(model):
            headings = f"Highest {figures.rate_name}", f"Lowest {figures.rate_name}"
            overall = figures.overall
            n_high = min(max(sum(rank.predicted > overall for rank in ranks), 1), len(ranks) - 1)
            remark = f"Over all training rows, the {figures.rate_name} is {figures.rate(overall)}."
        yield note(remark, "Percentages here are free of the class weights." * model.class_weighted)
        yield '<div class="pair">'
        for heading, some in zip(headings, (ranks[:n_high], ranks[n_high:][::-1]), strict=True):
            yield f"<div><h3>{markup(heading)}</h3>"
            yield from map(self._group, some[:MOST_AT_AN_END])
            yield "</div>"
        yield "</div>"

    def _group(self, rank: Rank) -> str:
        figures, node, event = self._figures, rank.id, self._cards.model.event
        subject = ""
        if figures.classifies:
            subject = figures.prediction(node) if event is None else figures.classes[event]
        facts = [f"{counted(rank.rows, 'row')}, {percent(rank.share)} of all"]
        if rank.lift is not None and is_ranked(self._cards.model):
            facts.insert(0, f"{lift_text(rank.lift)} the average")
        if event is not None:
            facts.append(f"predicts {figures.prediction(node)}")
        return (
            f'<article style="--shade:{self._cards.shade(node)}">'
            f"<p><strong>{markup(figures.rate(rank.predicted))}</strong> {bold(subject)}"
            f'<a href="#node-{node}">#{node}</a></p>'
            f'<p class="rule">{self._rules[node]}</p>{note(" · ".join(facts))}'
            f"{self._result(node)}</article>"
        )

    def _result(self, node: int) -> str:
        leaf = self._results.get(node)
        if leaf and not leaf.rows:
            return note("In the data given: no rows")
        if leaf is None or leaf.actual is None:
            return ""
        text = (
            f"In the data given: {self._figures.rate(leaf.actual)} in {counted(leaf.rows, 'row')}"
        )
        warning = ' <b class="warning">does not hold</b>' * (leaf.holds is False)
        return f'<p class="faint">{markup(text)}{warning}</p>'

    def rule_lines(self) -> Iterator[str]:
        figures = self._figures
        with_lift = has_lift(self._cards.model, self._ranks)
        rate = figures.rate_name if is_ranked(self._cards.model) else "Chance"
        headings = ["If", *["Predicts"] * figures.classifies, f"#{rate}"]
        headings += [*["#Lift"] * with_lift, "#Rows", "#Node"]
        rows = [self._row(rank, with_lift) for rank in self._ranks]
        yield from table(headings, rows, entries="rules")
        lift = "Lift is a rule's figure as a multiple of the average." * with_lift
        blanks = missing_note(self._cards.model, self._cards.view, "rule")
        yield note("Rows are those of training.", lift, figures.decision_note(), blanks)

    def _row(self, rank: Rank, with_lift: bool) -> str:
        cards, node = self._cards, rank.id
        rule = self._rules[node] or ALL_ROWS
        if node in cards.view.cut:
            rule += f" <small>… {cards.view.cut[node]:,} leaves</small>"
        cells = [f'<td class="rule">{rule}</td>']
        if cards.figures.classifies:
            cells.append(f"<td>{prediction(cards, node, False)}</td>")
        cells.append(number_cell(bold(cards.figures.rate(rank.predicted)), rank.predicted))
        if with_lift:
            cells.append(number_cell(lift_text(rank.lift), rank.lift))
        cells.append(number_cell(f"{rank.rows:,}", rank.rows))
        cells.append(number_cell(f'<a href="#node-{node}">{node}</a>', node))
        return f'<tr id="rule-{node}">{"".join(cells)}</tr>'

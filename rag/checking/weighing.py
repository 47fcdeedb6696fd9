"""Weighs one claim against the source sentences nearest to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from inference.encoders import Judgement
from rag.checking import sums, tables
from rag.checking.wording import names_missing, premise, shared_words, spelled_out
from rag.excerpts import Excerpt
from search.encoders import entailment
from search.terms import content_terms
from text.numbers import Number, find_numbers, numbers

Verdict = Literal["supported", "contradicted", "unsupported", "unchecked"]
Outcome = tuple[Verdict, list[Excerpt]]

# Probabilities from the entailment model.
LIKELY = 0.6
CERTAIN = 0.85
DOUBTFUL = 0.3
UNLIKELY = 0.05

REWORDED = 0.8  # the share of a claim's words that must be the source's, where the model leans neither way
MOST_EXCERPTS = 3
MOST_CANDIDATES = 12
MOST_SWAPS = 3


@dataclass(frozen=True)
class Claim:
    text: str
    question: str
    before: str


class Weighing:
    """The model is asked about as few premises as will settle the matter. Raises ModelError."""

    def __init__(self, claim: Claim, ranked: list[Excerpt], sources: Sequence[Excerpt], background: bool) -> None:
        self._claim = claim
        self._ranked = ranked[:MOST_CANDIDATES]
        self._sources = sources
        self._background = background
        self._judged: dict[tuple[str, str], Judgement] = {}
        # Three premises, each wider than the last.
        self._best = ranked[:1]
        self._joined = self._needed(self._ranked)
        self._widest = list(dict.fromkeys([*self._joined, *ranked[:2], *self._sentence_before(ranked[0])]))

    def decide(self) -> Outcome:
        if sums.has_wrong_equation(self._claim.text):
            return "unsupported", []
        misread_rows = self._misread_rows()
        if not misread_rows and (group := self._entailing_group()):
            return "supported", self._needed(group)
        if holders := self._sources_of_sum():
            return "supported", holders
        if misread_rows:
            return "contradicted", misread_rows
        if group := self._contradicting_group():
            return "contradicted", group
        if self._is_rewording():
            return "supported", self._needed(self._widest)
        return "unsupported", []

    def _entailing_group(self) -> list[Excerpt]:
        bar = LIKELY
        for group in (self._best, self._joined, self._widest):
            if self._has_strange_figure(group) or self._has_strange_name(group):
                continue
            judgement = self._judge(group)
            if judgement.entailment >= bar:
                return group
            if judgement.contradiction >= LIKELY:
                bar = CERTAIN
        return []

    def _contradicting_group(self) -> list[Excerpt]:
        doubt = self._judge(self._widest).contradiction
        if doubt < DOUBTFUL:
            return []
        new = self._new_figures(self._widest)
        if new and any(self._misquotes(figure) for figure in new[:2]):
            return self._joined
        # The model takes any new figure for a contradiction, although it may be a sum that code could not redo.
        text = self._without(new)
        if self._judge(self._widest, text).contradiction >= LIKELY:
            for group in (self._best, self._joined):
                if self._judge(group, text).contradiction >= CERTAIN:
                    return group
        return []

    def _is_rewording(self) -> bool:
        """The model is shy of long sentences that join several others, even in the source's own words."""
        return (
            shared_words(self._claim.text, premise(self._widest)) >= REWORDED
            and not self._new_figures(self._widest)
            and not self._has_strange_name(self._widest)
            and self._judge(self._widest).contradiction < UNLIKELY
        )

    def _sources_of_sum(self) -> list[Excerpt]:
        """The sentences that hold the operands, if each figure that the claim brings in is a sum on them."""
        results = [figure for figure in self._new_figures(self._widest) if figure.value not in self._asked()]
        if len(results) > 1:
            results = [figure for figure in results if figure.value not in sums.CONVERSIONS]
        operands = self._operands(results)
        if not operands or self._has_strange_name(self._widest):
            return []
        # Small numbers can be made by chance. A claim that shows no working may simply have a figure wrong.
        shows_working = bool(operands & numbers(self._claim.text))
        if not shows_working and any(self._misquotes(figure) for figure in results[:2]):
            return []
        holders = [source for source in self._widest if operands & numbers(source.text)][:MOST_EXCERPTS]
        return holders if self._judge(holders, self._without(results)).contradiction < LIKELY else []

    def _operands(self, results: list[Number]) -> set[Decimal]:
        """The source's figures that the results are made from. None unless every result can be made."""
        found = self._figures_of(self._widest)
        stated = numbers(f"{self._claim.before} {self._claim.text}")
        given = self._asked() | (stated & {*found, *sums.CONVERSIONS})
        # A figure of the second nearest sentence counts only if it is stated, since each one adds chance results.
        found = [value for value in found if value in stated or value in self._figures_of(self._joined)]
        for earlier in find_numbers(self._claim.before)[-sums.MOST_OPERANDS :]:
            if sums.operands_of(earlier.value, found, given):
                given.add(earlier.value)
        operands: set[Decimal] = set()
        for result in results:
            used = sums.operands_of(result.value, found, given)
            if not used:
                return set()
            operands.update(used)
            given.add(result.value)
        return operands

    def _misquotes(self, figure: Number) -> bool:
        """Whether the claim would follow from the source, had it one of the source's figures in place of this one."""
        unused = [value for value in self._figures_of(self._joined) if value not in numbers(self._claim.text)]
        unused.sort(key=lambda value: abs((value + 1).ln() - (figure.value + 1).ln()))
        opening, rest = self._claim.text[: figure.start], self._claim.text[figure.end :]
        swapped = (f"{opening}{value}{rest}" for value in unused[:MOST_SWAPS])
        return any(self._judge(self._joined, text).entailment >= CERTAIN for text in swapped)

    def _misread_rows(self) -> list[Excerpt]:
        rows = tables.named_rows(self._claim.text, self._ranked)
        in_prose = self._figures_of([source for source in self._widest if not source.table_header])
        figures = {figure.value for figure in self._stated()} - set(in_prose) - self._asked()
        return rows[:MOST_EXCERPTS] if tables.from_another_row(figures, rows, self._sources) else []

    def _has_strange_figure(self, group: list[Excerpt]) -> bool:
        return any(figure.value not in self._asked() for figure in self._new_figures(group))

    def _has_strange_name(self, group: list[Excerpt]) -> bool:
        around = " ".join(f"{one.passage or one.text} {one.title} {one.heading} {one.table_header}" for one in group)
        return names_missing(self._claim.text, around, self._claim.question)

    def _new_figures(self, group: list[Excerpt]) -> list[Number]:
        known = numbers(f"{premise(group)}\n{group[0].title}")
        return [figure for figure in self._stated() if figure.value not in known]

    def _stated(self) -> list[Number]:
        """ "One" and "two" are left to the model, since they are often no figure: "one of them", "the two sides"."""
        return [figure for figure in find_numbers(self._claim.text) if not figure.spelled or figure.value > 2]

    def _asked(self) -> set[Decimal]:
        return numbers(self._claim.question)

    def _figures_of(self, group: list[Excerpt]) -> list[Decimal]:
        return list(dict.fromkeys(figure.value for source in group for figure in find_numbers(source.text)))

    def _without(self, figures: list[Number]) -> str:
        """The claim, with these figures left open."""
        text = self._claim.text
        for start, end in sorted({(figure.start, figure.end) for figure in figures}, reverse=True):
            text = f"{text[:start]}some{text[end:]}"
        return text

    def _needed(self, group: list[Excerpt]) -> list[Excerpt]:
        """The first, and those others that hold words of the claim which it lacks."""
        held = {source: set(content_terms(spelled_out(source))) for source in group}
        needed = group[:1]
        lacking = set(content_terms(self._claim.text)) - held[group[0]]
        while len(needed) < MOST_EXCERPTS:
            best = max(group, key=lambda source: len(lacking & held[source]))
            if not lacking & held[best]:
                break
            needed.append(best)
            lacking -= held[best]
        return needed

    def _sentence_before(self, excerpt: Excerpt) -> list[Excerpt]:
        """It often names what the excerpt calls "it". A row stands alone."""
        place = (excerpt.place[0], excerpt.place[1] - 1)
        earlier = [one for one in self._sources if one.passage_id == excerpt.passage_id and one.place == place]
        return [] if excerpt.table_header else earlier

    def _judge(self, group: list[Excerpt], text: str = "") -> Judgement:
        pair = (premise(group), text or self._claim.text)
        if pair not in self._judged:
            self._judged[pair] = entailment().judge([pair], background=self._background)[0]
        return self._judged[pair]

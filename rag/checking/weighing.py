"""Weighs one claim against the source sentences nearest to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from inference.encoders import Judgement
from rag.checking import scales, sums, tables
from rag.checking.wording import adds_a_phrase, names_missing, needed_for, premise, shared_words, words_held
from rag.excerpts import Excerpt
from search.encoders import entailment
from text.numbers import Number, find_numbers, numbers

Verdict = Literal["supported", "contradicted", "unsupported", "unchecked"]
Group = list[Excerpt]  # the sentences of one premise

# Probabilities from the entailment model.
CERTAIN = 0.95
VERY_LIKELY = 0.85
LIKELY = 0.6
POSSIBLE = 0.3
UNLIKELY = 0.1
NEGLIGIBLE = 0.02

# The share of a claim's words that a source holds.
SAME_WORDS = 0.8
MOST_WORDS = 0.6
SAME_SUBJECT = 0.4

MOST_CANDIDATES = 12
MOST_SWAPS = 2


@dataclass(frozen=True)
class Claim:
    text: str
    question: str
    before: str


class Weighing:
    """The model is asked about as few premises as will settle the matter. Raises ModelError."""

    def __init__(self, claim: Claim, ranked: list[Excerpt], sources: Sequence[Excerpt], background: bool) -> None:
        self._claim = claim
        self._related = ranked
        self._ranked = ranked[:MOST_CANDIDATES]
        self._sources = sources
        self._background = background
        self._judged: dict[tuple[str, str], Judgement] = {}
        self._asked = numbers(claim.question)
        # "One" and "two" are left to the model, since they are often no figure: "one of them", "the two sides".
        self._stated = [figure for figure in find_numbers(claim.text) if not figure.spelled or figure.value > 2]
        self._best = ranked[:1]
        self._named_rows = tables.named_rows(claim.text, self._ranked)
        others = [source for source in self._ranked if not source.table_header or source in self._named_rows]
        self._joined = needed_for(claim.text, self._best + others)
        self._around = self._best + self._neighbours(ranked[0], (-1, 1, 2))
        self._widest = list(dict.fromkeys([*self._joined, *ranked[:2], *self._neighbours(ranked[0], (-1, 1))]))

    def decide(self) -> tuple[Verdict, Group]:
        if sums.has_wrong_equation(self._claim.text):
            return "unsupported", []
        if on_scale := self._place_on_scale():
            return on_scale
        if rows := self._misread_rows():
            is_sum = self._may_be_sum() and self._sources_of_sum()
            return "supported" if is_sum else "contradicted", rows
        if group := self._entailing_group():
            return "supported", needed_for(self._claim.text, group)
        if holders := self._sources_of_sum():
            return "supported", holders
        if group := self._contradicting_group():
            quoted = needed_for(self._claim.text, group)
            return "contradicted", sorted(quoted, key=lambda source: -self._judge([source]).contradiction)
        if self._is_rewording():
            return "supported", needed_for(self._claim.text, self._widest)
        return "unsupported", []

    def _place_on_scale(self) -> tuple[Verdict, Group] | None:
        """Code finds the side of the boundary on which the claim's figure lies. The model says which side it describes."""
        if not self._stated or self._stated[0].value in _figures_of(self._best):
            return None
        for source in self._related:
            new = self._new_figures([source])
            if len(new) == 1 and (sides := scales.sides(new[0].value, source.text)):
                group = [source, *self._neighbours(source, (-1,))]
                own, other = (self._judge(group, self._swapped(new[0], side)) for side in sides)
                lead = (own.entailment - own.contradiction) - (other.entailment - other.contradiction)
                if lead >= LIKELY and own.contradiction < POSSIBLE:
                    return "supported", [source]
                if -lead >= LIKELY and own.contradiction >= CERTAIN:
                    return "contradicted", [source]
        return None

    def _entailing_group(self) -> Group:
        groups = [self._best, self._joined, self._around, self._widest]
        if self._alters_the_best(POSSIBLE):
            # Given two sentences, the model accepts the subject of one with the rest of the other.
            held = words_held(self._claim.text, premise(self._best))
            groups = [[one] for one in self._ranked[1:3] if words_held(self._claim.text, premise([one])) >= held]
        doubt = 0.0
        for group in groups:
            judgement = self._judge(group)
            doubt = max(doubt, judgement.contradiction)
            if judgement.entailment >= _least_entailment(doubt) and self._details_agree(group):
                return group
        return []

    def _alters_the_best(self, least_doubt: float) -> bool:
        """Whether the claim is in the nearest sentence's words, and yet is at odds with it."""
        judgement = self._judge(self._best)
        is_alike = shared_words(self._claim.text, premise(self._best)) >= MOST_WORDS
        return is_alike and judgement.contradiction >= max(least_doubt, judgement.entailment)

    def _details_agree(self, group: Group) -> bool:
        """A name or a figure that the source lacks may still follow from it, as a continent does from a country."""
        figures = [figure for figure in self._new_figures(group) if figure.value not in self._asked]
        if not figures and not self._has_strange_name(group):
            return True
        return self._judge(group).entailment >= CERTAIN and all(self._is_bound(one, group) for one in figures)

    def _is_bound(self, figure: Number, group: Group) -> bool:
        """Whether the model compares it with the source's, as in "before 1970", and does not merely overlook it.

        The claim must stop following once the figure is moved to the other side of the source's, or onto it.
        """
        for value in self._nearest_figures(figure, group)[:1]:
            beyond = value * 2 - figure.value if figure.value < value * 2 else value / 2
            return any(self._judge(group, self._swapped(figure, one)).entailment < POSSIBLE for one in (beyond, value))
        return False

    def _contradicting_group(self) -> Group:
        new = self._new_figures(self._widest)
        if any(self._misquotes(figure) for figure in new[:2]):
            return self._joined
        # The model takes any new figure for a contradiction, although it may be a sum that code could not redo.
        text = self._without(new) if self._may_be_sum() else self._claim.text
        if self._alters_the_best(VERY_LIKELY) and text == self._claim.text:
            return self._best
        if all(self._judge(group, text).contradiction < UNLIKELY for group in (self._around, self._widest)):
            return []
        if self._judge(self._widest, text).entailment >= LIKELY:
            return []
        for group in (self._best, self._joined, self._around):
            if self._judge(group, text).contradiction >= VERY_LIKELY:
                return group
        # Weaker doubt counts where the two speak of the same things, and the sentences around do not dispel it.
        doubt = min(self._judge(group, text).contradiction for group in (self._best, self._around))
        is_on_subject = shared_words(self._claim.text, premise(self._best)) >= SAME_SUBJECT
        return self._best if doubt >= LIKELY and is_on_subject else []

    def _is_rewording(self) -> bool:
        """The model is shy of long sentences that join several others, even in the source's own words."""
        source = premise(self._widest)
        return (
            shared_words(self._claim.text, source) >= SAME_WORDS
            and not adds_a_phrase(self._claim.text, source)
            and not self._new_figures(self._widest)
            and not self._has_strange_name(self._widest)
            and all(self._judge(group).contradiction < UNLIKELY for group in (self._best, self._widest))
        )

    def _may_be_sum(self) -> bool:
        return len(self._asked | {figure.value for figure in self._stated}) > 1

    def _sources_of_sum(self) -> Group:
        """The sentences that hold the operands, if each figure that the claim brings in is a sum on them."""
        results = [figure for figure in self._new_figures(self._joined) if figure.value not in self._asked]
        if len(results) > 1:
            results = [figure for figure in results if figure.value not in sums.CONVERSIONS]
        operands = self._operands(results)
        if not operands or self._has_strange_name(self._widest):
            return []
        holders = needed_for(self._claim.text, [source for source in self._widest if operands & numbers(source.text)])
        without_results = self._judge(holders, self._without(results))
        if without_results.contradiction >= LIKELY:
            return []
        if operands & numbers(self._claim.text):
            return holders
        # Small numbers can be made by chance. A claim that shows no working may simply have a figure wrong.
        is_about_them = bool(self._asked) or without_results.entailment >= POSSIBLE
        return holders if is_about_them and not any(map(self._misquotes, results[:2])) else []

    def _operands(self, results: list[Number]) -> set[Decimal]:
        """The source's figures that the results are made from. None unless every result can be made."""
        stated = numbers(f"{self._claim.before} {self._claim.text}")
        # A figure of any other sentence counts only if it is stated, since each one adds chance results.
        at_hand = stated | set(_figures_of(self._best + self._named_rows))
        found = [value for value in _figures_of(self._widest) if value in at_hand]
        given = self._asked | (stated & {*found, *sums.CONVERSIONS})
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
        """Whether the source denies the claim, and would entail it with one of its own figures in place of this one."""
        if self._judge(self._joined).contradiction < POSSIBLE:
            return False
        swapped = (self._swapped(figure, value) for value in self._nearest_figures(figure, self._joined)[:MOST_SWAPS])
        return any(self._judge(self._joined, text).entailment >= LIKELY for text in swapped)

    def _misread_rows(self) -> Group:
        if not self._best[0].table_header:
            return []
        rows = self._named_rows
        in_prose = _figures_of([source for source in self._widest if not source.table_header])
        figures = {figure.value for figure in self._stated} - set(in_prose) - self._asked
        return needed_for(self._claim.text, rows) if tables.from_another_row(figures, rows, self._sources) else []

    def _has_strange_name(self, group: Group) -> bool:
        around = " ".join(f"{one.passage or one.text} {one.title} {one.heading} {one.table_header}" for one in group)
        return names_missing(self._claim.text, around, self._claim.question)

    def _new_figures(self, group: Group) -> list[Number]:
        known = numbers(f"{premise(group)}\n{group[0].title}")
        return [figure for figure in self._stated if not any(map(figure.covers, known))]

    def _nearest_figures(self, figure: Number, group: Group) -> list[Decimal]:
        """The source's figures that the claim does not use, those of a like size first."""
        unused = [value for value in _figures_of(group) if value not in numbers(self._claim.text)]
        return sorted(unused, key=lambda value: abs((value + 1).ln() - (figure.value + 1).ln()))

    def _swapped(self, figure: Number, value: Decimal | str) -> str:
        return f"{self._claim.text[: figure.start]}{value}{self._claim.text[figure.end :]}"

    def _without(self, figures: list[Number]) -> str:
        """The claim, with these figures left open."""
        text = self._claim.text
        for start, end in sorted({(figure.start, figure.end) for figure in figures}, reverse=True):
            text = f"{text[:start]}some{text[end:]}"
        return text

    def _neighbours(self, excerpt: Excerpt, steps: tuple[int, ...]) -> Group:
        """They often name what the excerpt calls "it", or finish its thought. A row stands alone."""
        if excerpt.table_header:
            return []
        same_passage = (one for one in self._sources if one.passage_id == excerpt.passage_id and not one.table_header)
        return [one for one in same_passage if one.place[1] - excerpt.place[1] in steps]

    def _judge(self, group: Group, text: str = "") -> Judgement:
        pair = (premise(group), text or self._claim.text)
        if pair not in self._judged:
            self._judged[pair] = entailment().judge([pair], background=self._background)[0]
        return self._judged[pair]


def _least_entailment(doubt: float) -> float:
    """The more that any premise seemed to contradict the claim, the surer the model must be of another."""
    if doubt >= POSSIBLE:
        return CERTAIN
    return LIKELY if doubt >= NEGLIGIBLE else POSSIBLE


def _figures_of(group: Group) -> list[Decimal]:
    return list(dict.fromkeys(figure.value for source in group for figure in find_numbers(source.text)))

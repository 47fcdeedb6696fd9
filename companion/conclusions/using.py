"""Finding what was concluded before, and combining it with what a fresh search finds."""

from dataclasses import dataclass, replace

from django.db.models import Exists, OuterRef, Q, QuerySet

from companion.accounts.models import User
from companion.conclusions.models import Conclusion, KeyFact
from memory.models import Utterance
from memory.recall.querying import Query
from rag.access import Scope, readable_documents
from rag.answering import Evidence
from rag.answering.words import figures, meaningful_terms
from rag.excerpts import excerpts_of

SIMILAR = 0.75  # both are the cosine of two questions, or 1 where their words are the same
SAME = 0.92
MOST_CANDIDATES = 4


@dataclass(frozen=True)
class Prior:
    evidence: Evidence
    conclusion: Conclusion | None = None
    note: str = ""  # for the prompt


def visible_to(user: User) -> QuerySet[Conclusion]:
    """The user's own, with `closed` true where they may no longer read a source, and those shared with them."""
    closed = KeyFact.objects.filter(conclusion=OuterRef("pk")).exclude(document__in=readable_documents(user))
    shares = Conclusion.shared_with.through.objects.filter(group__user=user).values("conclusion")
    withheld = Utterance.objects.filter(user=OuterRef("user"), message_id=OuterRef("answer")).withheld()
    ready = Conclusion.objects.filter(~Exists(withheld), status=Conclusion.Status.READY).annotate(closed=Exists(closed))
    return ready.filter(Q(user=user) | Q(pk__in=shares, stale="", closed=False)).defer("vector")


def earlier_conclusions(user: User, query: Query) -> list[Conclusion]:
    """Those about a like question, nearest first, each with its `closeness`."""
    question = query.text
    wanted = meaningful_terms(question)
    alike = Q(terms__overlap=list(wanted))
    if not Conclusion.objects.filter(alike, Q(user=user) | Q(shared_with__user=user)).exists():
        return []  # as for most messages, which so are spared the long query on who may see what
    usable = visible_to(user).filter(Q(stale="", closed=False, answer__shown=True) | Q(stale=Conclusion.Stale.WRONG))
    nearest = usable.filter(alike).annotate(closeness=query.closeness()).order_by(query.closest_first())
    found = list(nearest[:MOST_CANDIDATES])
    for one in found:
        one.closeness = 1 if meaningful_terms(one.question) == wanted else one.closeness or 0
    return [one for one in found if one.closeness >= SIMILAR and figures(one.question) == figures(question)]


def build_on(candidates: list[Conclusion], fresh: Evidence, scope: Scope, *, thorough: bool) -> Prior:
    """A conclusion counts where the fresh search leads to one of its own passages, or the question is the same.

    The model then reads those passages first. With `thorough`, it is also told the conclusion.
    """
    for one in sorted(candidates, key=lambda one: not one.stale):
        same = one.closeness >= SAME  # type: ignore[attr-defined]
        facts = one.facts.select_related("passage__document")
        passages = list(dict.fromkeys(fact.passage for fact in facts if fact.passage))
        agrees = fresh.found and fresh.passages[0][0].passage_id in [passage.pk for passage in passages]
        if one.stale and (same or agrees):
            return _corrected(one, fresh)
        in_scope = not one.facts.exclude(document__in=scope.documents()).exists()
        if passages and in_scope and not fresh.broad and (agrees or (same and not fresh.found)):
            known = [*fresh.passages[:1], *map(excerpts_of, passages), *fresh.passages[1:]]
            each_once = {sentences[0].passage_id: sentences for sentences in known if sentences}
            note = f"Concluded earlier: {one.text}" if thorough else ""
            return Prior(replace(fresh, passages=list(each_once.values())), one, note)
    return Prior(fresh)


def _corrected(wrong: Conclusion, fresh: Evidence) -> Prior:
    correction = wrong.correction
    hinted = meaningful_terms(correction) - meaningful_terms(wrong.question)
    passages = sorted(fresh.passages, key=lambda sentences: -len(hinted & meaningful_terms(sentences[0].passage)))
    note = "The user marked an earlier answer to this wrong. "
    if correction:
        note += f"Their correction: {correction}"
    return Prior(replace(fresh, passages=passages, short_answer=None), wrong, note)

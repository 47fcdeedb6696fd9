"""Fits a proposal in among what is known: a repeat strengthens, a change supersedes, and the rest stands side by side."""

import re
from datetime import UTC, datetime, time
from typing import Any

from django.db.models import Q

from memory import store
from memory.learning.gist import Gist, gist_of
from memory.learning.proposals import Proposal
from memory.learning.words import BEINGS
from memory.models import Memory, Utterance
from memory.sensitive import topic_of_fact
from search.terms import terms

MOST_COMPARED = 300
WORK = (":employer", ":occupation")
_GIVEN_UP = re.compile(r"\b(?:from (?P<old>.+?) to|(?:instead of|rather than|, not) (?P<other>.+))")


def reconcile(user: Any, proposal: Proposal, source: Utterance, **fields: Any) -> Memory | None:
    """The memory that now holds the proposal, if it needs one. Call it under the lock."""
    new = gist_of(proposal.text, instruction=proposal.kind == Memory.Kind.INSTRUCTION)
    known = {
        memory: gist_of(memory.text, instruction=memory.kind == "instruction") for memory in _alike(user, proposal, new)
    }
    expires_at = datetime.combine(proposal.lasts_until, time.max, UTC) if proposal.lasts_until else None
    outdated = [memory for memory, old in known.items() if _replaces(proposal, new, memory, old, source)]
    for memory, old in known.items():
        if memory not in outdated and (memory.text == proposal.text or _repeats(new, old)):
            store.strengthen(user, memory, source, proposal.quote, expires_at=expires_at)
            return memory

    later = [memory for memory in outdated if (memory.edited_at or memory.last_said_at) > source.said_at]
    if outdated and not later and proposal.text.startswith("Used to"):  # the history says so already
        for memory in outdated:
            store.supersede(user, memory, None, at=source.said_at)
        return None
    topic = topic_of_fact(proposal.text)
    if later:
        fields |= {"status": Memory.Status.SUPERSEDED, "superseded_by": later[0], "local_only": bool(topic)}
    elif topic:
        fields["status"] = Memory.Status.PENDING
    added = store.add(
        user,
        proposal.text,
        source,
        proposal.quote,
        kind=proposal.kind,
        slot=new.slot,
        importance=proposal.importance,
        emotional_weight=proposal.emotional_weight,
        happens_on=proposal.happens_on,
        expires_at=expires_at,
        sensitive_topic=topic,
        **fields,
    )
    for memory in outdated if added and not later else ():
        store.supersede(user, memory, added)
    return added


def _alike(user: Any, proposal: Proposal, new: Gist) -> list[Memory]:
    related = Q(terms__overlap=[*new.words, *terms(new.whose)]) | Q(text=proposal.text)
    if new.slot or new.ended:
        related |= Q(slot__in=[new.slot or WORK[0], *WORK])
    current = Memory.objects.filter(related, user=user).exclude(status=Memory.Status.SUPERSEDED)
    return list(current.light().order_by("-last_said_at")[:MOST_COMPARED])


def _repeats(new: Gist, old: Gist) -> bool:
    if (new.whose, new.denied or new.ended) != (old.whose, old.denied or old.ended):
        return False
    if new.slot and new.slot == old.slot:
        return bool(new.value) and new.value <= old.value and (new.words <= old.words or len(new.words - old.words) < 2)
    return (
        new.relation == old.relation
        and bool(new.words)
        and new.words <= old.words
        and 2 * len(new.words) >= len(old.words)
    )


def _replaces(proposal: Proposal, new: Gist, memory: Memory, old: Gist, source: Utterance) -> bool:
    if memory.text == proposal.text or (memory.message_id == source.message_id and not proposal.corrects):
        return False
    if new.whose != old.whose:
        gone = new.ended and re.search(r"\b(?:died|passed away)\b", proposal.text)
        return bool(gone) and old.relation == "have" and set(terms(new.whose)) <= old.words
    if (new.denied or new.ended) != (old.denied or old.ended):
        return _contradicts(proposal, new, memory, old)
    if new.denied or new.ended:  # only the end of a dislike undoes another denial
        relents = new.ended and re.search(
            r"\b(?:used to|no longer) (?:\w+ly )?(?:not|dislike|hate|avoid)", proposal.text, re.I
        )
        return bool(relents) and old.denied and bool(new.particulars & old.particulars)
    if new.slot and new.slot == old.slot:
        several = new.whose and new.slot.endswith(":name") and not proposal.corrects  # two sisters
        return not (new.value <= old.value or several or (proposal.adds and not proposal.corrects))
    if given_up := _GIVEN_UP.search(proposal.text):
        if (dropped := gist_of(f"Likes {given_up['old'] or given_up['other']}").particulars) and dropped <= old.words:
            return memory.kind != Memory.Kind.EVENT
    if new.relation != old.relation or not old.words:
        return False
    if new.relation == "have" and old.words < new.words and memory.kind != Memory.Kind.EVENT:
        return bool(re.search(rf"\b{BEINGS} (?:called|named)\b", proposal.text))  # the same pet, now with its name
    nearly_same = len(new.words & old.words) >= max(len(old.words) - 1, 1) and not new.words <= old.words
    return proposal.corrects and not proposal.adds and nearly_same and len(new.words) == len(old.words)


def _contradicts(proposal: Proposal, new: Gist, memory: Memory, old: Gist) -> bool:
    """One of the two denies, or says that something is over."""
    if new.ended and old.slot in WORK and re.search(r"\b(?:their job|fired|laid off|retired)\b", proposal.text):
        return not (named := re.search(r" at (.+)", proposal.text)) or bool(set(terms(named[1])) & old.value)
    if new.slot and old.slot:
        return new.slot == old.slot and bool(new.value & old.value)
    if old.slot and not re.match(r"(?:has )?(?:left|quit|sold|moved|dropped|broke|split)", proposal.text, re.I):
        return new.ended and bool(old.value) and old.value <= new.words and old.slot not in (":home", ":name")
    if re.match(r"(?:was|grew|went|visited|studied|graduated)\b", memory.text, re.I) and not old.slot:
        return False  # the past stays true
    denial, claim = (new, old) if new.denied or new.ended else (old, new)
    shared = denial.particulars & claim.particulars
    if denial.ended:
        return bool(shared) and (2 * len(shared) >= len(denial.particulars) or shared == claim.particulars)
    comparable = denial.relation == claim.relation or (denial.relation != "like" and claim.relation == "like")
    return comparable and bool(shared) and shared == denial.particulars

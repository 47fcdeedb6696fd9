"""Fits a proposal in among what is known: a repeat strengthens, a change supersedes, and the rest stands side by side."""

import re
from datetime import UTC, datetime, time
from typing import Any

from django.db.models import Q

from memory import store
from memory.learning.corrections import respells
from memory.learning.gist import MAY_BE_JOB, Gist, gist_of
from memory.learning.proposals import Proposal
from memory.learning.words import ADVERBS, BEINGS, is_verb, pattern
from memory.models import Memory, Utterance
from memory.sensitive import topic_of_fact
from search.terms import terms

MOST_COMPARED = 300
WORK = (":employer", ":occupation")
_ONE_AT_A_TIME = pattern(
    r"girlfriend|boyfriend|gf|bf|partner|wife|husband|boss|manager|supervisor|advis[eo]r|landlord|landlady"
)
_MOVED_ON = re.compile(r"Is (?:now (?:at|with) [A-Z]|(?:at|with) [A-Z].* (?:now|these days)$)")
_PARTED = pattern(r"\b(?:broken? up|split up|divorced|separated)\b")
_PARTNER = pattern(
    r"^(?:has an? |is (?:dating|seeing|engaged to) )?(?:girlfriend|boyfriend|gf|bf|partner|wife|husband|fianc[eé]e?)\b|^is (?:dating|engaged|married)"
)
_WISHING = ("like", "want")
_GIVEN_UP = re.compile(
    r"\b(?:(?:from|traded|swapped) (?P<old>.+?) (?:to|for)|(?:instead of|rather than|, not) (?P<other>.+))"
)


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
        _as_ending(proposal.text, outdated) if new.ended and not later else proposal.text,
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


def _as_ending(text: str, outdated: list[Memory]) -> str:
    """ "Has gone off jazz" is easily misread, so it begins by saying plainly what is over."""
    if len(outdated) != 1 or re.search(
        r"\b(?:no longer|not|never|used to|quit|stopped|g[ai]ven? up|sold|left)\b", text, re.I
    ):
        return text
    if outdated[0].sensitive_topic:  # its words were not agreed to for the new memory
        return text
    old = re.sub(rf"^{ADVERBS}", "", outdated[0].text, flags=re.IGNORECASE)
    verb, _, rest = old.partition(" ")
    if not (verb.endswith("s") and is_verb(verb)):
        return f"No longer a favourite: {text[0].lower()}{text[1:]}" if gist_of(old).relation == "like" else text
    return f"{'Is no longer' if verb == 'Is' else 'No longer ' + verb.lower()} {rest}: {text[0].lower()}{text[1:]}"


def _alike(user: Any, proposal: Proposal, new: Gist) -> list[Memory]:
    related = Q(terms__overlap=[*new.words, *terms(new.whose)]) | Q(text=proposal.text) | Q(pk=proposal.replaces)
    if new.ended and _PARTED.search(proposal.text):
        related |= Q(
            terms__overlap=terms(
                "girlfriend boyfriend gf bf partner wife husband fiancé fiancée dating engaged married"
            )
        )
    if new.slot == WORK[1]:
        related |= Q(text__startswith="Is a")
    if new.slot or new.ended or _MOVED_ON.match(proposal.text) or MAY_BE_JOB.match(proposal.text):
        related |= Q(slot__in=[new.slot or WORK[0], *WORK])
    current = Memory.objects.filter(related, user=user).exclude(status=Memory.Status.SUPERSEDED)
    return list(current.light().order_by("-last_said_at")[:MOST_COMPARED])


def _repeats(new: Gist, old: Gist) -> bool:
    if (new.denied or new.ended) != (old.denied or old.ended) or _two_people(new, old):
        return False
    if new.told and _roots(new.told) == _roots(old.told) and (new.relation in _WISHING) == (old.relation in _WISHING):
        return new.whose == old.whose or "have" in (new.relation, old.relation)  # "has a dog, Rex", "dog is called Rex"
    if new.whose != old.whose:
        return False
    if new.slot and new.slot == old.slot:
        return bool(new.value) and new.value <= old.value and (new.words <= old.words or len(new.words - old.words) < 2)
    return (
        new.relation == old.relation
        and bool(new.words)
        and new.words <= old.words
        and 2 * len(new.words) >= len(old.words)
    )


def _roots(words: frozenset[str]) -> set[str]:
    """So that "teaches chemistry" and "is a chemistry teacher" have the same words."""
    return {re.sub(r"(?<=\w{4})(?:er|or|ist|i)$", "", word) for word in words}


def _two_people(new: Gist, old: Gist) -> bool:
    return bool(new.name and old.name) and new.name != old.name


def _replaces(proposal: Proposal, new: Gist, memory: Memory, old: Gist, source: Utterance) -> bool:
    if proposal.replaces:
        return memory.pk == proposal.replaces
    if memory.text == proposal.text or (memory.message_id == source.message_id and not proposal.corrects):
        return False
    if new.ended and _PARTED.search(proposal.text) and not new.whose and not old.ended:
        if _PARTNER.search(memory.text) and not re.search(r"\bex\b", memory.text, re.IGNORECASE):
            return True
    if proposal.corrects and new.whose in ("", old.whose) and respells(proposal.text, memory.text):
        return True
    if _two_people(new, old):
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
        several = several and not _ONE_AT_A_TIME.fullmatch(new.whose) and not re.search(r"\bnow\b", proposal.text)
        return not (new.value <= old.value or several or (proposal.adds and not proposal.corrects))
    if {new.slot, old.slot} == set(WORK) and not proposal.adds and memory.text.startswith(("Is a", "Works as")):
        return (
            bool(at := re.search(r" (?:at|for) (.+)", memory.text)) and not set(terms(at[1] if at else "")) & new.value
        )
    if re.search(r"\b(?:now|these days|nowadays)$", proposal.text) and not proposal.adds:
        if all(
            one.slot == WORK[1] or MAY_BE_JOB.match(text) for one, text in [(new, proposal.text), (old, memory.text)]
        ):
            return WORK[1] in (new.slot, old.slot) and not new.words & old.words
    if _MOVED_ON.match(proposal.text) and old.slot == WORK[0] and not new.slot:
        return not new.words & old.value
    if given_up := _GIVEN_UP.search(proposal.text):
        if (dropped := gist_of(f"Likes {given_up['old'] or given_up['other']}").particulars) and dropped <= old.words:
            return memory.kind != Memory.Kind.EVENT
    if new.relation != old.relation or not old.words:
        return False
    if proposal.corrects and new.whose and new.relation == "be" and len(new.words) == len(old.words) == 1:
        return not (new.slot or old.slot or proposal.adds)  # "sorry, my puppy is a vizsla"
    if new.relation == "have" and old.words < new.words and memory.kind != Memory.Kind.EVENT:
        return bool(re.search(rf"\b{BEINGS} (?:called|named)\b", proposal.text))  # the same pet, now with its name
    nearly_same = len(new.words & old.words) >= max(len(old.words) - 1, 1) and not new.words <= old.words
    return proposal.corrects and not proposal.adds and nearly_same and len(new.words) == len(old.words)


def _contradicts(proposal: Proposal, new: Gist, memory: Memory, old: Gist) -> bool:
    """One of the two denies, or says that something is over."""
    if (
        new.ended
        and old.slot in WORK
        and re.search(r"\b(?:(?:their|the) job|fired|laid off|retired|resigned|their notice)\b", proposal.text)
    ):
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
        if denial.particulars and denial.particulars <= claim.told:  # "gave up running", after "runs every day"
            return True
        if len(both := _roots(denial.told) & _roots(claim.told)) > 1 and 3 * len(both) >= 2 * len(claim.told):
            return True
        return bool(shared) and (2 * len(shared) >= len(denial.particulars) or shared == claim.particulars)
    comparable = denial.relation == claim.relation or (denial.relation != "like" and claim.relation == "like")
    return comparable and bool(shared) and shared == denial.particulars

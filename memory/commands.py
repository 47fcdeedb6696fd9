"""The things that a user can tell memory to do in chat. Code words the reply, so that it tells what was done."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from inference.errors import ModelError
from memory import store
from memory.clauses import GAP, find_quote
from memory.echoes import telling_terms
from memory.forget import forget, forget_everything, forget_messages, forget_words
from memory.learning.extracting import Extraction
from memory.learning.framing import HIDDEN
from memory.learning.gist import MAY_BE_JOB
from memory.learning.meaning import asks_to_forget, may_ask_to_forget
from memory.learning.orders import Order, order_in
from memory.learning.proposals import proposal_from
from memory.learning.reconciling import reconcile
from memory.locking import memory_lock
from memory.models import Memory, Utterance
from memory.preferences import memory_mode
from memory.questions import slots_asked
from memory.said import Said
from memory.secrets import secret_spans

MOST_TOLD = 40
_OF_FORGETTING = (
    "forget remember memory delete erase remove save store record note know thing stuff out please you your could"
)


@dataclass(frozen=True)
class Obeyed:
    reply: str
    memories: Sequence[Memory] = ()


def order_from(user: Any, text: str) -> Order | None:
    """ "Forget the oboe" is an order only to a memory that knows of one."""
    if order := order_in(text):
        return order if order.sure or _about(order.subject, Memory.objects.filter(user=user).light()) else None
    return _forgetting_by_meaning(user, text) if may_ask_to_forget(text) else None


def _forgetting_by_meaning(user: Any, text: str) -> Order | None:
    """Its subject is those of the message's words that some memory has."""
    said = telling_terms(text) - telling_terms(_OF_FORGETTING)
    related = Memory.objects.filter(user=user, terms__overlap=list(said)).light()
    known = {term for one in related[:MOST_TOLD] for term in one.terms} & said
    subject = " ".join(word for word in re.findall(r"[\w'-]+", text) if telling_terms(word) & known)
    with suppress(ModelError):
        if subject and asks_to_forget(text):
            return Order("forget", subject)
    return None


def obey(
    user: Any, conversation_id: int, said: Said, *, temporary: bool, persona_id: int | None = None
) -> Obeyed | None:
    """None if the message is no order to memory, or also asks something that the model must answer."""
    if not (order := order_from(user, said.text)):
        return None
    mode = memory_mode(user)
    if temporary:
        obeyed = Obeyed(_("This is a temporary chat, which neither reads nor changes your memories."))
    elif mode == "off" and order.action in ("tell", "remember"):
        obeyed = Obeyed(_("Memory is switched off, so I use none and keep none. You can switch it on in My memories."))
    elif order.action == "tell":
        obeyed = _tell(user, persona_id)
    elif order.action == "remember" and mode == "paused":
        obeyed = Obeyed(_("Learning is paused, so I have not kept that. You can resume it in My memories."))
    elif order.action == "remember" and secret_spans(said.text):
        obeyed = _no_secrets()
    else:
        with memory_lock(user.pk):
            place = {"conversation_id": conversation_id, "message_id": said.message_id}
            utterance = Utterance.objects.filter(user=user, **place).first() or Utterance(said_at=said.said_at, **place)
            store.mark_distilled(utterance)
            obeyed = carry_out(user, order, utterance)
    return obeyed if order.alone else None


def carry_out(user: Any, order: Order, utterance: Utterance) -> Obeyed:
    """It reaches only what was said until this message. Call it under the lock."""
    if order.action == "remember":
        return _remember(user, order.subject, utterance)
    if order.action == "tell":
        return Obeyed("")
    when, number = utterance.said_at, utterance.message_id
    earlier = Q(said_at__lt=when) | Q(said_at=when, message_id__lt=number)
    memories = Memory.objects.filter(earlier, user=user)
    messages = Utterance.objects.filter(earlier, user=user).order_by("said_at", "message_id")
    if order.action == "forget all" and not utterance.imported:
        return _forgotten(forget_everything(user), 1)
    if order.action == "forget":
        count = forget(user, _about(order.subject, memories.light()), up_to=utterance)
        return _forgotten(count, forget_words(user, order.subject, command=utterance))
    if order.action != "forget all":
        messages = messages.filter(conversation_id=utterance.conversation_id)
    if order.action == "forget last":
        last = messages.filter(role="user").last()
        messages = messages.filter(message_id__gte=last.message_id) if last else messages.none()
    ids = list(messages.values_list("message_id", flat=True))
    history: Any = "restore" if order.action == "forget last" else "forget"
    count = forget(
        user, memories.filter(message_id__in=ids).values_list("pk", flat=True), up_to=utterance, history=history
    )
    forget_messages(user, ids)
    return _forgotten(count, len(ids))


def _about(subject: str, memories: Any) -> list[int]:
    if len(parts := re.split(r" (?:and|or) (?=the |my |about )", subject)) > 1:
        return [pk for part in parts for pk in _about(part, memories)]
    wanted, slots = telling_terms(subject), slots_asked(subject)
    related = memories.filter(Q(terms__overlap=list(wanted)) | Q(slot__in=slots))
    if ":occupation" in slots and not related.exists():
        return [one.pk for one in memories.filter(text__startswith="Is a") if MAY_BE_JOB.match(one.text)]
    return [
        memory.pk
        for memory in related
        if (memory.slot in slots and not re.search(r" [A-Z]\w", subject))
        or len(wanted & telling_terms(memory.text)) >= max(0.5 * len(wanted), 1)
    ]


def _forgotten(memories: int, messages: int) -> Obeyed:
    after = _("What you said stays in your own chat history, but I won’t be shown it again.")
    if memories:
        done = ngettext("Done: I deleted %(n)d memory.", "Done: I deleted %(n)d memories.", memories) % {"n": memories}
        return Obeyed(f"{done} {after}")
    if messages:
        return Obeyed(f"{_('I had no memory of that to delete.')} {after}")
    return Obeyed(_("I found nothing about that, so nothing was deleted. My memories shows all that I keep."))


def _no_secrets() -> Obeyed:
    return Obeyed(_("I have not kept that. Passwords, keys and card numbers never go into memory."))


def _remember(user: Any, words: str, utterance: Utterance) -> Obeyed:
    if GAP in utterance.text:
        return _no_secrets()
    today = timezone.localdate(utterance.said_at, user.zone)
    proposals = Extraction(utterance.text, today, forced=True).run().proposals
    if not proposals and HIDDEN not in words and len(words.split()) > 1:
        proposals = [proposal_from(words, words if find_quote(utterance.text, words) else utterance.text, today)]
    kept = [memory for one in proposals if (memory := reconcile(user, one, utterance, origin=Memory.Source.ASKED))]
    if not kept:
        return Obeyed(_("I could not tell what to remember, so I have kept nothing. Try “Remember that I…”."))
    if any(memory.status == Memory.Status.PENDING for memory in kept):
        return Obeyed(_("That is a private matter, so it waits unused until you choose “Keep” under your message."))
    return Obeyed(_("I’ll remember that."), kept)


def _tell(user: Any, persona_id: int | None) -> Obeyed:
    active = Memory.objects.filter(Q(persona_id=None) | Q(persona_id=persona_id), user=user).active().light()
    told = list(active.order_by("-pinned", "-importance", "-last_said_at")[:MOST_TOLD])
    if not told:
        return Obeyed(_("Nothing yet. Tell me about yourself, or say “Remember that…”."))
    lines = [_("This is what I remember about you:"), "", *(f"- {_as_text(memory.text)}" for memory in told), ""]
    if more := active.count() - len(told):
        lines.append(_("There are %(n)d more.") % {"n": more})
    lines.append(_("You can correct or delete any of it in My memories."))
    return Obeyed("\n".join(lines), told)


def _as_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#$|~]", r"\\\g<0>", text)

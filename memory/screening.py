"""What protects a memory protects its words: decides what of a message may leave its conversation."""

from collections.abc import Iterable, Sequence

from django.db.models import Q

from common.database import one_row
from memory.clauses import cut_out
from memory.echoes import Echoes, Fact
from memory.models import Memory, Mention, Summary, Utterance
from memory.rebuilding import discard_summaries, request_indexing
from memory.secrets import secret_spans
from memory.sensitive import sensitive_topic
from search.sentences import sentences
from search.terms import terms

PROTECTED = Q(local_only=True) | Q(persona_id__isnull=False) | Q(status=Memory.Status.PENDING)
_ANY_PROTECTED = "SELECT 1 FROM memory_memory WHERE user_id = %s AND (local_only OR persona_id IS NOT NULL OR status = 'pending') LIMIT 1"
INDEX_FIELDS = ["open_text", "screened", "terms", "vector", "embedder"]


def without_secrets(text: str) -> str:
    return cut_out(text, secret_spans(text))


def facts_of(memories: Iterable[Memory]) -> list[Fact]:
    facts = {memory.pk: Fact.from_text(memory.text) for memory in memories}
    for mention in Mention.objects.filter(memory_id__in=facts):
        facts[mention.memory_id].quotes[mention.message_id] = mention.quote
        facts[mention.memory_id].conversation_ids.add(mention.conversation_id)
    return list(facts.values())


def echoes_of(user_id: int, which: Q) -> Echoes:
    """`which` picks among the protected memories, of which most people have none."""
    if not one_row(_ANY_PROTECTED, user_id):
        return Echoes([])
    return Echoes(facts_of(Memory.objects.filter(which, user_id=user_id).only("text")))


def fit_to_leave(user_id: int, text: str) -> str:
    """A text of the user's without secrets, private matters and the words of protected memories."""
    return _open_part(without_secrets(text), echoes_of(user_id, PROTECTED), "user")


def screen(user_id: int, utterances: Sequence[Utterance]) -> list[Utterance]:
    """Work out each open text, without saving. Returns the utterances where it changed; their vectors are due."""
    protected = echoes_of(user_id, PROTECTED)
    saved = [each.message_id for each in utterances if each.pk]
    agreed = _agreed_messages(user_id, saved) if saved else set()
    changed = []
    for each in utterances:
        open_text = _open_part(
            each.text, protected, each.role, each.conversation_id, each.message_id, agreed=each.message_id in agreed
        )
        each.screened = open_text != each.text
        if open_text != each.open_text or not each.pk:
            each.open_text, each.terms, each.vector, each.embedder = open_text, terms(open_text), None, ""
            changed.append(each)
    return changed


def rescreen(user_id: int, memories: Sequence[Memory]) -> None:
    """Follow a change in how these memories are protected. Call it under the lock."""
    echoes = Echoes(facts_of(memories))
    concerned = Q(terms__overlap=echoes.words) | Q(message_id__in=echoes.message_ids) | Q(screened=True)
    utterances = list(Utterance.objects.filter(concerned, user_id=user_id).defer("vector", "terms"))
    before = {each.pk: len(each.open_text) for each in utterances}
    changed = screen(user_id, utterances)
    Utterance.objects.bulk_update(changed, INDEX_FIELDS, batch_size=200)
    narrowed = {each.conversation_id for each in changed if len(each.open_text) <= before[each.pk]}
    if any(memory.is_protected for memory in memories):
        narrowed |= summaries_repeating(user_id, echoes)
    discard_summaries(user_id, narrowed)
    if changed:
        request_indexing(user_id)


def summaries_repeating(user_id: int, echoes: Echoes) -> set[int]:
    """The conversations whose summaries may tell the facts, perhaps in other words."""
    found = {conversation_id for fact in echoes.facts for conversation_id in fact.conversation_ids}
    for conversation_id, text in Summary.objects.filter(user_id=user_id).values_list("conversation_id", "text"):
        if echoes.spans(text, "assistant"):
            found.add(conversation_id)
    return found


def _agreed_messages(user_id: int, message_ids: list[int]) -> set[int]:
    """Those whose private matter the user has agreed to keep."""
    mentions = Mention.objects.filter(message_id__in=message_ids, memory__user_id=user_id, memory__local_only=False)
    agreed = mentions.exclude(memory__status=Memory.Status.PENDING).exclude(memory__sensitive_topic="")
    return set(agreed.values_list("message_id", flat=True))


def _open_part(
    text: str,
    protected: Echoes,
    role: str,
    conversation_id: int | None = None,
    message_id: int = 0,
    *,
    agreed: bool = False,
) -> str:
    spans = protected.spans(text, role, conversation_id, message_id)
    if role == "user" and not agreed and sensitive_topic(text):
        spans += [span for span in sentences(text) if sensitive_topic(text[slice(*span)])]
    return cut_out(text, spans)

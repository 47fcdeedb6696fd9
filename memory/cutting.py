"""Cuts facts out of everything that memory holds of a user's conversations. Call it under the lock."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Q
from django.utils import timezone

from memory.clauses import GAP, Span, clauses, cut_out, find_quote, overlap
from memory.echoes import Echoes, Fact, telling_terms
from memory.models import Memory, Mention, Preferences, Utterance
from memory.rebuilding import discard_summaries, request_indexing
from memory.said import Said
from memory.screening import INDEX_FIELDS, screen, summaries_repeating
from search.terms import terms

EVERYDAY_AFTER = 12  # messages

MessageFinder = Callable[[int, Sequence[str]], Iterable[tuple[int, Said]]]
_finders: list[MessageFinder] = []


def on_find_messages(finder: MessageFinder) -> MessageFinder:
    """Lets forgetting reach messages that memory has no copy of: temporary chats, and those held with memory off.

    finder(user_id, fragments) gives (conversation id, message) for each message holding any fragment, in any case.
    """
    _finders.append(finder)
    return finder


@dataclass
class Cut:
    conversation_ids: set[int] = field(default_factory=set)
    remaining: dict[int, str] = field(default_factory=dict)  # what is left of each message, by its id


def cut_facts(
    user_id: int, facts: Sequence[Fact], *, leaving: Collection[int] = (), up_to: tuple[datetime, int] | None = None
) -> Cut:
    """`leaving` are the ids of the memories that held the facts; `up_to` is the time and id of the last message."""
    wanted = Echoes(facts)
    concerned = Q(terms__overlap=wanted.words) | Q(message_id__in=wanted.message_ids) | Q(screened=True)
    utterances = list(Utterance.objects.filter(concerned, user_id=user_id).defer("vector", "terms"))
    counts = Counter(term for each in utterances for term in set(terms(each.text)))
    echoes = Echoes(facts, everyday=[word for word in wanted.words if counts[word] > EVERYDAY_AFTER])
    utterances = [each for each in utterances if up_to is None or (each.said_at, each.message_id) <= up_to]

    staying = _mentions_by_message(user_id, [each.message_id for each in utterances], leaving)
    changed = []
    for each in utterances:
        if spans := _spans(each, echoes, staying[each.message_id]):
            each.text, each.cut, each.erasable = cut_out(each.text, spans), True, True
            changed.append(each)
            _trim_quotes(each, staying[each.message_id])
    screen(user_id, changed)
    for each in changed:
        each.terms, each.vector, each.embedder = terms(each.open_text), None, ""
    Utterance.objects.bulk_update(changed, ["text", "cut", "erasable", *INDEX_FIELDS], batch_size=200)

    cut = Cut(
        conversation_ids={each.conversation_id for each in changed} | summaries_repeating(user_id, echoes),
        remaining={each.message_id: each.text or GAP for each in changed},
    )
    _withhold_unrecorded(user_id, echoes, up_to, cut)
    discard_summaries(user_id, cut.conversation_ids)
    Preferences.objects.update_or_create(user_id=user_id, defaults={"forgot_at": timezone.now()})
    if changed:
        request_indexing(user_id)
    return cut


def _mentions_by_message(user_id: int, message_ids: list[int], leaving: Collection[int]) -> dict[int, list[Mention]]:
    mentions = Mention.objects.filter(memory__user_id=user_id, message_id__in=message_ids).exclude(memory__in=leaving)
    found = defaultdict(list)
    for mention in mentions.select_related("memory").only("quote", "message_id", "memory__text"):
        found[mention.message_id].append(mention)
    return found


def _spans(utterance: Utterance, echoes: Echoes, staying: list[Mention]) -> list[Span]:
    """What must go from one message. A clause stays if it only says what a remaining memory says."""
    text = utterance.text
    backed = [(find_quote(text, each.quote), telling_terms(each.memory.text)) for each in staying]

    def says_the_same(clause: Span, words: Collection[str]) -> bool:
        return any(set(words) <= known and any(overlap(clause, span) for span in spans) for spans, known in backed)

    repeats = dict(echoes.repeats(text, utterance.role, utterance.conversation_id))
    spans = [clause for clause, words in repeats.items() if not says_the_same(clause, words)]
    for source in echoes.sources(text, utterance.message_id):
        parts = [clause for clause in clauses(text) if overlap(clause, source)]
        located = any(part in repeats for part in parts)
        spans += [part for part in parts if part in repeats or not (located and says_the_same(part, ()))]
    return spans


def _trim_quotes(utterance: Utterance, mentions: list[Mention]) -> None:
    for mention in mentions:
        quote = mention.quote
        gone = [span for span in clauses(quote) if not find_quote(utterance.text, quote[slice(*span)])]
        if gone:
            rest = cut_out(quote, gone)
            Mention.objects.filter(pk=mention.pk).update(quote=rest)
            Memory.objects.filter(pk=mention.memory_id, message_id=mention.message_id).update(quote=rest)


def _withhold_unrecorded(user_id: int, echoes: Echoes, up_to: tuple[datetime, int] | None, cut: Cut) -> None:
    """Memory may keep no words of such a message, so it notes that the whole of it is withheld."""
    fragments = sorted({word[:-1] if len(word) > 3 else word for word in echoes.words})  # a stem may end differently
    found = [pair for finder in _finders for pair in finder(user_id, fragments)] if fragments else []
    known = Utterance.objects.filter(user_id=user_id, message_id__in=[said.message_id for _, said in found])
    recorded = set(known.values_list("message_id", flat=True))
    withheld = []
    for conversation_id, said in found:
        if said.message_id in recorded or (up_to and (said.said_at, said.message_id) > up_to):
            continue
        if spans := echoes.spans(said.text, said.role, conversation_id):
            cut.remaining[said.message_id] = cut_out(said.text, spans) or GAP
            cut.conversation_ids.add(conversation_id)
            where = {"conversation_id": conversation_id, "message_id": said.message_id, "said_at": said.said_at}
            withheld.append(Utterance(user_id=user_id, role=said.role, cut=True, learnable=False, **where))
    Utterance.objects.bulk_create(withheld, ignore_conflicts=True)

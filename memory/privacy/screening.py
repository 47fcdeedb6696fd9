"""Reads each of a user's messages for secrets and private matters. Until then, it stays in its conversation."""

from collections.abc import Sequence
from dataclasses import dataclass

from memory import labels
from memory.classifiers import gate, privacy
from memory.locking import memory_lock
from memory.models import Utterance
from memory.privacy import reach
from memory.privacy.secrets import without_secrets
from text.classifier.verdicts import scores_of
from text.clauses import Span
from text.sentences import sentences

BATCH = 64
MOST_SENTENCES = 6  # of a long message, those that spelling finds riskiest are read by meaning
HELD_BACK_AS_SECRET = 0.35  # too doubtful to blank it, so it stays in its conversation
SHORTEST_SENTENCE = 12  # characters
PRIVATE_IN_A_PART = 0.6  # higher than for a whole message, since a sentence lacks its context


@dataclass(frozen=True)
class Finding:
    secret: bool
    private: list[Span]


def screen(
    user_id: int, *, conversation_id: int | None = None, before: int | None = None, background: bool = False
) -> None:
    """Screen whatever is due, optionally in one conversation only, or `before` a message. Raises ModelError."""
    due = Utterance.objects.filter(user_id=user_id, screened=False).order_by("message_id")
    if conversation_id is not None:
        due = due.filter(conversation_id=conversation_id)
    if before is not None:
        due = due.filter(message_id__lt=before)
    while batch := list(due.only("message_id", "text")[:BATCH]):
        texts = [one.text for one in batch]
        findings = _findings(texts, background)
        personal = labels.scores(gate.classifier, texts, background=background)
        with memory_lock(user_id):
            for one, finding, scores in zip(batch, findings, personal, strict=True):
                unchanged = Utterance.objects.filter(pk=one.pk, text=one.text)
                if finding.secret:  # which of its words is the secret cannot be told for certain
                    unchanged.update(screened=True, text="", cut=True)
                else:
                    is_personal = scores["personal"] >= gate.DOUBTFUL
                    unchanged.update(screened=True, private_spans=finding.private, personal=is_personal)
            reach.refresh(user_id, changed=[one.message_id for one in batch])
        if len(batch) < BATCH:
            return


def blank_secret(source: Utterance) -> None:
    """For a secret that a second look found."""
    with memory_lock(source.user_id):
        Utterance.objects.filter(pk=source.pk).update(text="", cut=True, private_spans=[], distilled=True)
        reach.refresh(source.user_id, changed=[source.message_id])


def holds_a_secret(text: str) -> bool:
    """For what the user types outside a chat."""
    return without_secrets(text) != text or privacy.is_secret(labels.scores_now(privacy.classifier, text))


def looks_private(text: str) -> bool:
    """By form and spelling alone, so it calls no model."""
    opening = text[: labels.LONGEST_TEXT]
    (scores,) = scores_of(privacy.classifier, [opening], None)
    return without_secrets(opening) != opening or privacy.is_secret(scores) or bool(privacy.topic_of(scores))


def _findings(texts: Sequence[str], background: bool) -> list[Finding]:
    parts = [_riskiest_sentences(text) for text in texts]
    passages = [*texts, *(text[start:end] for text, spans in zip(texts, parts, strict=True) for start, end in spans)]
    distinct = list(dict.fromkeys(passages))
    scored = dict(zip(distinct, labels.scores(privacy.classifier, distinct, background=background), strict=True))

    findings = []
    for text, spans in zip(texts, parts, strict=True):
        of_parts = {(start, end): scored[text[start:end]] for start, end in spans}
        private = [span for span, scores in of_parts.items() if privacy.topic_of(scores, PRIVATE_IN_A_PART)]
        secrecy = max(scores["secret"] for scores in [scored[text], *of_parts.values()])
        if secrecy >= HELD_BACK_AS_SECRET or (not private and privacy.topic_of(scored[text])):
            private = [(0, len(text))]
        findings.append(Finding(secrecy >= privacy.SECRET, private))
    return findings


def _riskiest_sentences(text: str) -> list[Span]:
    spans = [(start, end) for start, end in sentences(text) if end - start >= SHORTEST_SENTENCE]
    if len(spans) <= MOST_SENTENCES:
        return spans
    risks = privacy.classifier.scores_by_spelling([text[start:end] for start, end in spans]).sum(axis=1)
    return sorted(spans[place] for place in (-risks).argsort()[:MOST_SENTENCES])

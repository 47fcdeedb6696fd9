"""What code says in a lesson, as Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from django.utils.translation import gettext as _

from common.text import as_markdown
from companion.tutor.marking import Mark
from companion.tutor.models import Attempt, Question
from rag.answering.quoting import block_quote
from rag.excerpts import Citation

Result = Attempt.Result


@dataclass(frozen=True)
class LessonReply:
    text: str
    citations: Sequence[Citation] = ()


def by_letter(options: Sequence[str]) -> dict[str, str]:
    return dict(zip(ascii_uppercase, options, strict=False))


def question(attempt: Attempt, lead: str) -> str:
    assert attempt.question
    lines = [f"**{lead}** {as_markdown(attempt.question.text)}"]
    if attempt.options:
        lettered = by_letter(attempt.options).items()
        lines.append("\n".join(f"**{letter}.** {as_markdown(option)}" for letter, option in lettered))
    return "\n\n".join(lines)


def verdict(asked: Question, mark: Mark) -> LessonReply:
    openings: dict[str, str] = {
        Result.RIGHT: _("Right."),
        Result.PARTLY: _("Partly right."),
        Result.WRONG: _("Not quite."),
        Result.SKIPPED: _("No problem."),
    }
    opening = f"**{openings[mark.grade]}** {as_markdown(mark.feedback)}".strip()
    key = as_markdown(asked.key)
    text = f"{opening} {key}" if mark.grade == Result.RIGHT else f"{opening}\n\n{_('The answer:')} {key}"
    text += block_quote(asked.quote, "", after=text)
    assert asked.topic
    return LessonReply(
        text, [Citation(asked.topic.document_id, asked.passage_id or 0, asked.page, asked.quote, len(text))]
    )


def summing_up(attempts: Sequence[Attempt]) -> str:
    marked = [attempt for attempt in attempts if attempt.result in Attempt.CREDIT]
    if not marked:
        return _("We will leave it there. Ask for a quiz whenever you like.")
    score = _("%(right)s of %(marked)s right") % {
        "right": sum(attempt.result == Result.RIGHT for attempt in marked),
        "marked": len(marked),
    }
    lines = [f"**{_('To sum up:')}** {score}."]
    weak = [one.question for one in attempts if one.result in (*Attempt.MISSED, Result.SKIPPED) and one.question]
    if weak:
        lines.append(_("Go over these again:"))
        lines.append("\n".join(f"- {as_markdown(one.text)} *{as_markdown(one.key)}*" for one in weak))
    return "\n\n".join(lines)

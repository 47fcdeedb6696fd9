from django import template

from companion.chat.models import Message
from companion.tutor.lessons.moves import BUTTONS
from companion.tutor.lessons.wording import by_letter

register = template.Library()


@register.filter
def lesson_buttons(message: Message) -> list[str]:
    """The words that each button under this message sends."""
    step = getattr(message, "lesson_step", None)
    if not (step and step.asked):
        return []
    letters = by_letter(step.asked.options)
    return [*letters, *map(str, BUTTONS.values())]

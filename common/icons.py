from functools import cache

from django.template import Library
from django.templatetags.static import static
from django.utils.html import format_html

register = Library()


@register.simple_tag
@cache
def icon(name: str) -> str:
    """A symbol from static/icons.svg. It is decoration: the control around it needs a label of its own."""
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name)

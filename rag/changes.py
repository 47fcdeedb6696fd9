"""Lets whatever derives from a document follow it."""

from collections.abc import Callable

from rag.models import Document

Handler = Callable[[Document], None]

_handlers: list[Handler] = []


def on_document_change(handler: Handler) -> Handler:
    """Call the handler just before a document's passages are replaced or deleted, in the same transaction."""
    if handler not in _handlers:
        _handlers.append(handler)
    return handler


def notify(document: Document) -> None:
    for handler in _handlers:
        handler(document)

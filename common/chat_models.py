"""The chat models in use."""

from django.conf import settings
from django.utils.module_loading import import_string

from inference.chat import ChatModel


def chat_model() -> ChatModel:
    """The model that writes replies."""
    return import_string(settings.CHAT_MODEL)()


def distilling_model() -> ChatModel:
    """The model that reads conversations in the background."""
    return import_string(settings.DISTILLING_MODEL)()

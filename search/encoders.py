"""The embedder and reranker in use."""

from django.conf import settings
from django.utils.module_loading import import_string

from inference.encoders import Embedder, Reranker


def embedder() -> Embedder:
    return import_string(settings.EMBEDDER)()


def reranker() -> Reranker:
    return import_string(settings.RERANKER)()

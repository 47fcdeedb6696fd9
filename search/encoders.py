"""The embedder, reranker and reader in use."""

from django.conf import settings
from django.utils.module_loading import import_string

from inference.encoders import Embedder, Reader, Reranker


def embedder() -> Embedder:
    return import_string(settings.EMBEDDER)()


def reranker() -> Reranker:
    return import_string(settings.RERANKER)()


def reader() -> Reader:
    return import_string(settings.READER)()

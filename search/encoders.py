"""The embedder, reranker, reader and entailment model in use."""

from django.conf import settings
from django.utils.module_loading import import_string

from inference.encoders import Embedder, Entailment, Reader, Reranker


def embedder() -> Embedder:
    return import_string(settings.EMBEDDER)()


def reranker() -> Reranker:
    return import_string(settings.RERANKER)()


def multilingual_reranker() -> Reranker:
    return import_string(settings.MULTILINGUAL_RERANKER)()


def reader() -> Reader:
    return import_string(settings.READER)()


def entailment() -> Entailment:
    return import_string(settings.ENTAILMENT)()

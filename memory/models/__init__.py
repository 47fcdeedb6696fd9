"""What memory keeps. Conversations and messages belong to chat, so they appear here as plain ids."""

from memory.models.base import Reach, Searchable
from memory.models.jobs import Distillation, Indexing, TidyUp
from memory.models.memories import Forgetting, Memory, MemoryQuerySet, Mention, Preferences
from memory.models.transcript import Summary, Utterance, UtteranceQuerySet

__all__ = [
    "Distillation",
    "Forgetting",
    "Indexing",
    "Memory",
    "MemoryQuerySet",
    "Mention",
    "Preferences",
    "Reach",
    "Searchable",
    "Summary",
    "TidyUp",
    "Utterance",
    "UtteranceQuerySet",
]

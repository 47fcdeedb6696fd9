"""Says of each chat model in the catalogue what it would take to use it here."""

from pathlib import Path

from inference import catalogue
from inference.engines import EngineName
from inference.hub import free_space
from inference.listing import ListedModel
from inference.prepare.fetch import CONVERSION_SHARES
from inference.prepare.model_cache import ModelCache
from inference.progress import size_in_words


def list_chat_models(cache: Path, engine: EngineName) -> list[ListedModel]:
    """Best first. The hub is not asked, so the sizes are the catalogue's."""
    model_cache = ModelCache(cache, engine)
    machine = catalogue.this_machine()
    free = free_space(cache)
    return [_listed(entry, model_cache, machine, free) for entry in catalogue.CHAT_MODELS]


def _listed(entry: catalogue.Entry, model_cache: ModelCache, machine: catalogue.Machine, free: int) -> ListedModel:
    download = round(entry.download_gb * 1e9)
    disk = round(download * (1 + CONVERSION_SHARES[model_cache.chat_engine]))
    downloaded = model_cache.holds("chat", entry.name)
    room = free + model_cache.bytes_downloaded(entry.name)
    obstacle = machine.obstacle(entry) or model_cache.known_fault(entry.name)
    if not obstacle and not downloaded and disk > room:
        obstacle = f"it needs {size_in_words(disk)} of disk while it is converted, and {size_in_words(room)} is free"
    return ListedModel(
        name=entry.name,
        languages=entry.languages,
        caution=entry.caution,
        memory_gib=entry.memory_gib,
        download_size=size_in_words(download),
        disk_size=size_in_words(disk),
        downloaded=downloaded,
        obstacle=obstacle,
    )

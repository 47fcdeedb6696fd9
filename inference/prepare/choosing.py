"""Settles which model plays each role, and keeps to that on later starts.

An installation keeps its chat model until an admin changes it. Its encoders follow the catalogue, unless a setting names them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from inference import catalogue
from inference.choice import Chosen, read_choice, write_choice
from inference.engines import CHAT_FILES, EngineName, engine_asked, engine_of
from inference.errors import DiskFull, EngineFailed, HubUnreachable, SetupError, UnsuitableModel

if TYPE_CHECKING:
    from inference.prepare.model_cache import ModelCache

SETTINGS = {
    "embedder": "COMPANION_EMBEDDER",
    "reranker": "COMPANION_RERANKER",
    "multilingual-reranker": "COMPANION_MULTILINGUAL_RERANKER",
    "reader": "COMPANION_READER",
    "entailment": "COMPANION_ENTAILMENT",
    "chat": "COMPANION_MODEL",
}
ESSENTIAL = ("embedder", "reranker", "chat")  # the product runs without any other role
ABSENT = Chosen("", "")


def prepare(cache: Path, home: Path, environment: Mapping[str, str], *, chat: bool) -> dict[str, Chosen]:
    asked = {role: environment.get(name, "").strip() for role, name in SETTINGS.items() if chat or role != "chat"}
    choice = read_choice(home)
    unsettled = [role for role in asked if not _is_settled(role, choice.get(role), asked[role], cache)]
    engine = engine_asked(environment)
    if chat and engine and "chat" not in unsettled and engine_of(choice["chat"].path(cache)) != engine:
        unsettled.append("chat")
    if not unsettled:
        return choice
    from inference.prepare.model_cache import ModelCache  # slow to import, and a warm start has no use for it

    model_cache = ModelCache(cache)
    with model_cache.locked():
        if "chat" in unsettled:  # before any download
            model_cache.choose_chat_engine(engine or _engine_of_folder(asked["chat"]))
        for role in unsettled:
            if asked[role]:
                choice[role] = replace(_named(model_cache, role, asked[role]), asked=asked[role])
            elif role == "chat":
                choice[role] = _default_chat_model(model_cache, choice.get(role))
            else:
                choice[role] = _default_encoder(model_cache, role, choice.get(role))
            write_choice(home, choice)
    return choice


def _is_settled(role: str, chosen: Chosen | None, asked: str, cache: Path) -> bool:
    if not chosen or chosen.asked != asked or not chosen.path(cache).is_dir():
        return False
    return bool(asked) or role == "chat" or chosen.name == catalogue.ENCODERS[role]


def _engine_of_folder(name: str) -> EngineName | None:
    """A folder that is already converted can run in only one."""
    folder = Path(name).expanduser()
    return next((engine for engine, file in CHAT_FILES.items() if name and (folder / file).exists()), None)


def _named(model_cache: "ModelCache", role: str, name: str) -> Chosen:
    if role not in ESSENTIAL and name.lower() == "none":
        return ABSENT
    try:
        if role != "chat":
            return model_cache.encoder(role, name)
        chosen, fault = model_cache.chat(name)
    except UnsuitableModel as reason:
        raise SetupError(f"{name} cannot be used, because {reason}: change or unset {SETTINGS[role]}.") from None
    if fault:
        print(f"{name} failed its self-check ({fault}), but is used because {SETTINGS[role]} names it.", flush=True)
    return chosen


def _default_encoder(model_cache: "ModelCache", role: str, earlier: Chosen | None) -> Chosen:
    """The catalogue's. While that cannot be had, one that is at hand stands in, and every start tries again."""
    name = catalogue.ENCODERS[role]
    latest = read_choice(model_cache.folder)  # of any data folder on this cache
    try:
        chosen = model_cache.encoder(role, name)
    except UnsuitableModel as reason:
        problem = SetupError(f"{name} cannot be used, because {reason}: set {SETTINGS[role]} to another.")
        cause = str(reason)
    except EngineFailed:
        raise
    except SetupError as error:
        problem = error
        cause = error.cause
    else:
        write_choice(model_cache.folder, latest | {role: chosen})
        return chosen
    for fallback in (earlier, latest.get(role)):
        if not fallback or not fallback.name:
            continue
        if fallback.encoder_engine == model_cache.encoder_engine and model_cache.holds(role, fallback.name):
            print(f"Keeping the {role} {fallback.name} for now, and not {name}, because {cause}.", flush=True)
            return replace(fallback, asked="")
    if role in ESSENTIAL:
        raise problem
    print(f"Going without {name} for now, because {cause}.", flush=True)
    return ABSENT


def _default_chat_model(model_cache: "ModelCache", earlier: Chosen | None) -> Chosen:
    """The first that can be had and passes its self-check. Without the hub, only those in the cache are tried."""
    problem = SetupError(
        "No built-in chat model could be used: set COMPANION_MODEL to another model or a folder, "
        "or COMPANION_MODEL_URL to a model server."
    )
    for name in _candidates(earlier):
        if isinstance(problem, HubUnreachable) and not model_cache.holds("chat", name):
            continue
        try:
            chosen, fault = model_cache.chat(name)
        except UnsuitableModel as reason:
            fault = str(reason)
        except HubUnreachable as error:
            problem = error
            fault = error.cause
        except DiskFull as error:
            problem = error
            fault = error.cause
            model_cache.discard_download(name)  # to make room for a smaller one
        if not fault:
            return chosen
        print(f"Passing over {name}, because {fault}.", flush=True)
    raise problem


def _candidates(earlier: Chosen | None) -> Iterator[str]:
    """The installation's own model, if the cache has lost it or the engine is another, and then the catalogue's that suit this machine."""
    own = earlier.name if earlier and not earlier.asked else ""
    if own:
        yield own
    machine = catalogue.this_machine()
    for entry in catalogue.CHAT_MODELS:
        obstacle = machine.obstacle(entry)
        is_last = entry == catalogue.CHAT_MODELS[-1]  # which is worth a try on any machine
        if obstacle and not is_last:
            print(f"Passing over {entry.name}, because {obstacle}.", flush=True)
        elif entry.name != own:
            if entry.caution:
                print(f"Trying {entry.name}. {entry.caution}", flush=True)
            yield entry.name

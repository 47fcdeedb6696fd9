"""Settles which model plays each role, and keeps to that on later starts."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from inference.choice import Chosen, read_choice, write_choice
from inference.errors import SetupError, Unsuitable
from inference.prepare import catalogue

if TYPE_CHECKING:
    from inference.prepare.shelf import Shelf

SETTINGS = {
    "embedder": "COMPANION_EMBEDDER",
    "reranker": "COMPANION_RERANKER",
    "reader": "COMPANION_READER",
    "chat": "COMPANION_MODEL",
}
ABSENT = Chosen("", "")


def prepare(cache: Path, home: Path, environment: Mapping[str, str], *, chat: bool) -> dict[str, Chosen]:
    asked = {role: environment.get(name, "").strip() for role, name in SETTINGS.items() if chat or role != "chat"}
    choice = read_choice(home)

    def settled(role: str) -> bool:
        return role in choice and choice[role].asked == asked[role] and choice[role].path(cache).is_dir()

    if all(map(settled, asked)):
        return choice
    from inference.prepare.shelf import Shelf  # slow to import, and a warm start has no use for it

    shelf = Shelf(cache)
    with shelf.locked():
        for role in [role for role in asked if not settled(role)]:
            if asked[role]:
                choice[role] = replace(_named(shelf, role, asked[role]), asked=asked[role])
            else:
                defaults = read_choice(shelf.folder)
                earlier = [one for one in (choice.get(role), defaults.get(role)) if one and not one.asked]
                choice[role] = _default(shelf, role, [one.name for one in earlier])
                write_choice(shelf.folder, {role: choice[role]} | defaults)
            write_choice(home, choice)
    return choice


def _named(shelf: "Shelf", role: str, name: str) -> Chosen:
    if role == "reader" and name.lower() == "none":
        return ABSENT
    try:
        if role != "chat":
            return shelf.encoder(role, name)
        chosen, fault = shelf.chat(name)
    except Unsuitable as reason:
        raise SetupError(f"{name} cannot be used, because {reason}: change or unset {SETTINGS[role]}.") from None
    if fault:
        print(f"{name} failed its self-check ({fault}), but is used because {SETTINGS[role]} names it.", flush=True)
    return chosen


def _default(shelf: "Shelf", role: str, earlier: list[str]) -> Chosen:
    """`earlier` holds what this installation, and then this cache, chose before."""
    if role == "chat":
        return _first_that_passes(shelf, [*earlier, *catalogue.chat_models(*catalogue.this_machine())])
    name = next(filter(None, earlier), catalogue.ENCODERS[role])
    try:
        return shelf.encoder(role, name)
    except Unsuitable as reason:
        if role != "reader":
            raise SetupError(f"{name} cannot be used, because {reason}: set {SETTINGS[role]} to another.") from None
        print(f"Going without the reader {name}, because {reason}.", flush=True)
        return ABSENT


def _first_that_passes(shelf: "Shelf", names: list[str]) -> Chosen:
    for name in dict.fromkeys(names):
        try:
            chosen, fault = shelf.chat(name)
        except Unsuitable as reason:
            fault = str(reason)
        if not fault:
            return chosen
        print(f"Passing over {name}, because {fault}.", flush=True)
    raise SetupError(
        "No built-in chat model could be used: set COMPANION_MODEL to another model or a folder, "
        "or COMPANION_MODEL_URL to a model server."
    )

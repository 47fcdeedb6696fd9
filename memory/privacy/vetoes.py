"""Lets the layer above name messages of which memory must keep nothing."""

from collections.abc import Callable

Veto = Callable[[str], bool]

_quick: list[Veto] = []
_thorough: list[Veto] = []


def never_keep(quick: Veto, thorough: Veto) -> None:
    """`quick` runs as a message is recorded, and `thorough`, which may call a model, as it is distilled."""
    _quick.append(quick)
    _thorough.append(thorough)


def is_vetoed(text: str, *, thoroughly: bool = False) -> bool:
    return any(veto(text) for veto in (_thorough if thoroughly else _quick))

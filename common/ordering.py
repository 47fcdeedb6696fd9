from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def in_turn(groups: Iterable[Iterable[Item]]) -> list[Item]:
    """The first of each group, then the second of each, and so on."""
    return list(each_in_turn(groups))


def each_in_turn(groups: Iterable[Iterable[Item]]) -> Iterator[Item]:
    """The same, taking nothing from a group until it is needed."""
    waiting = deque(map(iter, groups))
    while waiting:
        group = waiting.popleft()
        for item in islice(group, 1):
            yield item
            waiting.append(group)

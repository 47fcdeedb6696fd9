from common.consumers import PageConsumer
from memory.changes import memories_group


class MemoriesConsumer(PageConsumer):
    """Only says that something changed: the page knows its own filters, and whether its user is in mid-edit."""

    def authorise(self) -> list[str]:
        return [memories_group(self.user.pk)]

    def snapshot(self) -> str:
        return '<span id="memories-stale" hidden></span>'

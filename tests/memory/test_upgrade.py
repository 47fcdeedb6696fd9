import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from memory.models import Memory, Mention, Utterance
from memory.privacy.screening import screen

RELEASED = ("memory", "0001_initial")


def migrate_to(*targets):
    executor = MigrationExecutor(connection)
    targets = list(targets or executor.loader.graph.leaf_nodes())
    executor.migrate(targets)
    return executor.loader.project_state(targets).apps


@pytest.mark.django_db(transaction=True)
def test_released_memories_keep_their_history_and_their_protection(owner):
    try:
        old = migrate_to(RELEASED).get_model
        memories = old("memory", "Memory").objects
        where = {"user_id": owner.pk, "conversation_id": 1}
        new = memories.create(text="Lives in Bern", quote="I moved to Bern", message_id=1, pinned=True, **where)
        memories.create(text="Lives in Chur", status="superseded", superseded_by=new, user_id=owner.pk)
        private = memories.create(text="Has gout", quote="I have gout", message_id=2, local_only=True, **where)
        for memory in (new, private):
            said = {"message_id": memory.message_id, "conversation_id": 1}
            old("memory", "Mention").objects.create(memory=memory, quote=memory.quote, **said)
            old("memory", "Utterance").objects.create(
                user_id=owner.pk, role="user", text=memory.quote, said_at=timezone.now(), **said
            )
    finally:
        migrate_to()

    current = Memory.objects.get(text="Lives in Bern")
    assert (current.quote, current.pinned, current.replaced.get().text) == ("I moved to Bern", True, "Lives in Chur")
    assert Mention.objects.count() == 2
    screen(owner.pk)
    assert list(Utterance.objects.order_by("message_id").values_list("open_text", flat=True)) == ["I moved to Bern", ""]

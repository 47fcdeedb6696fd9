import io

import pytest

from companion.moving.exporting import write_export
from memory.editing import add_memory

pytestmark = pytest.mark.django_db


def test_a_local_only_memory_is_still_so_after_export_and_import(owner, outsider, bring):
    add_memory(owner, "Keeps a diary", local_only=True)
    add_memory(owner, "Prefers tea")
    write_export(owner, file := io.BytesIO())
    bring(outsider, file.getvalue())
    assert dict(outsider.memories.values_list("text", "local_only")) == {"Keeps a diary": True, "Prefers tea": False}

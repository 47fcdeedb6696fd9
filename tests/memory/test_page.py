import pytest
from django.contrib import admin as django_admin

from memory.editing import add_memory

pytestmark = pytest.mark.django_db


def test_a_memory_shows_its_quote_its_message_and_what_it_replaced(say, owner, signed_in):
    say("I live in Cork.")
    message = say("I moved to <i>Derry").messages.get()
    page = signed_in(owner).get("/memories/").text
    assert "I moved to &lt;i&gt;Derry" in page and f"/messages/{message.pk}/" in page and "Lives in Cork</s>" in page


def test_editing_sets_every_detail(owner, signed_in):
    memory = add_memory(owner, "Likes tea")
    form = {
        "text": "Likes mate",
        "kind": "preference",
        "tags": "drink, am",
        "expires_on": "2999-01-01",
        "local_only": "on",
    }
    assert signed_in(owner).post(f"/memories/{memory.pk}/edit/", form).status_code == 204
    memory.refresh_from_db()
    assert (memory.text, memory.tags, memory.expires_at.year, memory.local_only) == (
        "Likes mate",
        ["drink", "am"],
        2999,
        True,
    )


def test_many_are_deleted_at_once_but_never_anothers(owner, outsider, signed_in):
    ids = [add_memory(user, text).pk for user in (owner, outsider) for text in ("Likes tea", "Has a loom")]
    signed_in(owner).post("/memories/delete/", {"id": ids})
    assert (owner.memories.count(), outsider.memories.count()) == (0, 2)


def test_the_page_costs_the_same_few_queries_with_many_memories(owner, signed_in, django_assert_max_num_queries):
    for number in range(120):
        add_memory(owner, f"Owns stamp {number}")
    client = signed_in(owner)
    with django_assert_max_num_queries(11):
        assert client.get("/memories/").text.count("<article") == 50
    assert len(client.get("/memories/export/").json()["memories"]) == 120


def test_djangos_admin_shows_no_memories_or_chats():
    assert {model._meta.app_label for model in django_admin.site._registry} <= {"auth", "accounts"}

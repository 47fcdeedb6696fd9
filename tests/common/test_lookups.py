import pytest

from common.lookups import Lookup
from companion.chat.models import Conversation, Reply
from companion.personas.cast import add_shipped
from companion.personas.models import Persona

pytestmark = pytest.mark.django_db

WHOLE_REPLY = Lookup(Reply, by=("pk", "conversation__user"), related=Reply.loads)


def stored(row):
    return row and {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}


def rows_of(reply):
    return [reply, reply.message, reply.conversation, reply.conversation.user, reply.conversation.persona]


@pytest.mark.parametrize("with_persona", [True, False])
def test_it_finds_what_the_orm_finds_in_one_query(ask, owner, django_assert_num_queries, with_persona):
    add_shipped()
    reply = ask("Hello")
    Reply.objects.update(unsupported=[[0, 3]])
    Conversation.objects.update(persona=Persona.objects.first() if with_persona else None)
    with django_assert_num_queries(1):
        found = rows_of(WHOLE_REPLY(reply.pk, owner.pk))
    assert list(map(stored, found)) == list(map(stored, rows_of(Reply.objects.get(pk=reply.pk))))
    assert bool(found[-1]) == with_persona


def test_every_key_must_match(ask, owner, outsider):
    reply = ask("Hello")
    assert WHOLE_REPLY(reply.pk, outsider.pk) is None
    assert WHOLE_REPLY(10**30, owner.pk) is None

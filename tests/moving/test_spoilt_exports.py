import io
import json
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.models import Summary
from tests.documents import make_zip
from tests.moving.samples import CHATGPT, OPEN_WEBUI, exported

pytestmark = pytest.mark.django_db


JUNK = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("id"), inner),
    max_leaves=3,
)


def spoil(value, data):
    if isinstance(value, dict | list) and value and data.draw(st.integers(0, 9)):
        key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        value[key] = spoil(value[key], data)
        return value
    return data.draw(JUNK)


@given(data=st.data())
def test_a_spoilt_export_is_taken_or_refused_but_never_crashes(lived, bring, django_user_model, data):
    archive = zipfile.ZipFile(io.BytesIO(lived))
    files = {name: archive.read(name) for name in archive.namelist()}
    name = data.draw(st.sampled_from(["peer", *(name for name in files if name.endswith(".json"))]))
    spoilt = json.dumps(spoil(json.loads(files.get(name) or json.dumps([CHATGPT, OPEN_WEBUI])), data)).encode()
    user = django_user_model.objects.create_user(f"user{django_user_model.objects.count()}")
    job = bring(user, spoilt if name == "peer" else make_zip(files | {name: spoilt}))
    assert job.attempts == 1 and (job.status == "ready" or job.error)


@pytest.mark.parametrize(
    ("name", "extreme"),
    [
        ("created_at", "9999-12-31T23:59:59-12:00"),
        ("updated_at", "0001-01-01T00:00:00+12:00"),
        ("due", "9999-12-31T23:59:59-12:00"),
        ("answered_at", "0001-01-01T00:00:00+12:00"),
    ],
)
def test_an_item_with_an_extreme_date_is_skipped(lived, bring, owner, outsider, name, extreme):
    Summary.objects.create(user=owner, conversation_id=owner.conversations.first().pk, through_message_id=0)
    dated = re.compile(rf'"{name}": ?"[^"]+"'.encode())
    with zipfile.ZipFile(io.BytesIO(exported(owner))) as archive:
        files = {path: dated.sub(f'"{name}": "{extreme}"'.encode(), archive.read(path)) for path in archive.namelist()}
    job = bring(outsider, make_zip(files))
    assert any("year must be" in reason for reason in job.skipped)
    assert exported(outsider)  # it reads every row, so a date that was stored would raise

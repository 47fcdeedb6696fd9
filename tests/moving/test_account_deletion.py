import pytest

from tests.conftest import PASSWORD
from tests.moving.samples import CHATGPT

pytestmark = pytest.mark.django_db


def test_deleting_an_account_leaves_nothing_of_it(
    lived, bring, owner, signed_in, tables_holding, settings, django_capture_on_commit_callbacks
):
    bring(owner, [CHATGPT])
    client = signed_in(owner)
    assert client.post("/account/delete", {"password": "wrong"}).status_code == 400
    with django_capture_on_commit_callbacks(execute=True):
        client.post("/account/delete", {"password": PASSWORD})
    assert [tables_holding(word) for word in ("Bern", "axolotl", "lease.", "Chirpy", "What is a meander")] == [[]] * 5
    assert not type(owner).objects.exists()
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file() and b"lease" in path.read_bytes()]

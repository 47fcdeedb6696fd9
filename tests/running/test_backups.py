import io
import os
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from django.conf import settings as django_settings
from django.core.management import CommandError, call_command
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from common.sealing import seal, unseal
from companion.connectors.models import Connector
from companion.ledger.chain import verify
from companion.personas.defaults import add_default_personas
from companion.providers.models import Provider
from companion.running.backups import backup, push, tables
from companion.running.launch import schema
from companion.running.local.errors import SetupError
from memory.models import Memory
from rag.models import Document, Passage
from tests.documents import make_zip

pytestmark = pytest.mark.django_db(transaction=True)


def run(*words):
    call_command(*map(str, words), stdout=(output := io.StringIO()))
    return output.getvalue()


def state():
    files = [document.file.read() for document in Document.objects.all()]
    vectors = [str(vector) for vector in Passage.objects.values_list("embedding", flat=True)]
    return (
        list(Memory.objects.values_list("text", flat=True)),
        files,
        vectors,
        verify().heads,
        unseal(Provider.objects.get().sealed_key),
        [(one.secrets(), list(one.items.values_list("document__name"))) for one in Connector.objects.all()],
    )


@pytest.fixture
def saved(shelve, ask, model, tmp_path, monkeypatch):
    model.reply = "It was built in 1822."
    monkeypatch.setenv("COMPANION_BACKUPS", str(tmp_path / "backups"))
    add_default_personas()
    mill = shelve({"mill.md": "The mill was built in 1822."})["mill.md"]
    cloud = mill.collection.connectors.create(name="Cloud", kind="webdav", sealed_secrets=seal('{"password": "hush"}'))
    cloud.items.create(key="mill.md", name="mill.md", size=mill.size, document=mill)
    assert ask("When was the mill built?").citations.exists()  # a row that is loaded before the one it points to
    ask("I live in Bern.")
    Provider.objects.create(name="Far", url="http://127.0.0.1:9", sealed_key=seal("sk-hush"))
    run("backup", tmp_path / "saved")
    return tmp_path / "saved"


def test_a_locked_backup_restores_whole_under_another_secret_key_but_only_when_told_to(
    saved, monkeypatch, settings, ask
):
    before = state()
    monkeypatch.setenv("COMPANION_BACKUP_PASSPHRASE", "open sesame")
    run("backup", saved)
    Document.objects.all().delete()
    ask("I keep goats.")
    settings.SECRET_KEY = "another"
    with pytest.raises(CommandError, match="--overwrite"):
        run("restore", saved)
    run("restore", saved, "--overwrite")
    assert state() == before and not zipfile.is_zipfile(saved) and ask("Hello").status == "ready"
    monkeypatch.setenv("COMPANION_BACKUP_PASSPHRASE", "wrong")
    with pytest.raises(CommandError, match="passphrase is wrong"):
        run("restore", saved, "--overwrite")


def test_a_restore_that_fails_half_way_leaves_the_old_state(saved, ask):
    archive = zipfile.ZipFile(saved)
    saved.write_bytes(
        make_zip({name: archive.read(name) for name in archive.namelist()} | {"tables/rag_passage": "nonsense\n"})
    )
    ask("I keep goats.")
    before = state()
    with pytest.raises(CommandError, match="nothing was changed"):
        run("restore", saved, "--overwrite")
    assert state() == before


@given(place=st.floats(0, 0.999), cut=st.booleans())
def test_damage_anywhere_is_found_before_anything_is_touched(saved, tmp_path, place, cut):
    content = bytearray(saved.read_bytes())
    content[int(place * len(content))] ^= 0xFF
    (tmp_path / "damaged").write_bytes(content[: int(place * len(content))] if cut else content)
    with pytest.raises(
        CommandError, match=r"damaged" if cut else r"damaged|--overwrite"
    ):  # some bytes of a ZIP mean nothing
        run("restore", tmp_path / "damaged")


def test_push_moves_everything_and_the_uploads_unpack_there(saved, monkeypatch):
    name, url = f"pushed_{os.getpid()}", django_settings.CONFIG.database_url
    there = psycopg.conninfo.make_conninfo(url, dbname=name)
    monkeypatch.setattr(
        type(connection._connections[connection._alias]), "ensure_connection", _unguarded(), raising=False
    )
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            assert "every chain verifies" in run("push", there)
            with pytest.raises(CommandError, match="--overwrite"):
                run("push", there)
            with psycopg.connect(there) as arrived:
                assert arrived.execute("SELECT count(embedding) FROM rag_passage").fetchone() == (1,)
                assert arrived.execute(f"SELECT count(*) FROM {push.STAGING_TABLE}").fetchone() == (2,)
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")
    before, document = state(), Document.objects.get()
    push._pack(connection, {document.file.name})
    document.file.storage.delete(document.file.name)
    push.unpack_uploads()
    assert state() == before


def _unguarded():
    """Django's tests refuse a connection that their settings do not name."""
    return lambda database: database.connection or database.connect()


def test_an_upgrade_backs_up_first_and_older_code_refuses_newer_data(saved, monkeypatch):
    monkeypatch.setattr(schema, "disconnect", connection.close)
    call_command("migrate", "moving", "zero", verbosity=0)
    schema.migrate_if_needed()
    made = backup.automatic_backups()[0][0]
    assert "before-upgrade" in made.name
    run("restore", made, "--overwrite")
    assert "moving_import" in connection.introspection.table_names()
    with connection.cursor() as cursor:
        cursor.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('chat', '9999_future', now())")
        with pytest.raises(SetupError, match="newer Companion"):
            schema.migrate_if_needed()
        cursor.execute("DELETE FROM django_migrations WHERE name = '9999_future'")


def test_one_backup_a_day_is_made_and_old_ones_go(saved):
    old = backup.back_up_automatically("asked")
    os.utime(old, (time.time() - 8 * 86400,) * 2)
    backup.keep_daily(7)
    backup.keep_daily(7)
    assert [path.name.rpartition("-")[2] for path, _when, _size in backup.automatic_backups()] == ["daily.backup"]


def test_a_backup_made_while_people_write_holds_one_moment(owner, django_user_model, tmp_path, monkeypatch):
    read_table = tables.read_table

    def sign_up():
        django_user_model.objects.get_or_create(username="latecomer")
        connection.close()

    def read_after_a_write(table, columns):
        if table == "accounts_user":
            with ThreadPoolExecutor(1) as pool:
                pool.submit(sign_up).result()
        return read_table(table, columns)

    monkeypatch.setattr(tables, "read_table", read_after_a_write)
    run("backup", tmp_path / "busy")
    assert django_user_model.objects.count() == 2
    run("restore", tmp_path / "busy", "--overwrite")
    assert django_user_model.objects.get() == owner

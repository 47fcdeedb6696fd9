import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from django.contrib.sessions.models import Session
from django.core.management import CommandError
from django.db import IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from common.errors import Refused
from companion.accounts import roles
from companion.accounts.erasure import delete_account
from companion.accounts.invitations import needs_first_admin
from companion.accounts.models import Invitation, User
from companion.accounts.users import create_user
from companion.providers.models import OfferedModel, Provider
from tests.accounts.test_entering import join, printed
from tests.conftest import PASSWORD
from tests.servers import wait_for

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("role", User.Role.values)
def test_an_invitation_gives_its_role(office, client, role):
    link = office.post("/manage/people", {"role": role}, follow=True).context["secret"]
    join(client, urlsplit(link).path, "newcomer")
    assert User.objects.get(username="newcomer").role == role


def test_the_command_makes_a_teacher():
    printed("adduser", "ms-oak", "--teacher", "--token")
    assert User.objects.get().role == "teacher"
    with pytest.raises(CommandError, match="not allowed with"):
        printed("adduser", "both", "--teacher", "--admin", "--token")


def test_a_role_is_changed_whole_and_takes_effect_at_once(office, owner, signed_in):
    own = signed_in(owner)
    for role, status in [("admin", 200), ("teacher", 403), ("student", 403)]:
        office.post(f"/manage/people/{owner.pk}", {"role": role})
        assert User.objects.get(pk=owner.pk).role == role
        assert own.get("/manage/people").status_code == status
        assert (own.get("/admin/accounts/user/").status_code == 200) == (role == "admin")


def test_the_database_holds_no_half_admin(owner):
    with pytest.raises(IntegrityError):
        User.objects.update(is_staff=True)


def test_djangos_admin_edits_details_but_not_who_gets_in(office, admin, owner, logged):
    page = f"/admin/accounts/user/{owner.pk}/change/"
    assert office.get(page).status_code == 200
    office.post(page, {"username": "renamed", "is_staff": "on", "is_active": "on"})
    office.post(f"/admin/accounts/user/{admin.pk}/change/", {"username": "admin"})
    office.post(f"/admin/accounts/user/{admin.pk}/password/", {"usable_password": "false", "unset-password": "1"})
    assert office.post(f"/admin/accounts/user/{admin.pk}/delete/", {"post": "yes"}).status_code == 403
    assert User.objects.get(username="renamed").role == "student"
    assert roles.active_admins().get().check_password(PASSWORD)
    assert logged() == [("admin", "Changed an account’s details", "username", "renamed")]


@pytest.mark.parametrize(
    ("path", "data"),
    [
        ("/manage/people/{}", {"role": "teacher"}),
        ("/manage/people/{}/active", {"active": "0"}),
        ("/account/delete", {"password": PASSWORD}),
    ],
)
def test_the_last_admin_stays_until_another_can_sign_in(office, admin, owner, path, data):
    def is_refused():
        return "is the only admin" in office.post(path.format(admin.pk), data).text

    assert is_refused()
    create_user("robot", admin=True)
    roles.set_active(admin, create_user("away", admin=True, password=PASSWORD), False)
    assert is_refused() and admin in roles.active_admins()
    create_user("deputy", admin=True, password=PASSWORD)
    assert not is_refused() and admin not in roles.active_admins()


def test_the_command_deletes_the_last_admin_only_when_nobody_else_is_left(admin, owner):
    with pytest.raises(CommandError, match="only admin"):
        printed("deleteuser", "admin")
    printed("deleteuser", "owner")
    printed("deleteuser", "admin")
    assert not type(admin).objects.exists()


def test_an_admin_who_signs_in_without_a_password_counts(signed_in):
    admin = create_user("head", admin=True)
    assert needs_first_admin()
    signed_in(admin)
    assert not needs_first_admin()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    "remove",
    [lambda one: roles.change_role(one, one, "student"), lambda one: roles.set_active(one, one, False), delete_account],
    ids=["demote", "deactivate", "delete"],
)
def test_of_two_admins_removed_at_once_one_stays(admin, remove):
    other, finished = create_user("other", admin=True, password=PASSWORD), threading.Event()

    def remove_the_other():
        try:
            remove(other)
        finally:
            finished.set()
            connection.close()

    def is_waiting():
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted AND classid = %s", [roles._ADMINS_LOCK])
            return cursor.fetchone()[0]

    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        remove(admin)
        second = pool.submit(remove_the_other)
        wait_for(lambda: finished.is_set() or is_waiting(), "the second request")
    assert isinstance(second.exception(), Refused)
    assert roles.active_admins().get() == other


def test_an_upgrade_keeps_what_accounts_and_models_could_do():
    before = [("accounts", "0004_teachers"), ("providers", "0001_initial")]
    (executor := MigrationExecutor(connection)).migrate(before)
    old = executor.loader.project_state(before).apps.get_model
    for name, staff, superuser in [("staff", True, False), ("super", False, True), ("both", True, True)]:
        user = old("accounts", "User").objects.create(username=name, is_staff=staff, is_superuser=superuser)
    for digest, makes_admin in [("a", True), ("b", False)]:
        made = {"digest": digest, "makes_admin": makes_admin, "invited_by": user, "expires_at": timezone.now()}
        old("accounts", "Invitation").objects.create(**made)
    provider = old("providers", "Provider").objects.create(name="Laptop", kind="ollama")
    for name in ("vectors", "some-embed", "talker"):
        provider.offered.create(name=name)
    provider.offered.get(name="vectors").roles.create(name="embedding")
    connection.check_constraints()  # as a restore does, before it migrates in the same transaction

    (executor := MigrationExecutor(connection)).migrate(executor.loader.graph.leaf_nodes())
    assert {one.username: (one.role, one.is_superuser) for one in User.objects.all()} == {
        "staff": ("admin", True),
        "super": ("student", False),
        "both": ("admin", True),
    }
    assert dict(Invitation.objects.values_list("digest", "role")) == {"a": "admin", "b": "student"}
    assert OfferedModel.objects.get(allowed=True) == OfferedModel.objects.get(purpose="chat", name="talker")
    assert Provider.objects.get().timeout == 600


def test_deleting_an_account_deletes_its_sessions_and_no_others(owner, outsider, signed_in):
    signed_in(owner)
    other = signed_in(outsider).session.session_key
    delete_account(owner)
    assert Session.objects.get().pk == other


def test_deleting_an_account_takes_its_name_out_of_djangos_admin(office, owner, tables_holding):
    office.post(f"/admin/accounts/user/{owner.pk}/change/", {"username": "okafor"})
    assert "django_admin_log" in tables_holding("okafor")
    delete_account(owner)
    assert tables_holding("okafor") == []

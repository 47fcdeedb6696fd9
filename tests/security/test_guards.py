import json
import logging
import os
import re
import subprocess
import sys
import uuid

import pytest
from django.test import Client
from django.urls import resolve
from django_otp.oath import totp
from django_otp.plugins.otp_totp.models import TOTPDevice

from common.logs import PrivateFormatter, is_worth_logging
from companion.accounts import limits
from companion.accounts.models import SiteSettings
from tests.conftest import PASSWORD
from tests.servers import ROOT

pytestmark = pytest.mark.django_db


@pytest.fixture
def person(django_user_model):
    return django_user_model.objects.create_user(uuid.uuid4().hex, "person@example.org", PASSWORD)


def sign_in(client, person, password=PASSWORD, **more):
    return client.post("/sign-in", {"username": person.username, "password": password, **more})


def test_ten_wrong_passwords_close_the_name_for_a_while(client, person):
    assert all("is wrong" in sign_in(client, person, "guess").text for _ in range(10))
    assert "too many wrong attempts" in sign_in(client, person).text


def test_two_factor_sign_in_wants_a_fresh_code(client, signed_in, person):
    (own := signed_in(person)).get("/account/two-factor")
    key = TOTPDevice.objects.get().bin_key
    own.post("/account/two-factor", {"password": PASSWORD, "code": f"{totp(key):06}"})
    assert "Now enter your code" in sign_in(client, person).text
    assert sign_in(client, person, code=f"{totp(key, drift=1):06}").status_code == 302


def test_a_password_is_reset_by_email_where_that_is_set_up(client, person, settings, mailoutbox):
    settings.EMAIL_HOST, person.email = "127.0.0.1", f"{person.username}@example.org"
    person.save()
    client.post("/reset", {"email": person.email})
    link = re.search(rf"{settings.PUBLIC_URL}(\S+)", mailoutbox[0].body)[1]
    client.post(client.get(link).url, {"new_password1": "another long phrase", "new_password2": "another long phrase"})
    assert sign_in(client, person, "another long phrase").status_code == 302


def test_message_rate_and_storage_are_limited(person, signed_in, monkeypatch):
    from django.core.files.base import ContentFile

    monkeypatch.setattr(limits, "MESSAGES", "2 per minute")
    SiteSettings.objects.create(pk=1, storage_mb=0)
    client, htmx = signed_in(person), {"HX-Request": "true"}
    assert "no room" in client.post("/chats/new/", {"files": ContentFile(b"Four", "a.txt")}, headers=htmx).text
    assert [client.post("/chats/new/", {"content": "Hi"}, headers=htmx).status_code for _ in range(2)] == [200, 400]


@pytest.mark.parametrize("name", ["companion.chat", "celery.app.trace"])
def test_a_log_line_is_json_without_an_exceptions_text_or_a_librarys_values(name):
    secret = "axo" + "lotl"
    try:
        raise ValueError(secret)
    except ValueError:
        record = logging.LogRecord(
            name, logging.ERROR, "x.py", 1, "Task failed: %s", (secret if "celery" in name else 7,), sys.exc_info()
        )
    line = PrivateFormatter(as_json=True).format(record)
    assert "ValueError" in json.loads(line)["exception"] and secret not in line


@pytest.mark.parametrize("url", ["http://127.0.0.1:8000", "https://companion.example.org"])
def test_djangos_deployment_check_is_clean(url, tmp_path):
    env = {name: value for name, value in os.environ.items() if not name.startswith(("DJANGO_", "COMPANION_SECRET"))}
    env |= {"COMPANION_PUBLIC_URL": url, "COMPANION_HOME": str(tmp_path)}
    subprocess.run(
        [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"], cwd=ROOT, env=env, check=True
    )


def test_a_failed_request_is_logged_by_its_route_and_a_waiting_health_check_not_at_all(rf):
    def record_for(path):
        (request := rf.get(path)).resolver_match = resolve(path)
        extra = {"name": "django.request", "msg": "%s: %s", "args": ("Error", path), "status_code": 503}
        return logging.makeLogRecord(extra | {"request": request})

    assert PrivateFormatter().format(record_for("/chats/7/")).endswith("Status 503 for /chats/<int:conversation_id>/")
    assert is_worth_logging(record_for("/chats/7/")) and not is_worth_logging(record_for("/healthz"))


def test_behind_a_proxy_wrong_passwords_count_for_the_address_that_it_saw(person, settings, monkeypatch):
    def through_proxy(addresses):
        return Client(headers={"X-Forwarded-For": addresses})

    settings.BEHIND_PROXY = True
    monkeypatch.setattr(limits, "FAILURES_FROM_AN_ADDRESS", "2 per minute")
    for _ in range(2):
        sign_in(through_proxy("192.0.2.1, 192.0.2.9"), person, "guess")
    assert "too many wrong attempts" in sign_in(through_proxy("192.0.2.2, 192.0.2.9"), person).text
    assert sign_in(through_proxy("192.0.2.1, 192.0.2.8"), person).status_code == 302


def test_an_address_gets_five_reset_mails_at_most(client, person, settings, mailoutbox):
    settings.EMAIL_HOST, person.email = "127.0.0.1", f"{person.username}@example.org"
    person.save()
    for email in [person.email, person.email.upper()] * 3:
        client.post("/reset", {"email": email})
    assert len(mailoutbox) == 5


def test_wrong_passwords_count_when_signed_in_too(person, signed_in, monkeypatch):
    monkeypatch.setattr(limits, "FAILURES_FOR_A_NAME", "2 per minute")
    client = signed_in(person)
    for _ in range(2):
        client.post("/account/delete", {"password": "guess"})
    assert "too many wrong attempts" in client.post("/account/delete", {"password": PASSWORD}).text

import threading
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.test import Client
from django_otp.oath import totp
from django_otp.plugins.otp_totp.models import TOTPDevice
from werkzeug import Response

from companion.accounts.models import User
from companion.accounts.second_factor import issue_recovery_codes
from companion.sso.models import Identity, IdentityProvider
from tests.conftest import PASSWORD
from tests.servers import free_port
from tests.sso.conftest import come_back, leave, who
from tests.sso.provider import DISCOVERY, KEYS, TOKEN


def test_the_button_is_shown_only_while_it_is_switched_on(client, configured):
    IdentityProvider.objects.update(label="<b>Our school</b>")
    assert "&lt;b&gt;Our school" in client.get("/sign-in").text
    IdentityProvider.objects.update(enabled=False)
    assert "Our school" not in client.get("/sign-in").text
    assert "switched off" in client.post("/sso/start").text


def test_a_newcomer_is_asked_and_then_gets_a_student_account_which_opens_again(client, visit, idp):
    assert "ada@school.example" in visit(client, next="/library/").text
    assert not User.objects.exists()
    assert client.post("/sso/finish", {"time_zone": "Asia/Tokyo"})["Location"] == "/library/"
    user = User.objects.get(pk=who(client))
    assert (user.username, user.role, user.time_zone) == ("ada", "student", "Asia/Tokyo")
    assert not user.has_usable_password()
    idp.describe("ada-1", email="married@elsewhere.example")
    visit(later := Client())
    assert who(later) == user.pk


def test_a_matching_address_and_name_never_open_an_existing_account(client, visit):
    existing = User.objects.create_superuser("Ada", "ada@school.example", PASSWORD)
    visit(client)
    assert who(client) is None
    client.post("/sso/finish")
    newcomer = User.objects.get(pk=who(client))
    assert newcomer.username.startswith("ada-") and newcomer.role == "student" and not existing.identities.exists()


def test_the_same_subject_at_another_issuer_is_someone_else(client, visit, ada):
    Identity.objects.update(issuer="https://former.example")
    assert "Make my account" in visit(client).text and who(client) is None


@pytest.mark.parametrize(
    ("claims", "username"),
    [({}, "student"), ({"name": "Zoë O’Neil <b>"}, "Zoë.O.Neil.b"), ({"preferred_username": "李\x00雷"}, "李雷")],
)
def test_any_name_gives_a_valid_username(client, visit, idp, claims, username):
    idp.describe("ada-1", **claims)
    visit(client)
    client.post("/sso/finish", {"time_zone": "Nowhere"})
    assert User.objects.values_list("username", "time_zone").get() == (username, "UTC")


@pytest.mark.parametrize(
    ("google", "claims", "welcome"),
    [
        (False, {"email": "a@School.Example", "email_verified": True}, True),
        (False, {"email": "a@school.example", "email_verified": False}, False),
        (False, {"email": "a@school.example", "email_verified": "false"}, False),
        (False, {"email": "a@school.example"}, False),
        (False, {"email": "a@school.example", "xms_edov": True}, True),
        (False, {"email": "a@oldschool.example", "email_verified": True}, False),
        (False, {"email": "a" * 240 + "@school.example.org", "email_verified": True}, False),
        (False, {"email": "a@other.example", "email_verified": True, "hd": "school.example"}, False),
        (True, {"email": "a@school.example", "email_verified": True}, False),
        (True, {"email": "a@school.example", "email_verified": True, "hd": "school.example"}, True),
    ],
)
def test_a_newcomer_needs_a_verified_address_at_a_listed_domain(
    client, visit, idp, monkeypatch, google, claims, welcome
):
    if google:
        monkeypatch.setattr("companion.sso.claims.GOOGLE", idp.url)
    IdentityProvider.objects.update(domains=["school.example"])
    idp.describe("ada-1", **claims)
    assert ("only for addresses at school.example" in visit(client).text) != welcome
    client.post("/sso/finish")
    assert User.objects.exists() == welcome


def test_with_newcomers_switched_off_only_linked_people_get_in(client, visit, ada):
    IdentityProvider.objects.update(admits_newcomers=False)
    assert "No account here is linked" in visit(client, "stranger").text
    assert client.post("/sso/finish").status_code == 400 and User.objects.count() == 1
    visit(client)
    assert who(client) == ada.pk


def test_a_second_factor_is_still_asked_for(client, visit, ada):
    device = TOTPDevice.objects.create(user=ada)
    assert "Enter your code" in visit(client, next="/study/").text
    assert "That code is wrong" in client.post("/sso/finish", {"code": "x\x00"}).text
    assert who(client) is None
    TOTPDevice.objects.update(throttling_failure_count=0)
    assert client.post("/sso/finish", {"code": f"{totp(device.bin_key):06}"})["Location"] == "/study/"
    assert who(client) == ada.pk


def test_a_recovery_code_stands_in_for_the_app_once(client, visit, ada):
    TOTPDevice.objects.create(user=ada)
    code = issue_recovery_codes(ada)[0]
    visit(client, next="/account")
    assert "recovery code is used up" in client.post("/sso/finish", {"code": code}, follow=True).text
    assert who(client) == ada.pk
    visit(later := Client())
    assert "That code is wrong" in later.post("/sso/finish", {"code": code}).text


def test_wrong_codes_count_towards_the_limit_on_attempts(client, visit, ada):
    User.objects.update(username="guessed-at")
    TOTPDevice.objects.create(user=ada)
    visit(client)
    # Enough that the limit is met even if its window turns over on the way.
    assert any("too many" in client.post("/sso/finish", {"code": "wrong"}).text for _ in range(22))


def test_a_deactivated_account_stays_shut_even_halfway_through(client, visit, ada):
    device = TOTPDevice.objects.create(user=ada)
    visit(client)
    User.objects.update(is_active=False)
    assert "deactivated" in client.post("/sso/finish", {"code": f"{totp(device.bin_key):06}"}).text
    assert "deactivated" in visit(client).text
    assert who(client) is None and User.objects.count() == 1


@pytest.mark.parametrize("address", ["https://elsewhere.example/", "//elsewhere.example", "/\\elsewhere.example"])
def test_next_is_only_ever_our_own_site(client, visit, ada, address):
    assert visit(client, next=address)["Location"] == "/"


def test_a_code_that_was_given_to_another_browser_is_of_no_use(client, idp, ada):
    code = dict(parse_qsl(urlsplit(idp.approve(leave(Client()), "ada-1")).query))["code"]
    asked = dict(parse_qsl(urlsplit(leave(client)).query))
    assert asked["code_challenge_method"] == "S256"
    assert "invalid_grant" in client.get("/sso/callback", {"code": code, "state": asked["state"]}).text


def test_the_provider_is_told_to_ask_who_is_there_unless_an_admin_says_not(client, idp, configured, monkeypatch):
    assert "prompt=login" in leave(client)
    monkeypatch.setattr("companion.sso.claims.GOOGLE", idp.url)
    assert "prompt=select_account" in leave(client)
    IdentityProvider.objects.update(asks_every_time=False)
    assert "prompt" not in leave(client)


def test_an_answer_works_once_and_only_in_the_browser_that_asked(client, idp, ada):
    answer = idp.approve(leave(client), "ada-1")
    leave(client)  # in a second tab
    leave(other := Client())
    assert "another browser" in come_back(other, answer).text and who(other) is None
    come_back(client, answer)
    assert who(client) == ada.pk
    assert "expired" in come_back(client, answer).text and "expired" in client.get("/sso/finish").text


def test_a_sign_in_that_was_left_halfway_expires(client, visit, idp, monkeypatch):
    visit(client)
    answer = idp.approve(leave(client), "ada-1")
    monkeypatch.setattr("companion.sso.progress.LIFETIME", 0)
    assert "expired" in client.post("/sso/finish").text and "expired" in come_back(client, answer).text


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"nonce": "another"}, "nonce"),
        ({"aud": "another-client"}, "aud"),
        ({"iss": "https://another.example"}, "iss"),
        ({"exp": 1_000_000}, "expired"),
        ({"publish_key": False}, "signature"),
        ({"sub": "ada-1\x00"}, "who you are"),
    ],
)
def test_a_faulty_id_token_is_refused_with_its_cause(client, visit, idp, ada, changed, cause):
    idp.reissue(**changed)
    assert cause in str(visit(client).context["reason"]) and who(client) is None


def test_only_google_may_leave_the_scheme_out_of_its_issuer(client, visit, idp, ada, monkeypatch):
    idp.reissue(iss=idp.url.removeprefix("http://"))
    assert visit(client).status_code == 400
    monkeypatch.setattr("companion.sso.claims.GOOGLE", idp.url)
    visit(client)
    assert who(client) == ada.pk


def test_the_providers_refusals_are_put_in_words(client, visit, idp):
    state = dict(parse_qsl(urlsplit(leave(client)).query))["state"]
    refusal = {"error": "invalid_scope", "error_description": "<i>No such scope</i>"}
    assert "No such scope" not in client.get("/sso/callback", refusal).text
    assert "&lt;i&gt;No such scope" in client.get("/sso/callback", refusal | {"state": state}).text
    assert "cancelled" in client.get("/sso/callback", {"error": "access_denied"}).text
    idp.changes[TOKEN] = lambda answer: {"access_token": "only", "token_type": "Bearer"}
    assert "no ID token" in visit(client).text
    idp.changes[TOKEN] = lambda answer: Response("Bad gateway", 502)
    assert "error 502" in visit(client).text


def test_a_provider_that_is_down_is_named_and_passwords_still_work(client, configured, owner):
    IdentityProvider.objects.update(issuer=f"http://127.0.0.1:{free_port()}")
    assert "cannot be reached" in client.post("/sso/start").text
    client.post("/sign-in", {"username": "owner", "password": PASSWORD})
    assert who(client) == owner.pk


@pytest.mark.parametrize("path", [DISCOVERY, TOKEN, KEYS])
def test_a_provider_that_hangs_is_given_up_on(client, idp, ada, monkeypatch, path):
    answer = idp.approve(leave(client), "ada-1")
    monkeypatch.setattr("companion.sso.oidc.TIMEOUT", 0.3)
    idp.changes[path] = lambda answer: released.wait(60)
    released = threading.Event()
    page = come_back(client, answer)
    released.set()
    assert "did not answer within" in page.text


def test_another_name_for_the_site_is_explained_before_leaving(client, configured):
    assert "works only at http://testserver" in client.post("/sso/start", headers={"Host": "localhost"}).text


def test_the_session_from_before_the_provider_vouched_cannot_finish_the_sign_in(client, idp, configured, settings):
    answer, earlier = idp.approve(leave(client), "ada-1"), Client()
    earlier.cookies[settings.SESSION_COOKIE_NAME] = client.session.session_key
    assert "Make my account" in come_back(client, answer).text
    assert "expired" in earlier.post("/sso/finish").text and not User.objects.exists()

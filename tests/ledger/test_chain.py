import io
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.models import F
from django.utils import timezone

from companion.accounts.models import SiteSettings
from companion.ledger import chain, erasing
from companion.ledger.budget import over_budget
from companion.ledger.models import Record, Usage
from memory.forgetting.erasing import forget

pytestmark = pytest.mark.django_db


@pytest.fixture
def records(owner, outsider):
    for user in (owner, outsider):
        for number in range(5):
            chain.append(user.pk, "turn", {"message": number})
    return owner.ledger.order_by("sequence")


def verify(*options):
    output = io.StringIO()
    try:
        call_command("ledger", "verify", *options, stdout=output)
    except SystemExit:
        return False, output.getvalue()
    return True, output.getvalue()


def swap(records):
    for old, new in ((2, 99), (3, 2), (99, 3)):
        records.filter(sequence=old).update(sequence=new)


@pytest.mark.parametrize(
    ("tamper", "named"),
    [
        (lambda r: r.filter(sequence=3).update(content='{"message": 9}'), "content of record 3 was altered"),
        (lambda r: r.filter(sequence=3).update(salt=""), "content of record 3 was altered"),
        (lambda r: r.filter(sequence=3).update(message_id=77), "content of record 3 was altered"),
        (lambda r: r.filter(sequence=3).update(digest="0" * 64), "record 3 was altered"),
        (lambda r: r.filter(sequence=3).update(created_at=F("created_at") - timedelta(1)), "record 3 was altered"),
        (lambda r: r.filter(sequence=3).delete(), "record 3 was removed"),
        (lambda r: r.filter(sequence=1).delete(), "record 1 was removed"),
        (swap, "record 2 was altered or moved"),
    ],
)
def test_the_first_tampered_record_is_named(records, owner, tamper, named):
    assert verify()[0]
    tamper(records)
    whole, output = verify()
    assert not whole and output.count("Broken") == 1 and named in output and f"user {owner.pk}:" in output


@pytest.mark.parametrize(("added_again", "named"), [(0, "record 4 was removed"), (2, "rewritten")])
def test_a_cut_or_rewritten_tail_shows_against_saved_heads(records, owner, tmp_path, added_again, named):
    (saved := tmp_path / "heads").write_text(verify()[1])
    assert verify("--against", saved)[0]
    records.filter(sequence__gte=4).delete()
    for _ in range(added_again):
        chain.append(owner.pk, "turn", {})
    assert verify()[0] and named in verify("--against", saved)[1]


def test_old_content_is_erased_and_the_chain_stays_whole(records, monkeypatch):
    SiteSettings(pk=1, ledger_days=7).save()
    erasing.erase_old_content()
    assert not Record.objects.filter(salt="").exists()
    later = timezone.now() + timedelta(8)
    monkeypatch.setattr(timezone, "now", lambda: later)
    erasing.erase_old_content()
    assert set(Record.objects.values_list("salt", "content")) == {("", "")}
    assert verify()[1].splitlines()[-1] == "10 records checked; every chain is whole."


@pytest.mark.django_db(transaction=True)
def test_parallel_turns_never_fork_a_chain(owner):
    def append(number):
        chain.append(owner.pk, "turn", {"message": number})
        connection.close()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(append, range(60)))
    assert (verdict := chain.verify()).checked == 60 and not verdict.faults


def test_a_turn_is_explained_until_its_chat_is_forgotten(shelve, ask, owner, signed_in, tables_holding, monkeypatch):
    monkeypatch.setattr("memory.classifiers.gate.DOUBTFUL", -1)  # by spelling alone, the question drowns the fact
    shelve({"fish.md": "Axolotls eat worms."})
    reply, client = ask("I breed axolotls. What do axolotls eat?"), signed_in(owner)
    turn = json.loads(owner.ledger.get(kind="turn").content)
    assert turn["model"] == "scripted" and turn["prompt_tokens"] and turn["searches"][0]["hits"]
    assert "fish.md" in client.get(f"/messages/{reply.pk}/why/").text
    forget(owner, [owner.memories.get().pk])
    assert "Nothing is on record" in client.get(f"/messages/{reply.pk}/why/").text
    assert "ledger_record" not in tables_holding("breed") and verify()[0]


def test_the_daily_budget_ends_a_turn_with_a_sentence(ask, model, admin, signed_in):
    SiteSettings(pk=1, daily_tokens=10).save()
    assert ask("One").status == "ready"
    assert "today’s 10 tokens" in ask("Two").error and len(model.requests) == 1
    assert "Failures: 1 today" in signed_in(admin).get("/manage/usage").text


def test_the_daily_budget_counts_only_a_users_own_tokens_of_today(owner, outsider):
    SiteSettings(pk=1, daily_tokens=10).save()
    Usage.objects.create(user=owner, tokens=10, failed=False, refused=False)
    Usage.objects.create(user=outsider, tokens=10, failed=False, refused=False, at=timezone.now() - timedelta(days=1))
    assert over_budget(owner)
    assert not over_budget(outsider)


def test_a_record_that_is_forged_with_a_fitting_hash_breaks_the_next(records, owner):
    forged = records.get(sequence=3)
    forged.created_at -= timedelta(1)
    records.filter(sequence=3).update(
        created_at=forged.created_at, hash=chain.hash_of(forged, records.get(sequence=2).hash)
    )
    assert chain.verify().faults == {owner.pk: "record 4 was altered or moved"}


def test_the_digest_of_erased_content_cannot_be_matched_by_saying_the_same(owner):
    for _ in range(2):
        chain.append(owner.pk, "turn", {"query": "gout"}, keep_content=False)
    assert len(set(owner.ledger.values_list("digest", flat=True))) == 2

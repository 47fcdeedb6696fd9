from datetime import UTC, datetime

import pytest
from django.utils import timezone

from companion.accounts.erasure import delete_account
from companion.accounts.models import SiteSettings
from companion.ledger import budget, usage
from companion.ledger.models import Usage
from companion.providers import choosing
from companion.providers.models import OfferedModel, Provider, Role
from companion.tutor.work import asking_for
from inference.chat import ChatMessage, ChatRequest
from tests.mock_provider import MockProvider

pytestmark = pytest.mark.django_db


def answer(path, body):
    if path.endswith("/embeddings"):
        return {"data": [{"embedding": [3, 4]}]}
    return {"choices": [{"message": {"content": "{}"}}], "usage": {"prompt_tokens": 700, "completion_tokens": 7}}


def today():
    return {chart.title: chart.latest for chart in usage.charts()}


def test_every_kind_of_call_is_counted_and_totals_outlive_an_account(ask, owner, admin, signed_in, settings):
    with MockProvider(answer) as server:
        provider = Provider.objects.create(name="Far", url=server.url)
        Role.objects.create(name="distilling", model=OfferedModel.objects.create(provider=provider, name="big"))
        settings.DISTILLING_MODEL = "companion.providers.choosing.distilling_model"
        ask("I keep goats.")
        memory_calls = len(server.requests)
        choosing.embedder_for(OfferedModel(provider=provider, name="small")).embed(["Some words."], "query")
        office = signed_in(admin)
        office.post(f"/manage/providers/{provider.pk}/models/{provider.offered.get().pk}/test")
    with asking_for(owner, background=True) as asker:
        asker.model.complete(ChatRequest([ChatMessage("user", "Write a question.")]))

    spent = {row.purpose: row.today for row in office.get("/manage/usage").context["spending"]}
    assert all(spent.values()) and spent["Memory and summaries"] == 707 * memory_calls
    before = today()
    assert (before["Replies"], before["Tokens"]) == (1, sum(spent.values()))
    delete_account(owner)
    assert today() == before


def test_the_daily_budget_renews_at_the_users_own_midnight(owner, monkeypatch):
    SiteSettings(pk=1, daily_tokens=10).save()
    Usage.objects.create(user=owner, tokens=10, failed=False, refused=False, at=datetime(2030, 1, 1, 14, tzinfo=UTC))
    monkeypatch.setattr(timezone, "now", lambda: datetime(2030, 1, 1, 16, tzinfo=UTC))
    assert budget.over_budget(owner)
    owner.time_zone = "Asia/Tokyo"
    assert not budget.over_budget(owner)

"""The web process tells the model server whom each call is for, and one user's calls hold up nobody else."""

import asyncio
import threading
from types import SimpleNamespace

import httpx
import pytest
from django.http import HttpResponse

from common.consumers import in_thread
from common.database import release_connection
from companion.accounts.tokens import issue_token
from companion.asgi import application
from companion.doors import mcp_tools
from companion.middleware import Pages
from inference.callers import current_caller
from rag.checking.api import VerifyOut

pytestmark = pytest.mark.django_db(transaction=True)

FLOOD = 40  # more than asyncio's default pool has threads on any machine


@pytest.fixture
def headers(owner, outsider):
    return {user: {"authorization": f"Bearer {issue_token(user, 'test')}"} for user in (owner, outsider)}


@pytest.fixture
def checks(monkeypatch):
    """Stands in for the check, and answers with the caller. The text "slow" waits until the test ends."""
    state = SimpleNamespace(waiting=[], released=threading.Event())

    def report(text, scope):
        if text == "slow":
            release_connection()  # as the real check does
            state.waiting.append(text)
            state.released.wait(60)
        return VerifyOut(sentences=[], problem=current_caller())

    monkeypatch.setattr("rag.checking.api.report", report)
    monkeypatch.setattr(mcp_tools, "report", report)
    yield state
    state.released.set()


async def over_mcp(text, headers):
    return (await mcp_tools.verify(text, SimpleNamespace(headers=headers))).problem


async def over_http(text, headers):
    async with httpx.AsyncClient(transport=httpx.ASGITransport(application), base_url="http://localhost") as client:
        response = await client.post("/api/v1/verify", json={"text": text}, headers=headers)
    return response.json()["problem"]


def test_a_page_calls_models_as_its_user(rf, owner):
    def view(request):
        return HttpResponse(current_caller())

    request = rf.get("/")
    request.user = owner
    assert Pages(view)(request).text == str(owner.pk)
    assert current_caller() == ""


@pytest.mark.parametrize("verify", [over_mcp, over_http])
async def test_a_program_calls_models_as_its_user(verify, checks, headers, owner, outsider):
    for user in (owner, outsider):
        assert await asyncio.create_task(verify("quick", headers[user])) == str(user.pk)


@pytest.mark.parametrize(("verify", "running"), [(over_mcp, mcp_tools.CALLS_AT_ONCE), (over_http, FLOOD)])
async def test_a_flood_of_checks_holds_up_nobody_else(verify, running, checks, headers, owner, outsider):
    flood = asyncio.gather(*(verify("slow", headers[owner]) for _ in range(FLOOD)))
    try:
        async with asyncio.timeout(30):
            while len(checks.waiting) < running:
                await asyncio.sleep(0.01)
            assert await in_thread(lambda: "free") == "free"
            assert await verify("quick", headers[outsider]) == str(outsider.pk)
        assert len(checks.waiting) == running
    finally:
        checks.released.set()
        await flood

"""What a user's settings and a token's limits keep from the MCP tools."""

from types import SimpleNamespace

import pytest
from asgiref.sync import async_to_sync
from mcp.server.mcpserver.exceptions import ToolError

from companion.accounts.tokens import issue_token
from companion.doors import mcp_tools
from memory.editing import add_memory
from memory.preferences import set_memory_mode

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def call(owner):
    """call(tool, argument) uses a new token of the owner's, with any limits that are given."""

    def result_of(tool, argument, **limits):
        context = SimpleNamespace(headers={"authorization": f"Bearer {issue_token(owner, 'test', **limits)}"})
        return async_to_sync(tool)(argument, context)

    return result_of


def test_a_local_only_memory_is_not_found(call, owner):
    add_memory(owner, "Keeps a diary", local_only=True)
    add_memory(owner, "Keeps goats")
    assert [one["text"] for one in call(mcp_tools.search_memories, "keeps")] == ["Keeps goats"]


def test_nothing_is_added_while_learning_is_paused(call, owner):
    set_memory_mode(owner, "paused")
    with pytest.raises(ToolError, match="paused"):
        call(mcp_tools.add_memory, "Keeps goats")


def test_while_memory_is_off_nothing_is_found_but_forgetting_works(call, owner):
    memory = add_memory(owner, "Keeps goats")
    set_memory_mode(owner, "off")
    with pytest.raises(ToolError, match="switched memory off"):
        call(mcp_tools.search_memories, "goats")
    assert call(mcp_tools.forget_memory, memory.pk) == "It is forgotten."


@pytest.mark.parametrize("tool", [mcp_tools.search_library, mcp_tools.verify])
def test_a_token_limited_to_tags_does_not_reach_the_library(call, tool):
    with pytest.raises(ToolError, match="only the memories tagged"):
        call(tool, "Goats climb.", tags=["code"])

"""Serves MCP at /mcp, without sessions, so that any web process can take any request. The SDK loads at first use."""

import asyncio
from importlib import import_module
from typing import Any

from common.consumers import in_thread
from companion.accounts.tokens import find_token


class WithMcp:
    def __init__(self, application: Any) -> None:
        self._application = application
        self._starting = asyncio.Lock()
        self._manager: Any = None

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["path"].rstrip("/") != "/mcp":
            await self._application(scope, receive, send)
        elif await in_thread(
            find_token, dict(scope["headers"]).get(b"authorization", b"").decode("latin-1").partition(" ")[2]
        ):
            await (await self._started()).handle_request(scope, receive, send)
        else:
            headers = [(b"www-authenticate", b"Bearer"), (b"content-type", b"application/json")]
            await send({"type": "http.response.start", "status": 401, "headers": headers})
            await send(
                {
                    "type": "http.response.body",
                    "body": b'{"detail": "Send an API token as `Authorization: Bearer TOKEN`."}',
                }
            )

    async def _started(self) -> Any:
        async with self._starting:
            if not self._manager:
                server = (await asyncio.to_thread(import_module, "companion.doors.mcp_tools")).server
                from mcp.server.transport_security import TransportSecuritySettings

                # The check of the Host header protects servers that ask for no token.
                unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
                server.streamable_http_app(json_response=True, stateless_http=True, transport_security=unchecked)
                ready = asyncio.Event()
                self._running = asyncio.create_task(
                    _run(server.session_manager, ready)
                )  # Daphne has no lifespan events
                await ready.wait()
                self._manager = server.session_manager
        return self._manager


async def _run(manager: Any, ready: asyncio.Event) -> None:
    async with manager.run():
        ready.set()
        await asyncio.Future()

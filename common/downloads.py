import asyncio
from collections.abc import AsyncIterator
from typing import IO

from django.core.handlers.asgi import ASGIRequest
from django.http import FileResponse, HttpRequest

BLOCK = 1 << 18


def download(
    request: HttpRequest, file: IO[bytes], name: str, content_type: str = "application/octet-stream"
) -> FileResponse:
    """The file as an inert attachment. Under ASGI, Django by itself would read all of it into memory first."""

    async def blocks() -> AsyncIterator[bytes]:
        while block := await asyncio.to_thread(file.read, BLOCK):
            yield block

    response = FileResponse(file, as_attachment=True, filename=name, content_type=content_type)
    response["Content-Security-Policy"] = "sandbox; default-src 'none'"
    response["Cache-Control"] = "private, no-store"
    if isinstance(request, ASGIRequest):
        response.streaming_content = blocks()
    return response

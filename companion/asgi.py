import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "companion.settings")
django_application = get_asgi_application()

# These need Django to be set up first.
from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402
from channels.sessions import CookieMiddleware  # noqa: E402

from companion.api_handler import with_api_handler  # noqa: E402
from companion.doors.mcp import WithMcp  # noqa: E402
from companion.origins import SameOriginOnly  # noqa: E402
from companion.static_files import with_static_files  # noqa: E402
from companion.urls import socket_patterns  # noqa: E402

application = ProtocolTypeRouter(
    {
        "http": WithMcp(with_api_handler(with_static_files(django_application))),
        "websocket": SameOriginOnly(CookieMiddleware(URLRouter(socket_patterns))),
    }
)

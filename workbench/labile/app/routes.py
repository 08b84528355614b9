"""What the server answers: Panel's routes that the pages need, adjusted for a crowd."""

import asyncio
import sys
from collections.abc import Collection
from typing import Any

from bokeh.server.views.autoload_js_handler import AutoloadJsHandler
from bokeh.server.views.doc_handler import DocHandler
from bokeh.server.views.metadata_handler import MetadataHandler
from panel.io.resources import LOCAL_DIST, patch_model_css
from panel.io.server import ComponentResourceHandler
from tornado.web import RequestHandler
from tornado.websocket import WebSocketHandler

from labile import pacing
from labile.app.origins import host_and_port

BETWEEN_PAGES_S = 0.01
# They put a page into another site, or serve files from beside any loaded module.
_UNUSED = (AutoloadJsHandler, MetadataHandler, ComponentResourceHandler)


class OriginCheck(RequestHandler):
    """Tells a page whose websocket failed if its origin was the cause. A browser will not say."""

    def initialize(self, origins: Collection[str]) -> None:
        self._origins = origins

    def get(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.write({"accepted": host_and_port(self.get_argument("of", "")) in self._origins})


def adjust(server: Any, origins: Collection[str]) -> None:
    router = server._tornado.wildcard_router
    router.rules = [rule for rule in router.rules if not issubclass(rule.target, _UNUSED)]
    additions = {WebSocketHandler: _socket(origins), DocHandler: _page()}
    for rule in router.rules:
        for kind, addition in additions.items():
            if issubclass(rule.target, kind):
                rule.target = type(rule.target.__name__, (addition, rule.target), {})


def _socket(origins: Collection[str]) -> type:
    class Socket(WebSocketHandler):
        connection: Any

        async def get(self, *args: Any, **kwargs: Any) -> None:
            # Tornado skips its check where the origin is the request's own host. Any site can
            # arrange that, by pointing its name at this machine.
            origin = self.request.headers.get("Origin")
            if origin is None or self.check_origin(origin):
                await super().get(*args, **kwargs)
                return
            print(f"Refused a page from {origin!r}. --allow-origin lets one in.", file=sys.stderr)
            self.set_status(403)

        def check_origin(self, origin: str) -> bool:
            return host_and_port(origin) in origins

        def on_message(self, message: str | bytes) -> Any:
            self.set_nodelay(True)  # Nagle's algorithm holds each small frame back for 40 ms.
            if self.connection:
                _use_own_styles(self.connection.session.document)
            return super().on_message(message)

        def on_close(self) -> None:
            if self.connection:  # A page that comes back loads anew, so this one can go now.
                self.connection.session.request_expiration()
            super().on_close()
            self.connection = None  # A failed write closes again, and the session has gone.

    return Socket


def _use_own_styles(document: Any) -> None:
    """Panel points styles away from its CDN only as it writes a page's HTML.

    A session that has expired while its page was loading is built again without that.
    """
    if "dist_url" not in document.template_variables:
        document.template_variables["dist_url"] = LOCAL_DIST
        for root in document.roots:
            patch_model_css(root, LOCAL_DIST)


def _page() -> type:
    one_at_a_time = asyncio.Lock()

    class Page(RequestHandler):
        async def get(self, *args: str, **kwargs: str) -> None:
            # With these, an address could name another tab's session, or a host for scripts.
            for name in [name for name in self.request.arguments if name.startswith("bokeh-")]:
                del self.request.arguments[name]
            # When a class arrives at once, those who are in get a word between two pages.
            async with one_at_a_time:
                with pacing.right_of_way():
                    await super().get(*args, **kwargs)  # type: ignore[misc]
                if not self._finished:  # A redirect has been sent already.
                    self.finish()
                await asyncio.sleep(BETWEEN_PAGES_S)

    return Page

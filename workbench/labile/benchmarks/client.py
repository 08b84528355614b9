"""A tab without a browser. It fetches a page and speaks Bokeh's protocol, and draws nothing."""

import asyncio
import base64
import json
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urljoin, urlsplit

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import WebSocketClientConnection, WebSocketClosedError, websocket_connect

Model = dict[str, Any]  # Its attributes, with its `id` and `kind`.
PATIENCE_S = 180
_LARGEST_MESSAGE = 200_000_000
_PIECE = 1_500_000


class Client:
    """A component's own values, such as its `html`, are in a model apart: its `data`."""

    def __init__(self) -> None:
        self.models: dict[str, Model] = {}
        self.frames = 0
        self._socket: WebSocketClientConnection
        self._awaited: dict[asyncio.Future[Any], Callable[[Model, str, Any], object]] = {}
        self._receipt: Model = {}

    async def join(self, url: str, *, cached: bool = False) -> None:
        """Load a page. Unless they are `cached`, its scripts and styles are fetched too."""
        page = (await _fetch(url)).decode()
        if not cached:
            await _fetch_all(url, re.findall(r'<(?:script|link)[^>]* (?:src|href)="([^"]+)"', page))
        await self.connect(url, re.findall(r'"token":\s*"([^"]+)"', page)[0], cached=cached)

    async def connect(self, url: str, token: str, *, cached: bool = False) -> None:
        """Open the websocket of the session that a page's token names."""
        parts, self.token = urlsplit(url), token
        request = HTTPRequest(
            f"ws://{parts.netloc}{parts.path.rstrip('/')}/ws",
            headers={"Origin": f"http://{parts.netloc}"},
            request_timeout=PATIENCE_S,
        )
        self._socket = await websocket_connect(
            request, subprotocols=["bokeh", token], max_message_size=_LARGEST_MESSAGE
        )
        self._socket.protocol.set_nodelay(True)  # type: ignore[union-attr]
        await self._receive()
        self._send("PULL-DOC-REQ", {})
        while "doc" not in (content := await self._receive()):
            pass
        self._learn(content)
        if not cached:
            await _fetch_all(url, [each["url"] for each in self.all(kind="ImportedStyleSheet")])
        self._event("document_ready")
        receipt = next(self.all(class_name="Receipt"), None)
        if receipt:
            self._receipt = receipt
            self.tell(receipt, self.data(receipt).get("frame", 0))
        self._listening = asyncio.create_task(self._listen())

    def close(self) -> None:
        self._listening.cancel()
        self._socket.close()

    def all(self, **wanted: object) -> Iterator[Model]:
        return (each for each in self.models.values() if wanted.items() <= each.items())

    def one(self, **wanted: object) -> Model:
        found = next(self.all(**wanted), None)
        if not found:
            raise LookupError(f"The page has nothing with {wanted}.")
        return found

    def data(self, component: Model) -> Model:
        return self.models[component["data"]["id"]]

    def press(self, label: str) -> None:
        self._event("button_click", model={"id": self.one(label=label)["id"]})

    def set(self, model: Model, attribute: str, value: object) -> None:
        change = {"model": {"id": model["id"]}, "attr": attribute, "new": value}
        self._send("PATCH-DOC", {"events": [{"kind": "ModelChanged", **change}]})

    def tell(self, component: Model, data: object) -> None:
        """Send what a component's script would."""
        self._event("data_event", model={"id": component["id"]}, data=data)

    def upload(self, name: str, data: bytes) -> None:
        upload = self.one(class_name="Upload")
        for at in range(0, len(data), _PIECE):
            self.tell(upload, [name, len(data), at, base64.b64encode(data[at:][:_PIECE]).decode()])

    def change(self, fits: Callable[[Model, str, Any], object]) -> asyncio.Future[Any]:
        """Watch from now on for a change that fits, given its model, attribute and new value."""
        future = asyncio.get_running_loop().create_future()
        self._awaited[future] = fits
        future.add_done_callback(self._awaited.pop)
        return asyncio.ensure_future(asyncio.wait_for(future, PATIENCE_S))

    def text(self, part: str) -> asyncio.Future[Any]:
        """Watch from now on for new markup that has some text in it."""
        return self.change(lambda _, attribute, new: attribute == "html" and part in new)

    def _event(self, name: str, **values: object) -> None:
        entries = {"type": "map", "entries": list(values.items())}
        event = {"type": "event", "name": name, "values": entries}
        sent = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}
        self._send("PATCH-DOC", {"events": [sent]})

    def _send(self, kind: str, content: object) -> None:
        for part in ({"msgid": "0", "msgtype": kind}, {}, content):
            self._socket.write_message(json.dumps(part)).add_done_callback(_ignore)

    async def _receive(self) -> dict[str, Any]:
        async def part() -> Any:
            message = await self._socket.read_message()
            if message is None:
                raise WebSocketClosedError
            return message

        header, _, content = json.loads(await part()), await part(), json.loads(await part())
        for _ in range(2 * header.get("num_buffers", 0)):
            await part()
        if header["msgtype"] == "ERROR":
            raise RuntimeError(f"The server answered with an error: {content['text']}")
        return dict(content)

    async def _listen(self) -> None:
        try:
            while True:
                for event in (await self._receive()).get("events", ()):
                    if event["kind"] == "ModelChanged":
                        self._changed(event["model"]["id"], event["attr"], event["new"])
        except Exception as error:
            for future in self._awaited:
                if not future.done():
                    future.set_exception(error)
            raise

    def _changed(self, key: str, attribute: str, new: Any) -> None:
        self._learn(new)
        model = self.models.setdefault(key, {"id": key})
        for future, fits in self._awaited.items():
            if not future.done() and fits(model, attribute, new):
                future.set_result(new)
        model[attribute] = new
        if attribute == "frame" and self._receipt and model is self.data(self._receipt):
            self.frames += 1
            self.tell(self._receipt, new)

    def _learn(self, value: Any) -> None:
        if isinstance(value, dict):
            if value.get("type") == "object" and "id" in value:
                own = {"id": value["id"], "kind": value["name"].rpartition(".")[2]}
                self.models[value["id"]] = value.get("attributes", {}) | own
            value = list(value.values())
        if isinstance(value, list):
            for each in value:
                self._learn(each)


def _ignore(write: asyncio.Future[None]) -> None:
    """A write fails only once the socket has closed, which reading reports."""
    if not write.cancelled():
        write.exception()


async def _fetch(url: str) -> bytes:
    client = AsyncHTTPClient(max_clients=200)
    return (await client.fetch(url, connect_timeout=PATIENCE_S, request_timeout=PATIENCE_S)).body


async def _fetch_all(page: str, links: list[str]) -> None:
    """Fetch a page's files six at a time, as a browser does."""
    urls = list(dict.fromkeys(urljoin(page, link) for link in links))
    foreign = [url for url in urls if urlsplit(url).netloc != urlsplit(page).netloc]
    if foreign:
        raise RuntimeError(f"The page asks for {foreign[0]}, which is on another host.")

    async def fetch_some(some: list[str]) -> None:
        for url in some:
            await _fetch(url)

    await asyncio.gather(*(fetch_some(urls[first::6]) for first in range(6)))

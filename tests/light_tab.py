"""A tab without a browser: it speaks Bokeh's protocol, clicks, and draws nothing."""

import asyncio
import json
import re
import secrets
from concurrent.futures import ThreadPoolExecutor

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

_PAGES = ("Data", "Search", "Clusters", "Kernels", "Evaluate", "Export", "Project")
START = {"Search": "Start search", "Clusters": "Find clusters", "Kernels": "Learn kernels"}
UNDER_WAY = "status.{0,60}(Getting ready|Searching|Best gap|Clustering|so far|Learning|explain)"
_PATIENCE = 300  # seconds, which only end a run that hangs


def visit(url, pages, until):
    """In a tab for each of `pages`: start its run, wait for a text to match `until`, and close."""

    async def one(page):
        tab = await _LightTab.open(url)
        await tab.go(page)
        await tab.click(START[page])
        found = await tab.text(until)
        tab.socket.protocol.stream.close()  # with whatever is still on its way
        return found

    async def together():
        return await asyncio.wait_for(asyncio.gather(*map(one, pages)), _PATIENCE)

    with ThreadPoolExecutor(1) as thread:  # Playwright has this thread's event loop
        return thread.submit(asyncio.run, together()).result()


class _LightTab:
    def __init__(self, socket):
        self.socket, self._components = socket, {}

    @classmethod
    async def open(cls, url):
        page = await AsyncHTTPClient().fetch(_request(url))
        token = re.search(r'"token": ?"([^"]+)"', page.body.decode())[1]
        address = _request(f"{url.replace('http', 'ws', 1)}ws")
        options = {"subprotocols": ["bokeh", token], "max_message_size": 1 << 28}
        tab = cls(await websocket_connect(address, **options))
        await tab.text("ACK")
        tab._send("PULL-DOC-REQ", {})
        connection = await tab._component("Connection")
        secret = {"secret": secrets.token_hex(32)}
        tab._event("data_event", model={"id": connection["id"]}, data=_map(secret))
        tab._event("document_ready")
        return tab

    async def go(self, page):
        menu = (await self._component("TabMenu"))["attributes"]["data"]
        change = {"model": {"id": menu["id"]}, "attr": "active", "new": _PAGES.index(page)}
        self._send("PATCH-DOC", {"events": [{"kind": "ModelChanged", **change}]})

    async def click(self, label):
        button = await self._component(label)
        self._event("dom_event", model={"id": button["id"]}, node="click", data=_map({}))

    async def text(self, pattern):
        while not (found := re.search(pattern, str(json.loads(await self._receive())))):
            pass
        return found[0]

    async def _component(self, name):
        """The first with that label or, if it has none, of that class."""
        while name not in self._components:
            json.loads(await self._receive(), object_hook=self._note)
        return self._components[name]

    def _note(self, model):
        attributes = model.get("attributes", {})
        if "class_name" in attributes:
            label = attributes["data"].get("attributes", {}).get("label")
            self._components.setdefault(label or attributes["class_name"], model)
        return model

    async def _receive(self):
        message = await self.socket.read_message()
        assert message is not None, "the server closed the connection"
        message = message if isinstance(message, str) else "{}"
        assert not (failure := re.search(r"(Traceback \(most|Something went).*", message)), failure[
            0
        ]
        return message

    def _event(self, name, **values):
        event = {"type": "event", "name": name, "values": _map(values)}
        sent = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}
        self._send("PATCH-DOC", {"events": [sent]})

    def _send(self, kind, content):
        for part in {"msgid": secrets.token_hex(8), "msgtype": kind}, {}, content:
            self.socket.write_message(json.dumps(part))


def _request(url):
    return HTTPRequest(url, connect_timeout=_PATIENCE, request_timeout=_PATIENCE)


def _map(entries):
    return {"type": "map", "entries": list(entries.items())}

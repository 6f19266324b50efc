"""A website on loopback that serves a dict of pages and records its requests."""

import ssl
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import Message
from typing import Any

import trustme

from tests.support.loopback import LoopbackServer, QuietHandler


@dataclass(frozen=True)
class RecordedRequest:
    """One request. `path` includes the query; header names match in any letter case."""

    method: str
    path: str
    headers: Message
    body: str
    time: float = field(default_factory=time.monotonic)

    @property
    def cookies(self) -> dict[str, str]:
        pairs = (pair.strip().partition("=") for pair in self.headers.get("Cookie", "").split(";"))
        return {name: value for name, _, value in pairs if name}


type Response = str | bytes | dict[str, Any]
"""A body, or a dict with any of `status`, `headers`, `body` and `delay` (seconds)."""

type Page = Response | Callable[[RecordedRequest], Response]

NOT_FOUND: Response = {"status": 404, "body": "<title>Not found</title>"}


class Site(LoopbackServer):
    """A key of `pages` matches with or without the query. Tests may change `pages` at any time."""

    def __init__(self, pages: dict[str, Page], host: str, authority: trustme.CA | None) -> None:
        super().__init__(PageHandler, host)
        self.pages = pages
        self.requests: list[RecordedRequest] = []
        self.origin = f"{'https' if authority else 'http'}://{host}:{self.port}"
        if authority:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            authority.issue_cert(host).configure_cert(context)
            # Do the handshake on the request's thread, so that an idle connection blocks no other.
            self.socket = context.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )

    def build_url(self, path: str = "/") -> str:
        return self.origin + path

    def get_requests(self, path: str) -> list[RecordedRequest]:
        return [
            request
            for request in self.requests
            if path in (request.path, request.path.partition("?")[0])
        ]

    def handle_page_request(self, request: RecordedRequest) -> dict[str, Any]:
        self.requests.append(request)
        page = self.pages.get(
            request.path, self.pages.get(request.path.partition("?")[0], NOT_FOUND)
        )
        response = page(request) if callable(page) else page
        return response if isinstance(response, dict) else {"body": response}


class PageHandler(QuietHandler):
    protocol_version = "HTTP/1.1"
    server: Site

    def do_GET(self) -> None:
        response = self.server.handle_page_request(
            RecordedRequest(self.command, self.path, self.headers, self.read_body())
        )
        self.server.stopping.wait(response.get("delay", 0))
        body = response.get("body", "")
        self.send_complete_response(
            response.get("status", 200),
            response.get("headers", {}),
            body.encode() if isinstance(body, str) else body,
        )

    do_HEAD = do_OPTIONS = do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

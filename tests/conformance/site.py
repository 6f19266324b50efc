"""Serves the pages of one conformance case on loopback and records the requests."""

import base64
import html
import json
import re
import socket
import threading
from contextlib import ExitStack
from typing import Any, Self

from tests.support.loopback import LoopbackServer, QuietHandler
from tests.support.site import NOT_FOUND, RecordedRequest

type Table = dict[str, Any]

AUTOMATIC_PATHS = ("/robots.txt", "/favicon.ico")


class CaseSite(ExitStack):
    """Two servers for one table of pages, and a reserved port that refuses connections.

    `requests` is keyed by "/path?query", "{{other}}/path" or "proxy:/path".
    """

    def __init__(self, case: Table) -> None:
        super().__init__()
        self.pages: dict[str, Table] = case.get("pages", {})
        self.proxy_credentials: str | None = case.get("proxy_login")
        self.requests: dict[str, list[RecordedRequest]] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        origin = self.enter_context(CaseServer("127.0.0.1", self, prefix=""))
        other = self.enter_context(CaseServer("127.0.0.2", self, prefix="{{other}}"))
        closed_socket = self.enter_context(socket.socket())
        closed_socket.bind(("127.0.0.1", 0))
        self.placeholders = {
            "{{origin}}": f"http://127.0.0.1:{origin.port}",
            "{{other}}": f"http://127.0.0.2:{other.port}",
            "{{closed}}": f"http://127.0.0.1:{closed_socket.getsockname()[1]}",
            ":{{port}}": f":{origin.port}",
            ":{{other_port}}": f":{other.port}",
        }
        return self

    def expand_placeholders(self, text: str) -> str:
        """Replace placeholders with this site's addresses."""
        for placeholder, address in self.placeholders.items():
            text = text.replace(placeholder, address)
        return text

    def restore_placeholders(self, text: str) -> str:
        """Replace this site's addresses with placeholders."""
        for placeholder, address in self.placeholders.items():
            text = re.sub(re.escape(address) + r"(?!\d)", placeholder, text)
        return text

    def record_request(self, name: str, request: RecordedRequest) -> int:
        """Record `request`, and return the number of requests for `name` so far."""
        with self._lock:
            self.requests.setdefault(name, []).append(request)
            return len(self.requests[name])

    def get_page(self, target: str) -> Table:
        path = target.partition("?")[0]
        fallback = NOT_FOUND if path in AUTOMATIC_PATHS else self.pages.get("*", NOT_FOUND)
        return self.pages.get(target, self.pages.get(path, fallback))


class CaseServer(LoopbackServer):
    def __init__(self, host: str, site: CaseSite, prefix: str) -> None:
        super().__init__(CaseHandler, host)
        self.site = site
        self.prefix = prefix


class CaseHandler(QuietHandler):
    server: CaseServer

    def do_GET(self) -> None:
        site, target, prefix = self.server.site, self.path, self.server.prefix
        body = self.read_body()
        if not target.startswith("/"):  # A proxy request: respond directly, never forward.
            if not self.has_valid_proxy_credentials():
                challenge = {"Proxy-Authenticate": 'Basic realm="proxy"', "Connection": "close"}
                self.send_complete_response(407, challenge, b"")
                return
            target, prefix = target.removeprefix(site.placeholders["{{origin}}"]), "proxy:"
        request = RecordedRequest(self.command, target, self.headers, body)
        attempt = site.record_request(prefix + target, request)
        page, stopping = site.get_page(target), self.server.stopping
        if attempt <= len(statuses := page.get("statuses_first", [])):
            self.send_page({"status": statuses[attempt - 1], "body": "<p>Error</p>"}, request)
        elif attempt <= page.get("stall_first", 0):
            stopping.wait()
        elif attempt > page.get("drop_first", 0) and not stopping.wait(page.get("delay", 0)):
            self.send_page(page, request)

    do_HEAD = do_OPTIONS = do_POST = do_GET

    def has_valid_proxy_credentials(self) -> bool:
        credentials = self.server.site.proxy_credentials
        header = self.headers.get("Proxy-Authorization")
        if credentials is None:
            return True
        return header == "Basic " + base64.b64encode(credentials.encode()).decode()

    def send_header(self, keyword: str, value: str) -> None:
        super().send_header(keyword, self.server.site.expand_placeholders(value))

    def send_page(self, page: Table, request: RecordedRequest) -> None:
        encoding = page.get("encoding", "utf-8")
        text = self.server.site.expand_placeholders(page.get("body", ""))
        if "echo" in page:
            text += format_echo(request, page["echo"])
        headers = {"Content-Type": f"text/html; charset={encoding}", "Connection": "close"}
        self.send_complete_response(
            page.get("status", 200), headers | page.get("headers", {}), text.encode(encoding)
        )


def format_echo(request: RecordedRequest, header_names: list[str]) -> str:
    fields = {"method": request.method, "body": request.body, "cookies": request.cookies}
    fields |= {name: request.headers.get(name) for name in header_names}
    return f'<pre id="echo">{html.escape(json.dumps(fields))}</pre>'

"""Runs `scrapy serve`, and sends it requests."""

import json
import os
import re
import signal
from contextlib import closing
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPConnection
from typing import Any, Self

from apify_client import ApifyClient
from playwright.sync_api import Browser, Playwright

from legacy_crawler.browser.options import find_browser_on_path
from legacy_crawler.runner.detached import DetachedProcess
from legacy_crawler.store import Store
from tests.support.commands import Scrapy
from tests.support.stored_runs import create_stored_run
from tests.support.waiting import wait_until

TOKEN = "token-of-the-tests"


def launch_chromium(playwright: Playwright) -> Browser:
    """Launch the browser in which tests use the console."""
    path = os.environ.get("LEGACY_BROWSER") or find_browser_on_path()
    return playwright.chromium.launch(executable_path=path)


@dataclass(frozen=True)
class HttpResponse:
    status: int
    headers: Message
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def data(self) -> Any:
        assert self.status < 300, self.body
        return self.json["data"]

    @property
    def status_and_error_type(self) -> tuple[int, str]:
        return self.status, self.json["error"]["type"]


class Server:
    """Leaving the `with` block ends the server, and the crawls that it leaves running."""

    def __init__(self, scrapy: Scrapy, *options: str, token: str = TOKEN) -> None:
        self.scrapy = scrapy
        self.process = scrapy.start("serve", "--port=0", *options, env={"LEGACY_API_TOKEN": token})
        wait_until(lambda: re.search("Token: |Traceback", self.process.log))
        banner = re.search(r"API: +(http://(\S+))/v2\nToken: +(.+)", self.process.stdout)
        assert banner, self.process.log
        self.origin, self._address, self.token = banner[1], banner[2], token or banner[3]
        self.client = ApifyClient(self.token, api_url=self.origin, max_retries=1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        with self.open_store() as store:
            for info in store.list_runs():
                with closing(store.open_run(info.id)) as run:
                    if process := DetachedProcess(run).find_process():
                        process.kill()

    def stop(self) -> str:
        """Stop the server, and return its output."""
        self.process.send_signal(signal.SIGINT)
        return self.process.wait().log

    def open_store(self) -> Store:
        return Store(self.scrapy.env["LEGACY_STORE"])

    def create_stored_run(self, records: list[dict[str, Any]]) -> str:
        with self.open_store() as store, closing(create_stored_run(store, records)) as run:
            return run.id

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        authenticated: bool = True,
        **headers: str,
    ) -> HttpResponse:
        """A body that is not bytes is sent as JSON."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if authenticated:
            headers["Authorization"] = f"Bearer {self.token}"
        payload = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        with closing(HTTPConnection(self._address, timeout=90)) as connection:
            connection.request(method, path, payload, headers)
            response = connection.getresponse()
            return HttpResponse(response.status, response.headers, response.read())

    def get(self, path: str) -> HttpResponse:
        return self.request("GET", path)

    def post(self, path: str, body: Any = None) -> HttpResponse:
        return self.request("POST", path, body)

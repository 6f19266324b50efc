"""The shared tab: parses downloaded pages and runs workers, with no network access of its own."""

import asyncio
import base64
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Self
from urllib.parse import quote, unquote

import orjson

from legacy_crawler.browser.connection import CdpConnection
from legacy_crawler.browser.interception import InterceptedRequest
from legacy_crawler.browser.tab import BrowserContext, Tab
from legacy_crawler.browser.transport import Json
from legacy_crawler.injected.channel import GRACE_SECONDS, InjectedScript
from legacy_crawler.injected.events import Log, parse_events
from legacy_crawler.injected.parameters import VisitParameters
from legacy_crawler.injected.scripts import Scripts, add_source_name
from legacy_crawler.model.errors import FieldError, UserError
from legacy_crawler.model.load_errors import LoadError
from legacy_crawler.net.header_encoding import decode_header, encode_header_value
from legacy_crawler.net.messages import HttpRequest, HttpResponse

# Secure, for `crypto.subtle`, and reserved, so that it can never be a real site.
SHARED_TAB_URL = "https://crawler.invalid/"
EMPTY_PAGE = HttpResponse(
    SHARED_TAB_URL, 200, [("Content-Type", "text/html; charset=utf-8")], b"<!doctype html>"
)
WORKER_LOAD_TIMEOUT_SECONDS = 10
WATCHDOG_INTERVAL_SECONDS = 0.25
# A page that was abandoned when the run stopped may still be looping.
IDLE_TIMEOUT_SECONDS = 2
# V8 retains the source of each call, and so each page's text, until a forced garbage collection.
GC_THRESHOLD_CHARACTERS = 16_000_000
CALL_OVERHEAD_CHARACTERS = 10_000
# The browser would act on these itself, so scripts get them from `x-crawler-metadata`.
WITHHELD_HEADERS = ("location", "set-cookie", "www-authenticate", "x-crawler-metadata")

type DownloadHandler = Callable[[HttpRequest, Json], Awaitable[tuple[HttpResponse, Json]]]
"""Sends a script's request with its options. Returns the response and additional metadata."""


def encode_script_headers(response: HttpResponse) -> list[tuple[str, str]]:
    """A script's `Headers` holds byte strings, with one byte per character."""
    return [
        (name, encode_header_value(value).decode("latin-1")) for name, value in response.headers
    ]


class SharedTab:
    def __init__(self, tab: Tab, scripts: Scripts, on_log: Callable[[Log], None]) -> None:
        self.script = InjectedScript(tab, scripts)
        self.download_handlers: dict[tuple[int | None, bool], DownloadHandler] = {}
        """By visit id (None outside a visit), and whether the request is for the page itself."""
        self.has_fetch_handler = False
        self._tab = tab
        self._task = scripts.task
        self._on_log = on_log
        self._has_rejected_download = False
        self._charsets = {"utf-8"}
        self._characters_since_gc = 0
        tab.session.handlers["Fetch.requestPaused"] = self._on_request_paused
        tab.session.handlers["Runtime.bindingCalled"] = self._on_worker_log

    @classmethod
    async def open(
        cls, connection: CdpConnection, scripts: Scripts, on_log: Callable[[Log], None]
    ) -> Self:
        tab = await Tab.open(await BrowserContext.open(connection))
        shared_tab = cls(tab, scripts, on_log)
        tab.session.post_command("Fetch.enable")
        await tab.call_setup_command("Runtime.getIsolateId")
        loaded = asyncio.Event()
        tab.session.handlers["Page.loadEventFired"] = lambda _: loaded.set()
        tab.session.lost.add_done_callback(lambda _: loaded.set())
        await tab.call_setup_command("Page.navigate", url=SHARED_TAB_URL)
        await loaded.wait()
        await tab.evaluate_expression(scripts.for_shared_tab)
        tab.session.post_command("Runtime.addBinding", name="writeWorkerLog")
        return shared_tab

    @property
    def is_lost(self) -> bool:
        return self._tab.is_lost

    async def load_workers(self, sources: list[str]) -> list[FieldError]:
        field_errors: list[FieldError] = []
        for index, source in enumerate(sources):
            field = f"workers[{index}]"
            self._has_rejected_download = False
            try:
                async with asyncio.timeout(WORKER_LOAD_TIMEOUT_SECONDS):
                    error_message = await self.script.call_entry_point(
                        "loadWorker", add_source_name(source, field)
                    )
            except TimeoutError:
                timeout_error = FieldError(
                    field, f"was still loading after {WORKER_LOAD_TIMEOUT_SECONDS} s"
                )
                return [*field_errors, timeout_error]
            # Validation has no network access, so a failed download is not the module's error.
            if error_message and not self._has_rejected_download:
                field_errors.append(FieldError(field, error_message))
        self.has_fetch_handler = await self.script.call_entry_point("hasFetchHandler")
        return field_errors

    async def run_lifecycle_handler(self, handler: str) -> None:
        """Call the workers' `start` or `end`."""
        if handler == "end" and not await self._tab.is_responsive(IDLE_TIMEOUT_SECONDS):
            self._tab.terminate_script()
        try:
            async with asyncio.timeout(self._task.page_function_timeout / 1000 or None):
                error_message = await self.script.call_entry_point("runLifecycleHandlers", handler)
        except TimeoutError:
            error_message = "it did not finish within pageFunctionTimeout"
        if error_message:
            raise UserError(f"A worker's {handler} handler failed: {error_message}")

    def start_watchdog(self) -> None:
        """Terminate scripts that block the tab. The injected script enforces other timeouts."""
        timeout_milliseconds = (
            self._fetch_timeout[1] if self.has_fetch_handler else self._task.page_function_timeout
        )
        if timeout_milliseconds:
            self._tab.context.connection.run_in_background(
                self._run_watchdog(timeout_milliseconds / 1000)
            )

    async def fetch_through_workers(
        self,
        visit_id: int,
        request: HttpRequest,
        send: Callable[[HttpRequest], Awaitable[HttpResponse]],
    ) -> HttpResponse:
        """Download a page through the workers' `request` handlers."""
        failure: LoadError | None = None
        loaded_url = request.url

        async def download(modified: HttpRequest, options: Json) -> tuple[HttpResponse, Json]:
            nonlocal failure, loaded_url
            try:
                response = await send(
                    replace(modified, url=request.url) if options["isSameUrl"] else modified
                )
            except LoadError as error:
                failure = error
                raise
            loaded_url = response.url
            return response, {}

        page = {
            "url": request.url,
            "method": request.method,
            "headers": dict(request.headers),
            "body": request.body.decode(errors="replace") or None,
            "redirect": "follow" if request.follows_redirects else "manual",
        }
        self.download_handlers[visit_id, True] = download
        try:
            text = await self.script.call_entry_point(
                "fetchPage", visit_id, page, self._fetch_timeout
            )
        finally:
            del self.download_handlers[visit_id, True]
        result = orjson.loads(text)
        if error := result.get("error"):
            # A download error that the workers only rethrew is an ordinary load error.
            raise (
                failure
                if failure and str(failure) in error
                else LoadError(error, is_permanent=True)
            )
        headers = [
            decode_header(name.encode(), value.encode("latin-1"))
            for name, value in result["headers"]
        ]
        body = base64.b64decode(result["body"])
        return HttpResponse(result["url"] or loaded_url, result["status"], headers, body)

    async def begin_visit(self, parameters: VisitParameters, source: Json) -> str:
        """Parse a page and start its visit. Return the first batch of events."""
        if source["charset"] not in self._charsets:
            await self.script.call_entry_point("loadCharset", source["charset"])
            self._charsets.add(source["charset"])
        self._characters_since_gc += len(source["text"]) + CALL_OVERHEAD_CHARACTERS
        if self._characters_since_gc > GC_THRESHOLD_CHARACTERS:
            self._characters_since_gc = 0
            self._tab.session.post_command("HeapProfiler.collectGarbage")
        events: str = await self.script.call_entry_point("startVisit", parameters, source)
        return events

    def abandon_visit(self, visit_id: int) -> None:
        self.script.notify_entry_point("cancelVisit", visit_id)

    def close(self) -> None:
        self._tab.close()
        self._tab.context.close()

    @property
    def _fetch_timeout(self) -> tuple[str, int]:
        """The name and value of the shorter of the two timeouts that cover a `request` handler."""
        function_timeout, load_timeout = (
            self._task.page_function_timeout,
            self._task.page_load_timeout,
        )
        if 0 < function_timeout < load_timeout:
            return "pageFunctionTimeout", function_timeout
        return "pageLoadTimeout", load_timeout

    async def _run_watchdog(self, timeout_seconds: float) -> None:
        while True:
            await asyncio.sleep(WATCHDOG_INTERVAL_SECONDS)
            if await self._tab.is_responsive(timeout_seconds + GRACE_SECONDS):
                continue
            try:
                # Neither the parser nor a synchronous XHR can be terminated before it returns.
                async with asyncio.timeout(self._task.resource_timeout / 1000 + timeout_seconds):
                    await self._tab.session.call_command("Runtime.terminateExecution")
            except TimeoutError:
                return self.close()

    def _on_worker_log(self, event: Json) -> None:
        for line in parse_events(event["payload"]):
            if isinstance(line, Log):
                self._on_log(line)

    def _on_request_paused(self, event: Json) -> None:
        intercepted = InterceptedRequest(self._tab.session, event)
        if intercepted.url == SHARED_TAB_URL:
            intercepted.fulfill_request(EMPTY_PAGE)
        elif intercepted.url.startswith(f"{SHARED_TAB_URL}download?"):
            self._tab.context.connection.run_in_background(self._serve_download(intercepted))
        else:
            intercepted.abort_request()

    async def _serve_download(self, intercepted: InterceptedRequest) -> None:
        options = orjson.loads(unquote(intercepted.url.partition("?")[2]))
        headers = {name.lower(): value for name, value in options["headers"]}
        if options.get("isXhr") and (
            content_type := intercepted.request.headers.get("content-type")
        ):
            headers.setdefault("content-type", content_type)
        follows_redirects = options.get("redirect") != "manual"
        request = HttpRequest(
            options["url"], headers, options["method"], intercepted.request.body, follows_redirects
        )
        download = self.download_handlers.get(
            (options.get("visit"), bool(options.get("isPage"))), self._reject_download
        )
        try:
            response, metadata = await download(request, options)
        except LoadError as error:
            if options.get("isXhr"):
                return intercepted.abort_request("Failed")
            response, metadata = HttpResponse(request.url, 502, []), {"error": str(error)}
        metadata |= {"url": response.url, "headers": encode_script_headers(response)}
        exposed_headers = [
            header for header in response.headers if header[0].lower() not in WITHHELD_HEADERS
        ]
        exposed_headers.append(("x-crawler-metadata", quote(orjson.dumps(metadata))))
        intercepted.fulfill_request(replace(response, headers=exposed_headers))

    async def _reject_download(self, *_: object) -> tuple[HttpResponse, Json]:
        self._has_rejected_download = True
        raise LoadError("its page is closed")

"""Intercepts the requests of one tab: its document, the redirect chain, and resources."""

import asyncio
import time
from collections.abc import Coroutine
from dataclasses import dataclass, field, replace
from typing import Any

from legacy_crawler.browser.connection import CommandError, TabLostError
from legacy_crawler.browser.identity_context import IdentityContext
from legacy_crawler.browser.interception import InterceptedRequest
from legacy_crawler.browser.relay_authentication import restore_credentials
from legacy_crawler.browser.tab import Tab
from legacy_crawler.browser.transport import Json
from legacy_crawler.loaders.base import LoadContext
from legacy_crawler.loaders.browser import sockets, truncation
from legacy_crawler.loaders.browser.read_only import ReadOnlyGuard
from legacy_crawler.model import limits
from legacy_crawler.model.click_policy import ClickPolicy
from legacy_crawler.model.load_errors import LoadError, LoadErrorCode, build_size_error
from legacy_crawler.model.rewrites import escape_glob
from legacy_crawler.model.urls import normalize_request_url
from legacy_crawler.net.messages import HttpRequest, HttpResponse
from legacy_crawler.net.relay import get_endpoint
from legacy_crawler.net.response_timer import ResponseTimer
from legacy_crawler.resources.policy import Download, PageResources, ResourcePolicy

EMPTY_STYLESHEET = HttpResponse(
    "", 200, [("Content-Type", "text/css"), ("Cache-Control", "max-age=86400")]
)
MAX_ABORTED_NAVIGATIONS = 100
SPACED_RESOURCE_TYPES = ("Script", "XHR", "Fetch")
# Well below the default `resourceTimeout`, at which a delayed request would be abandoned.
MAX_RESOURCE_DELAY_SECONDS = 10


@dataclass
class Navigation:
    """One attempt to load a page."""

    context: LoadContext
    request: HttpRequest
    resources: PageResources
    stalled_urls: frozenset[str]
    """Resources that timed out in an earlier attempt, and are aborted in this one."""
    download: Download | None = None
    """If set, it downloads the document, and the browser is handed the response."""
    url: str | None = None
    """Of the latest request in the redirect chain, once the browser has sent it."""
    checked_url: str | None = None
    cookie_header: str = ""
    timer: ResponseTimer = field(default_factory=ResponseTimer)
    response: HttpResponse | None = None
    error: LoadError | None = None
    aborted_urls: list[str] = field(default_factory=list)
    """Navigations of the loaded page that the injected script did not catch."""
    timed_out_urls: set[str] = field(default_factory=set)
    """The scripts and XHRs that this attempt has abandoned at `resourceTimeout`."""
    compressed_frame_ids: set[str] = field(default_factory=set)
    """The frames, including the main one, that are about to commit a compressed document."""
    start_time: float = field(default_factory=time.monotonic)
    last_request_time: float = field(default_factory=time.monotonic)
    """When the latest of the requests of `spaced_types` is sent."""

    @property
    def spaced_types(self) -> tuple[str, ...]:
        return SPACED_RESOURCE_TYPES if self.context.resource_interval_seconds else ()


class NetworkInterceptor:
    def __init__(
        self, tab: Tab, identity_context: IdentityContext, resource_policy: ResourcePolicy
    ) -> None:
        self.navigation: Navigation | None = None
        self.read_only = ReadOnlyGuard(tab, identity_context)
        self._tab = tab
        self._identity = identity_context.identity
        self._task = self._identity.task
        self._resource_policy = resource_policy
        self._pending: set[asyncio.Task[None]] = set()
        self._previous_url: str | None = None
        self._credentials = self._identity.browser_relay.credentials
        self._has_lost_credentials = False
        tab.session.handlers["Fetch.requestPaused"] = self._on_request_paused
        if resource_policy.rewriter.steps or not resource_policy.browser_downloads:
            self._identity.browser_relay.allow_connection = self._allow_connection
            sockets.install_socket_guard(tab.session)
        self._update_interception()

    @property
    def has_pending_requests(self) -> bool:
        return bool(self._pending)

    def start_navigation(self, navigation: Navigation) -> None:
        previous, self.navigation = self.navigation, navigation
        self._previous_url = previous.url if previous else None
        self._cancel_pending_requests()
        old = (previous.stalled_urls, previous.spaced_types) if previous else (frozenset(), ())
        if (navigation.stalled_urls, navigation.spaced_types) != old:
            self._update_interception()

    async def enter_read_only_mode(self, policy: ClickPolicy) -> None:
        await self.read_only.enable(policy)
        await self._tab.session.call_command("Fetch.enable", **self._build_interception())

    def record_clear_site_data(self) -> None:
        self._has_lost_credentials = self._credentials.is_needed_by_browser

    def close(self) -> None:
        self._cancel_pending_requests()
        self.read_only.close()

    def _cancel_pending_requests(self) -> None:
        for pending in self._pending:
            pending.cancel()

    def _update_interception(self) -> None:
        self._tab.session.post_command("Fetch.enable", **self._build_interception())

    def _build_interception(self) -> Json:
        """Intercept as few requests as the task allows, since each costs a round trip."""
        task, policy = self._task, self._resource_policy
        resource_types = [
            "Document",
            *["Image"] * (not task.load_images),
            *["Stylesheet"] * (not task.load_css),
            *(self.navigation.spaced_types if self.navigation else ()),
        ]
        stalled_urls = self.navigation.stalled_urls if self.navigation else ()
        globs = [*policy.rewriter.url_globs, *map(escape_glob, stalled_urls)]
        if policy.rewriter.steps:
            globs.append(f"{escape_glob(sockets.AUTHORIZATION_URL)}*")
        has_custom_headers = task.headers.keys() - {"cookie", "user-agent"}
        if not policy.browser_downloads or has_custom_headers or self.read_only.is_enabled:
            globs = ["*"]
        patterns = [
            *({"resourceType": resource_type} for resource_type in resource_types),
            *({"urlPattern": glob} for glob in globs),
            {"resourceType": "Document", "requestStage": "Response"},
        ]
        return {"patterns": patterns, "handleAuthRequests": True}

    def _on_request_paused(self, event: Json) -> None:
        intercepted, navigation = InterceptedRequest(self._tab.session, event), self.navigation
        is_page = intercepted.type == "Document" and intercepted.frame_id == self._tab.id
        if navigation is None or (not is_page and self.read_only.should_abort_request(intercepted)):
            intercepted.abort_request("Aborted")
        elif intercepted.is_response and is_page and self._has_lost_credentials:
            self._schedule_resolution(
                intercepted, self._restore_credentials(intercepted, navigation)
            )
        elif intercepted.is_response and is_page:
            self._on_page_response(intercepted, navigation)
        elif intercepted.is_response:
            _record_content_coding(intercepted, navigation)
            intercepted.continue_request()
        elif is_page:
            self._on_page_request(intercepted, navigation)
        elif socket_url := sockets.get_socket_url(intercepted):
            self._schedule_resolution(
                intercepted, _authorize_socket(intercepted, socket_url, navigation)
            )
        else:
            self._on_resource_request(intercepted, navigation)

    async def _restore_credentials(
        self, intercepted: InterceptedRequest, navigation: Navigation
    ) -> None:
        """Chromium has applied `Clear-Site-Data` by the time it pauses the response."""
        await restore_credentials(self._tab.context, self._credentials)
        self._has_lost_credentials = False
        self._on_page_response(intercepted, navigation)

    def _on_page_response(self, intercepted: InterceptedRequest, navigation: Navigation) -> None:
        _record_content_coding(intercepted, navigation)
        if navigation.response and intercepted.error not in (None, "Aborted"):
            message = "The connection closed before the page's response was complete"
            navigation.error = LoadError(message, LoadErrorCode.CLOSED)
        if response := intercepted.response:
            response = replace(response, response_seconds=navigation.timer.response_seconds)
        if response and not self._accept_response(navigation, response):
            intercepted.abort_request("Aborted")
        elif response and navigation.context.keeps_source and response.is_text_document:
            self._schedule_resolution(intercepted, _read_source(intercepted, navigation, response))
        else:
            intercepted.continue_request()

    def _on_page_request(self, intercepted: InterceptedRequest, navigation: Navigation) -> None:
        url, previous = intercepted.url, navigation.response
        is_first = navigation.url is None and get_endpoint(url) == get_endpoint(
            navigation.request.url
        )
        if not is_first and not (intercepted.is_redirected and previous and previous.location):
            is_below_limit = len(navigation.aborted_urls) < MAX_ABORTED_NAVIGATIONS
            if intercepted.request.method == "GET" and is_below_limit:
                navigation.aborted_urls.append(url)
            return intercepted.abort_request("Aborted")
        if previous:
            navigation.request = navigation.request.build_redirect_request(previous.status, url)
        navigation.url, navigation.response = url, None
        navigation.cookie_header = intercepted.request.headers.get("cookie", "")
        planned = navigation.request
        headers = {**self._identity.get_custom_headers(url), **planned.headers}
        request = intercepted.build_modified_request(
            headers, method=planned.method, body=planned.body
        )
        if is_first and navigation.download is None and request.method == "GET":
            self._continue_document(intercepted, navigation, request)
        else:
            coroutine = self._load_document(intercepted, navigation, request, is_first=is_first)
            self._schedule_resolution(intercepted, coroutine)

    async def _load_document(
        self,
        intercepted: InterceptedRequest,
        navigation: Navigation,
        request: HttpRequest,
        *,
        is_first: bool,
    ) -> None:
        try:
            if not is_first and intercepted.url != navigation.checked_url:
                url = await navigation.context.check_redirect(intercepted.url)
                if url != intercepted.url:
                    navigation.checked_url = normalize_request_url(url)
                    navigation.response = HttpResponse(intercepted.url, 307, [("Location", url)])
                    return intercepted.fulfill_request(navigation.response)
            if navigation.download is None:
                if request.method != "GET":
                    # Chromium repeats any request that fails on a reused connection.
                    await self._identity.browser_relay.close_connections(request.url)
                return self._continue_document(intercepted, navigation, request)
            response = await navigation.resources.download_document(
                replace(request, follows_redirects=False), navigation.download
            )
            if not self._accept_response(navigation, response):
                return intercepted.abort_request("Aborted")
            if not response.location:
                await navigation.resources.prepare_document(response)
            intercepted.fulfill_request(response)
        except LoadError as error:
            navigation.error = error
            intercepted.abort_request("Aborted")

    def _continue_document(
        self, intercepted: InterceptedRequest, navigation: Navigation, request: HttpRequest
    ) -> None:
        navigation.timer = self._identity.browser_relay.start_response_timer(request.url)
        intercepted.continue_request(request)

    def _accept_response(self, navigation: Navigation, response: HttpResponse) -> bool:
        """Record a response for the document, and return whether the browser should get it."""
        navigation.response = response
        # Until this response, any request may have come from the previous page.
        if self.read_only.disable_if_unloaded():
            self._update_interception()
        if not response.location:
            try:
                navigation.context.check_response(response)
            except LoadError as error:
                navigation.error = error
        return navigation.error is None

    def _on_resource_request(self, intercepted: InterceptedRequest, navigation: Navigation) -> None:
        task, resource_type = self._task, intercepted.type
        if resource_type == "Stylesheet" and not task.load_css:
            # Unlike a failure, a response is cached, so the request is not repeated.
            return intercepted.fulfill_request(EMPTY_STYLESHEET)
        if resource_type == "Document" and task.skip_loading_frames:
            return intercepted.abort_request("Aborted")
        if resource_type == "Image" and not task.load_images:
            return intercepted.abort_request()
        if intercepted.url in navigation.stalled_urls:
            if resource_type == "Script":
                navigation.timed_out_urls.add(intercepted.url)
            return intercepted.abort_request()
        is_spaced = resource_type in navigation.spaced_types
        if is_spaced and get_endpoint(intercepted.url) == get_endpoint(navigation.request.url):
            return self._schedule_resolution(intercepted, _delay_request(intercepted, navigation))
        is_previous_page_beacon = resource_type == "Ping" and (
            intercepted.request.headers.get("referer", "") == self._previous_url != navigation.url
        )
        if coroutine := navigation.resources.handle_request(
            intercepted, is_previous_page_beacon=is_previous_page_beacon
        ):
            self._schedule_resolution(intercepted, coroutine)

    def _schedule_resolution(
        self, intercepted: InterceptedRequest, coroutine: Coroutine[Any, Any, None]
    ) -> None:
        """Run `coroutine`, and abort the request if it is cancelled or raises."""

        def on_done(done: asyncio.Task[None]) -> None:
            self._pending.discard(done)
            if done.cancelled() or done.exception():
                intercepted.abort_request("Aborted")
            if not done.cancelled() and not isinstance(
                done.exception(), TabLostError | CommandError
            ):
                done.result()

        pending = asyncio.create_task(coroutine)
        self._pending.add(pending)
        pending.add_done_callback(on_done)

    async def _allow_connection(self, host: str, port: int) -> bool:
        if (navigation := self.navigation) is None:
            return not self._resource_policy.rewriter.blocks_host(host)
        is_page_endpoint = (host, port) == get_endpoint(navigation.url or navigation.request.url)
        return navigation.resources.allow_connection(host, port, is_page_endpoint=is_page_endpoint)


def _record_content_coding(intercepted: InterceptedRequest, navigation: Navigation) -> None:
    if (response := intercepted.response) and response.get_header("content-encoding"):
        navigation.compressed_frame_ids.add(intercepted.frame_id)


async def _delay_request(intercepted: InterceptedRequest, navigation: Navigation) -> None:
    interval_seconds, now = navigation.context.resource_interval_seconds, time.monotonic()
    navigation.last_request_time = max(navigation.last_request_time + interval_seconds, now)
    await asyncio.sleep(min(navigation.last_request_time - now, MAX_RESOURCE_DELAY_SECONDS))
    if coroutine := navigation.resources.handle_request(intercepted, is_previous_page_beacon=False):
        await coroutine


async def _read_source(
    intercepted: InterceptedRequest, navigation: Navigation, response: HttpResponse
) -> None:
    if not response.get_header("content-encoding"):
        navigation.response = replace(response, body=await intercepted.read_response_body())
        return intercepted.continue_request()
    # The relay cannot limit a compressed body, so it is read in parts and then handed back.
    body = await intercepted.take_response_body(limits.MAX_DOWNLOAD_BYTES)
    if body is None:
        navigation.error = build_size_error(limits.MAX_DOWNLOAD_BYTES)
        return intercepted.abort_request("Aborted")
    if not body and truncation.has_encoded_content(response):
        navigation.error = truncation.build_truncation_error()
        return intercepted.abort_request("Aborted")
    navigation.response = replace(response, body=body)
    intercepted.fulfill_request(navigation.response)


async def _authorize_socket(
    intercepted: InterceptedRequest, url: str, navigation: Navigation
) -> None:
    sockets.send_authorized_url(intercepted, await navigation.resources.authorize_socket(url))

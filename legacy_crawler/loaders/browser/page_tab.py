"""Loads pages into one reused tab, and determines the cause of a failed load."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import ada_url
import orjson

from legacy_crawler.browser.connection import CommandError, TabLostError
from legacy_crawler.browser.exhaustion import watch_for_exhaustion
from legacy_crawler.browser.identity_context import IdentityContext
from legacy_crawler.browser.relay_authentication import authenticate_tab
from legacy_crawler.browser.tab import BrowserContext, ScriptError, Tab
from legacy_crawler.browser.transport import Json
from legacy_crawler.injected.channel import InjectedScript
from legacy_crawler.injected.scripts import Scripts
from legacy_crawler.loaders.browser.document_size import PageSizeGuard
from legacy_crawler.loaders.browser.interceptor import Navigation, NetworkInterceptor
from legacy_crawler.loaders.browser.set_cookies import SetCookieListener
from legacy_crawler.loaders.browser.timeouts import parse_urls
from legacy_crawler.model import limits, load_errors
from legacy_crawler.model.load_errors import LoadError, LoadErrorCode
from legacy_crawler.net.messages import HttpResponse
from legacy_crawler.resources.policy import ResourcePolicy
from legacy_crawler.resources.tab_cache import TabCache

BLANK_URL = "about:blank"
POLL_INTERVAL_SECONDS = 0.5
UNRESPONSIVE_TIMEOUT_SECONDS = 5
UNLOAD_ATTEMPTS = 3
UNLOAD_TIMEOUT_SECONDS = 2
CLOSED_ERRORS = ("EMPTY_RESPONSE", "CONNECTION_RESET", "CONNECTION_CLOSED")
PERMANENT_ERRORS = ("UNSAFE_PORT", "UNSAFE_REDIRECT", "INVALID_URL", "UNKNOWN_URL_SCHEME")


class StaleTabError(Exception):
    """The tab's previous page blocks the navigation. The new page is not at fault."""


class StalledResourcesError(Exception):
    """`urls` block the parser, so the page must be loaded again without them."""

    def __init__(self, urls: list[str]) -> None:
        self.urls = urls


@dataclass
class _LoadProgress:
    navigation: Navigation
    done: asyncio.Future[None]
    committed_at: float | None = None
    error: str = ""

    def reject_oversized_document(self) -> None:
        self.navigation.error = load_errors.build_size_error(limits.MAX_PAGE_BYTES)
        self.finish()

    def finish(self, error: str = "") -> None:
        if not self.done.done():
            self.error = error
            self.done.set_result(None)


class PageTab:
    def __init__(
        self,
        tab: Tab,
        identity_context: IdentityContext,
        scripts: Scripts,
        resource_policy: ResourcePolicy,
    ) -> None:
        self.tab = tab
        self.script = InjectedScript(tab, scripts)
        self.interceptor = NetworkInterceptor(tab, identity_context, resource_policy)
        self.cache = TabCache(tab)
        self.url = ""
        self.page_state_key: str | None = None
        """The uniqueKey of the page state that a click has just produced."""
        self._identity = identity_context.identity
        self._task = self._identity.task
        self._browser_downloads = resource_policy.browser_downloads
        self._set_cookies = (
            SetCookieListener(tab, self.interceptor.record_clear_site_data)
            if self._browser_downloads
            else None
        )
        self._user_agent = ""
        self._progress: _LoadProgress | None = None
        self.size_guard = PageSizeGuard(self.script, lambda: None)
        self._is_blank = asyncio.Event()
        tab.session.handlers |= {
            "Page.frameNavigated": self._on_commit,
            "Page.navigatedWithinDocument": self._on_url_change,
            "Page.loadEventFired": self._on_load,
            "Page.frameStoppedLoading": self._on_stop,
        }
        tab.session.lost.add_done_callback(self._on_lost)

    @classmethod
    async def open(
        cls,
        browser_context: BrowserContext,
        identity_context: IdentityContext,
        scripts: Scripts,
        resource_policy: ResourcePolicy,
    ) -> Self:
        tab = await Tab.open(browser_context)
        await authenticate_tab(tab, identity_context.identity.browser_relay.credentials)
        watch_for_exhaustion(tab.session, identity_context)
        if scripts.task.disable_web_security:
            tab.session.post_command("Security.setIgnoreCertificateErrors", ignore=True)
        await tab.call_setup_command(
            "Page.addScriptToEvaluateOnNewDocument", source=scripts.for_rendered_pages
        )
        return cls(tab, identity_context, scripts, resource_policy)

    def close(self) -> None:
        self.size_guard.stop_monitors()
        self.interceptor.close()
        self.tab.close()

    async def load(
        self, navigation: Navigation, deadline: float, *, is_reload: bool = False
    ) -> HttpResponse:
        """Returns after the load event. `deadline` is a monotonic time."""
        progress = _LoadProgress(navigation, asyncio.get_running_loop().create_future())
        was_used, self.page_state_key, self._progress = bool(self.url), None, progress
        self.size_guard.stop_monitors()
        self.size_guard = PageSizeGuard(self.script, progress.reject_oversized_document)
        self.interceptor.start_navigation(navigation)
        navigation_task = asyncio.create_task(self._navigate_tab(progress, is_reload=is_reload))
        try:
            await self._wait_for_load(progress, deadline, was_used=was_used)
            if not navigation.error:
                await self.size_guard.check_loaded_documents()
        finally:
            navigation_task.cancel()
            self.size_guard.stop_monitors()
        if self.tab.is_lost:
            raise TabLostError(self.tab.session.lost.result())
        if failure := self._find_load_error(progress):
            raise failure
        if navigation.response is None:
            raise LoadError("The browser displayed a page without a document response")
        if self._set_cookies:
            self._set_cookies.stop()
            navigation.response.headers.extend(self._set_cookies.headers)
        if navigation.response.status >= 400 and await self._is_empty():
            raise load_errors.build_empty_response_error(navigation.response.status)
        return navigation.response

    async def navigate_to_blank(self) -> bool:
        """Return False if the current page stays unresponsive."""
        self._is_blank.clear()
        self.tab.session.post_command("Page.navigate", url=BLANK_URL)
        for _ in range(UNLOAD_ATTEMPTS):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_blank.wait(), UNLOAD_TIMEOUT_SECONDS)
                return True
            self.tab.terminate_script()
        return False

    async def _is_empty(self) -> bool:
        with suppress(TimeoutError):
            return bool(
                await asyncio.wait_for(
                    self.script.call_entry_point("isDocumentEmpty"), UNRESPONSIVE_TIMEOUT_SECONDS
                )
            )
        return False

    async def _navigate_tab(self, progress: _LoadProgress, *, is_reload: bool) -> None:
        url = ada_url.normalize_url(progress.navigation.request.url)
        # A URL that differs only in its fragment would load nothing, and the same one would reload.
        is_same_document = url.partition("#")[0] == self.url.partition("#")[0]
        try:
            if self._user_agent != self._identity.user_agent:
                self._user_agent = self._identity.user_agent
                self.tab.session.post_command(
                    "Emulation.setUserAgentOverride", userAgent=self._user_agent
                )
            if is_same_document and ("#" in url or not is_reload):
                await self.tab.session.call_command("Page.navigate", url=BLANK_URL)
            if self._set_cookies:
                await self._set_cookies.start()
            response = await self.tab.session.call_command("Page.navigate", url=url)
        except (CommandError, TabLostError) as error:
            response = {"errorText": str(error)}
        if error_text := response.get("errorText"):
            progress.finish(error_text)

    async def _wait_for_load(
        self, progress: _LoadProgress, deadline: float, *, was_used: bool
    ) -> None:
        navigation = progress.navigation
        stalled_seconds = 0.0
        while not (await asyncio.wait([progress.done], timeout=self._get_poll_timeout(deadline)))[
            0
        ]:
            now = time.monotonic()
            remaining_seconds = deadline + navigation.resources.timeout_extension_seconds - now
            if progress.committed_at is None:
                waits_for_tab = not self.interceptor.has_pending_requests and (
                    navigation.url is None
                    or (navigation.response and not navigation.response.location)
                )
                stalled_seconds = stalled_seconds + POLL_INTERVAL_SECONDS if waits_for_tab else 0
                if (
                    was_used
                    and stalled_seconds
                    and (stalled_seconds >= UNRESPONSIVE_TIMEOUT_SECONDS or remaining_seconds <= 0)
                ):
                    raise StaleTabError
            elif (
                self._browser_downloads
                and now - progress.committed_at >= self._task.resource_timeout / 1000
            ):
                await self._abort_stalled_resources(
                    progress, is_last_poll=remaining_seconds <= 2 * POLL_INTERVAL_SECONDS
                )
            if remaining_seconds <= 0 and not progress.done.done():
                raise load_errors.build_timeout_error(self._task.page_load_timeout)

    @staticmethod
    def _get_poll_timeout(deadline: float) -> float:
        remaining_seconds = deadline - time.monotonic()
        return (
            remaining_seconds
            if 0 < remaining_seconds < POLL_INTERVAL_SECONDS
            else POLL_INTERVAL_SECONDS
        )

    async def _abort_stalled_resources(
        self, progress: _LoadProgress, *, is_last_poll: bool
    ) -> None:
        """A single request cannot be cancelled, so all are, which also stops the parser."""
        with suppress(TimeoutError, ScriptError):
            async with asyncio.timeout(2 * POLL_INTERVAL_SECONDS):
                state = orjson.loads(await self.script.call_entry_point("getLoadState"))
            if state["idleMs"] < self._task.resource_timeout and not is_last_poll:
                return
            if not state["isParsed"]:
                if not state["pendingUrls"] or is_last_poll:
                    return
                if progress.navigation.context.page.request.method == "GET":
                    raise StalledResourcesError(state["pendingUrls"])
            self._progress = None
            async with asyncio.timeout(UNRESPONSIVE_TIMEOUT_SECONDS):
                await self.tab.session.call_command("Page.stopLoading")
                urls = await self.script.call_entry_point("findCancelledUrls", state["timeMs"])
                progress.navigation.timed_out_urls.update(parse_urls(urls))
                await self.script.call_entry_point("dispatchLoadEvent")
            progress.finish()

    def _find_load_error(self, progress: _LoadProgress) -> LoadError | None:
        navigation, error = progress.navigation, progress.error
        relay_error = self._identity.browser_relay.get_error(
            navigation.url or navigation.request.url
        )
        if not error:
            is_truncated = relay_error and (relay_error.is_permanent or navigation.error)
            return relay_error if is_truncated else navigation.error
        if failure := navigation.error or relay_error:
            return failure
        if (response := navigation.response) and not response.location:
            if response.status >= 400 or response.status in (204, 205):
                return load_errors.build_empty_response_error(response.status)
            if error.endswith("ERR_ABORTED"):
                return load_errors.build_download_error(response.media_type)
        code = LoadErrorCode.CLOSED if error.endswith(CLOSED_ERRORS) else LoadErrorCode.OTHER
        code = LoadErrorCode.TLS if "_CERT" in error or "_SSL" in error else code
        return LoadError(
            f"The page did not load: {error}", code, is_permanent=error.endswith(PERMANENT_ERRORS)
        )

    def _on_lost(self, _: object) -> None:
        if self._progress:
            self._progress.finish()

    def _on_commit(self, event: Json) -> None:
        frame, progress = event["frame"], self._progress
        if frame["id"] == self.tab.id:
            self.url = frame["url"] + frame.get("urlFragment", "")
            if self.url == BLANK_URL:
                self._is_blank.set()
            if progress and progress.navigation.url and frame["url"].startswith("http"):
                progress.committed_at = time.monotonic()
                progress.navigation.context.page.loaded_url = self.url
        navigation = self.interceptor.navigation
        is_http = frame["url"].startswith("http")
        if navigation and is_http and frame["id"] in navigation.compressed_frame_ids:
            navigation.compressed_frame_ids.remove(frame["id"])
            self.size_guard.monitor_document(frame["id"], frame["loaderId"])

    def _on_url_change(self, event: Json) -> None:
        if event["frameId"] == self.tab.id:
            self.url = event["url"]

    def _on_load(self, _: Json) -> None:
        if self._progress and self._progress.committed_at:
            self._progress.finish()

    def _on_stop(self, event: Json) -> None:
        """A page that stops its own loading has no load event."""
        if event["frameId"] != self.tab.id:
            self.size_guard.record_loaded_frame(event["frameId"])
        elif self._progress and self._progress.committed_at:
            self._progress.finish()

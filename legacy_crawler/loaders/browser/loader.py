"""The loader that renders a page in its identity's tab."""

import asyncio
import time
from functools import partial

from legacy_crawler.browser.tab import ScriptError
from legacy_crawler.injected.channel import PageChannel
from legacy_crawler.injected.events import Call, EnterReadOnly, Links, Result
from legacy_crawler.injected.parameters import VisitParameters
from legacy_crawler.loaders.base import LoadContext
from legacy_crawler.loaders.browser import truncation
from legacy_crawler.loaders.browser.interceptor import Navigation
from legacy_crawler.loaders.browser.page_tab import PageTab, StaleTabError, StalledResourcesError
from legacy_crawler.loaders.browser.tab_pool import TabPool
from legacy_crawler.loaders.browser.timeouts import drain_timed_out_urls
from legacy_crawler.loaders.page_downloader import PageDownloader
from legacy_crawler.model import limits
from legacy_crawler.model.click_policy import ClickPolicy
from legacy_crawler.model.hints import add_timeout_hints
from legacy_crawler.model.load_errors import (
    LoadError,
    PageFaultError,
    build_size_error,
)
from legacy_crawler.model.request import format_timestamp
from legacy_crawler.model.task import Task
from legacy_crawler.net import descriptors
from legacy_crawler.net.cookie_jar import CookieJar
from legacy_crawler.net.messages import HttpRequest
from legacy_crawler.resources.policy import ResourcePolicy

MAX_RELOADS = 5
# The injected script stops scrolling after two minutes. This covers a page that freezes meanwhile.
PAGE_STATE_TIMEOUT_SECONDS = 150


class BrowserLoader:
    def __init__(
        self,
        task: Task,
        context: LoadContext,
        tab_pool: TabPool,
        page_downloader: PageDownloader,
        resource_policy: ResourcePolicy,
    ) -> None:
        self._task = task
        self._context = context
        self._tab_pool = tab_pool
        self._page_downloader = page_downloader
        self._resource_policy = resource_policy
        self._credentials = context.identity.browser_relay.credentials
        self._tab: PageTab
        self._channel: PageChannel
        self._navigation: Navigation | None = None
        self._click_policy: ClickPolicy | None = None
        self._is_tab_reusable = False
        self._is_page_state = False

    async def load(self) -> None:
        if self._credentials.has_refused_browser:
            self._tab_pool.discard_tab(self._context.identity_context)
        await self._acquire_tab()
        page, current = self._context.page, self._tab.interceptor.navigation
        if current and self._tab.page_state_key == page.request.unique_key:
            # The previous visit's click has already produced this page state.
            self._is_page_state, self._navigation, self._tab.page_state_key = True, current, None
            page.loaded_url = current.context.page.loaded_url
            self._record_response(current)
        else:
            if descriptors.is_usage_high():
                await self._context.identity.browser_relay.close_all_connections()
            await self._navigate_tab(self._context.build_http_request())
            self._check_credentials()

    async def run_page_function(self, parameters: VisitParameters) -> Result:
        assert self._navigation
        context = self._context
        can_reload = not self._is_page_state and self._navigation.request.method == "GET"
        for reload_count in range(MAX_RELOADS + 2):
            parameters = context.add_page_parameters(parameters)
            parameters["mayReload"] = can_reload and reload_count < MAX_RELOADS
            await self._prepare_page_state(parameters)
            self._channel = PageChannel(
                self._tab.script, context.id, context.on_event, self._handle_call
            )
            try:
                event = await self._channel.run_page_function(parameters)
            except ScriptError as error:
                if str(error) != truncation.SCRIPT_ERROR_MESSAGE:
                    raise
                raise truncation.build_truncation_error() from None
            if isinstance(event, Result):
                self._check_credentials()
                if self._tab.size_guard.is_exceeded:
                    raise build_size_error(limits.MAX_PAGE_BYTES)
                await self._add_timeout_hints(self._navigation)
                return event
            if can_reload := await self._has_new_cookies(self._navigation):
                url = context.page.loaded_url or context.page.request.url
                await self._navigate_tab(HttpRequest(url, context.get_headers(url)), is_reload=True)
        raise ScriptError("the page interfered with the crawler's code")

    async def find_links(self) -> Links:
        assert self._navigation
        timeout_seconds = (self._task.page_load_timeout + self._task.resource_timeout) / 1000
        aborted_urls, self._navigation.aborted_urls = self._navigation.aborted_urls, []
        links = await self._channel.discover_links(timeout_seconds, aborted_urls)
        self._tab.page_state_key = links.page_state_key
        guard = self._tab.interceptor.read_only
        if guard.is_enabled:
            self._is_tab_reusable = await guard.unload_document(self._tab.navigate_to_blank)
        else:
            self._is_tab_reusable = not self._channel.was_interrupted
        links.blocked_requests = [*guard.blocked_requests]
        return links

    def close(self) -> None:
        if self._navigation and self._resource_policy.lists_resources:
            resource_list = self._navigation.resources.resource_list
            self._context.page.extras["resources"] = resource_list.serialize()
        if not self._is_tab_reusable:
            self._tab_pool.discard_tab(self._context.identity_context)

    def _check_credentials(self) -> None:
        if self._credentials.has_refused_browser:
            raise PageFaultError(
                "The page did not load completely: the browser lost the credentials of the "
                "crawler's relay, which a Clear-Site-Data response header deletes"
            )

    async def _handle_call(self, call: Call) -> object:
        interceptor = self._tab.interceptor
        if isinstance(call, EnterReadOnly):
            if self._click_policy is None:
                self._click_policy = ClickPolicy(self._task.allowed_click_requests, self._tab.url)
                await interceptor.enter_read_only_mode(self._click_policy)
            self._click_policy.add_links(call.link_urls)
            return True
        blocked_requests = interceptor.read_only.blocked_requests
        return [blocked.link_url for blocked in blocked_requests if blocked.link_url]

    async def _acquire_tab(self) -> None:
        self._tab = await self._tab_pool.get_tab(self._context.identity_context)
        self._context.tab = self._tab.tab

    async def _navigate_tab(self, request: HttpRequest, *, is_reload: bool = False) -> None:
        timeout_seconds = self._task.page_load_timeout / 1000
        deadline = time.monotonic() + timeout_seconds
        stalled_urls: frozenset[str] = frozenset()
        reload_count = 0
        while True:
            navigation = self._navigation = await self._build_navigation(request, stalled_urls)
            try:
                await self._tab.load(navigation, deadline, is_reload=is_reload)
                break
            except StalledResourcesError as error:
                stalled_urls |= set(error.urls)
                if (reload_count := reload_count + 1) <= MAX_RELOADS:
                    deadline = time.monotonic() + timeout_seconds
            except StaleTabError:
                if navigation.url and request.method == "POST":
                    raise LoadError("The tab froze while the page was loading") from None
                deadline = time.monotonic() + timeout_seconds
            finally:
                self._record_response(navigation)
            self._tab_pool.discard_tab(self._context.identity_context)
            await self._acquire_tab()
        await navigation.resources.finish_loading(self._tab.script)
        self._context.page.loading_finished_at = format_timestamp()

    async def _build_navigation(
        self, request: HttpRequest, stalled_urls: frozenset[str]
    ) -> Navigation:
        context = self._context
        resources = self._resource_policy.create_page_resources(
            context.page, context.identity_context, self._tab.cache
        )
        navigation = Navigation(context, request, resources, stalled_urls)
        if await self._page_downloader.is_required_for_browser(context):
            navigation.download = partial(self._page_downloader.download_for_browser, context)
        return navigation

    async def _prepare_page_state(self, parameters: VisitParameters) -> None:
        """Scroll, and replay the click path."""
        if not parameters["needsPreparation"]:
            return
        click_count = len(parameters["replay"])
        timeout_seconds = (
            PAGE_STATE_TIMEOUT_SECONDS + click_count * self._task.resource_timeout / 1000
        )
        if parameters["clickSamples"] is not None:  # The page function is repeated too.
            timeout_seconds += (click_count + 1) * parameters["timeout"] / 1000
        try:
            async with asyncio.timeout(timeout_seconds):
                error_message = await self._tab.script.call_entry_point(
                    "preparePageState", parameters
                )
        except TimeoutError:
            error_message = "The page froze while it was being scrolled or clicked"
        if error_message:
            raise LoadError(str(error_message))

    async def _add_timeout_hints(self, navigation: Navigation) -> None:
        urls = set(navigation.timed_out_urls)
        could_time_out = (
            time.monotonic() - navigation.start_time >= self._task.resource_timeout / 1000
        )
        if could_time_out and self._resource_policy.browser_downloads:
            urls.update(await drain_timed_out_urls(self._tab.script))
        add_timeout_hints(self._context.page, sorted(urls))

    async def _has_new_cookies(self, navigation: Navigation) -> bool:
        jar = CookieJar(await self._context.identity_context.get_cookies())
        pairs = set(jar.build_cookie_header(navigation.url or self._tab.url).split("; ")) - {""}
        return not pairs <= set(navigation.cookie_header.split("; "))

    def _record_response(self, navigation: Navigation) -> None:
        if navigation.response:
            self._context.record_response(navigation.response)

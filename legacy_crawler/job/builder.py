"""Validates a task, and constructs the components that visit its pages."""

from collections.abc import Iterable
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import ada_url
from scrapy.crawler import Crawler

from legacy_crawler.browser.chromium import Chromium
from legacy_crawler.browser.connection import TabLostError
from legacy_crawler.browser.driver import BrowserError
from legacy_crawler.browser.launch import INSTALL_HINT, BrowserLauncher
from legacy_crawler.injected.scripts import Scripts
from legacy_crawler.job.blank_tab import BlankTab
from legacy_crawler.job.file_downloader import FileDownloader
from legacy_crawler.job.link_builder import LinkBuilder
from legacy_crawler.job.scrapy_settings import read_scrapy_settings
from legacy_crawler.job.task_source import TaskSource
from legacy_crawler.job.task_validator import TaskValidator
from legacy_crawler.job.unsupported_settings import check_settings_are_supported
from legacy_crawler.job.url_lists import download_url_lists
from legacy_crawler.loaders.auto.groups import PageGroups
from legacy_crawler.loaders.browser.tab_pool import TabPool
from legacy_crawler.loaders.factory import LoaderFactory
from legacy_crawler.loaders.page_downloader import PageDownloader
from legacy_crawler.loaders.script_downloader import ScriptDownloader
from legacy_crawler.loaders.shared_tab_provider import SharedTabProvider
from legacy_crawler.model.errors import FieldError, InvalidTaskError
from legacy_crawler.model.parsing import build_task, find_unknown_fields, find_warnings
from legacy_crawler.model.rewrites import Rewriter
from legacy_crawler.model.task import Task
from legacy_crawler.net.addresses import AddressRules
from legacy_crawler.net.certificates import TrustStore
from legacy_crawler.net.http_client import HttpClient
from legacy_crawler.net.identity import IdentityFactory
from legacy_crawler.net.messages import HttpRequest, HttpResponse
from legacy_crawler.net.proxies import EnvironmentProxies, check_apify_password
from legacy_crawler.net.robots import RobotsCache
from legacy_crawler.net.route import Route
from legacy_crawler.resources.cache import ResponseCache
from legacy_crawler.resources.managed import ManagedResourcePolicy
from legacy_crawler.resources.manager import ResourceManager
from legacy_crawler.resources.policy import ResourcePolicy
from legacy_crawler.visit.failures import FailureHandler
from legacy_crawler.visit.options import IDENTITY_HEADERS
from legacy_crawler.visit.page_events import LogHandler, log_console_line
from legacy_crawler.visit.probes import HostProber
from legacy_crawler.visit.redirects import RedirectChecker
from legacy_crawler.visit.resource_errors import ResourceChecker
from legacy_crawler.visit.runner import VisitRunner
from legacy_crawler.visit.suspension import SuspensionMonitor


@dataclass(frozen=True)
class Components:
    """What the builder's caller uses directly."""

    visit_runner: VisitRunner
    link_builder: LinkBuilder
    identities: IdentityFactory
    shared_tabs: SharedTabProvider
    resource_policy: ResourcePolicy
    file_downloader: FileDownloader
    robots: RobotsCache


class JobBuilder:
    """Call `validate_task`, then `build_components`, and in any case `close`."""

    task: Task

    def __init__(self, crawler: Crawler, source: TaskSource) -> None:
        check_settings_are_supported(crawler.settings)
        self.scrapy_settings = read_scrapy_settings(crawler.settings)
        self.trust_store = TrustStore.load(crawler.settings["LEGACY_CA_FILE"])
        self.warnings = list(find_unknown_fields(source.fields))
        self._crawler = crawler
        self._source = source
        self._fields = self.scrapy_settings.apply_field_defaults(source.fields)
        self._field_errors = list(source.field_errors)
        browser_flags: tuple[str, ...] = ()
        try:
            self.task = build_task(self._fields)
            self.warnings += find_warnings(self.task)
            browser_flags = _get_browser_flags(self.task)
            check_apify_password(self.task.proxies)
        except InvalidTaskError as error:
            self._field_errors = source.merge_field_errors(error)
        self._chromium = Chromium(BrowserLauncher(crawler.settings, browser_flags))
        self.blank_tab = BlankTab(self._chromium)
        self.suspension_monitor = SuspensionMonitor()
        self._cleanup = AsyncExitStack()
        self._cleanup.push_async_callback(self._chromium.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def validate_task(self, *, needs_task_id: bool = False) -> Task:
        """Raises `InvalidTaskError` with all validation errors. Sends no request."""
        persistence = str(self._fields.get("cookiesPersistence")).strip().upper()
        if needs_task_id and persistence == "OVER_CRAWLER_RUNS" and not self._source.task_id:
            message = (
                "OVER_CRAWLER_RUNS keeps cookies under the task's id; give one with -a task=NAME"
            )
            self._field_errors.append(FieldError("cookiesPersistence", message))
        try:
            self._field_errors += await TaskValidator(self.blank_tab).validate_task(self._fields)
        except BrowserError:
            if not self._field_errors:
                raise
        except TabLostError as error:
            if not self._field_errors:
                raise BrowserError(f"{error} at its start. {INSTALL_HINT}") from None
        if self._field_errors:
            raise InvalidTaskError(self._field_errors)
        return self.task

    async def build_components(
        self,
        directory: Path,
        run_id: str | None,
        *,
        mismatched_groups: Iterable[str] | None = (),
        on_log: LogHandler = log_console_line,
        explains_links: bool = False,
        extra_hosts: frozenset[str] = frozenset(),
    ) -> Components:
        """`extra_hosts` are allowed by the address rules as the start URLs' hosts are.

        With `mismatched_groups` of None, automatic rendering renders every page.
        """
        client = HttpClient(
            self.trust_store, verify_certificates=not self.task.disable_web_security
        )
        self._cleanup.push_async_callback(client.close)
        if lists := await download_url_lists(self.task, partial(self._download_list, client)):
            self.task = build_task(self._fields | lists)
        task, chromium = self.task, self._chromium
        scripts = Scripts(task, run_id, self._source.task_id, explains_links)
        identities = await self._build_identity_factory(task.start_hosts | extra_hosts)
        robots = RobotsCache(
            client, ignore=task.ignore_robots_txt, timeout_seconds=task.page_load_timeout / 1000
        )
        policy = _build_resource_policy(task, client, robots, directory)
        script_downloader = ScriptDownloader(
            client, identities, policy, task.resource_timeout / 1000
        )
        file_downloader = FileDownloader(client, identities, robots, policy)
        self._cleanup.callback(script_downloader.close)
        self._cleanup.callback(file_downloader.close)
        shared_tabs = SharedTabProvider(
            chromium, scripts, script_downloader, lambda line: on_log(line, "worker")
        )
        loaders = LoaderFactory(
            task,
            TabPool(chromium, scripts, policy),
            shared_tabs,
            PageDownloader(client, shared_tabs, policy, task.page_load_timeout),
            script_downloader,
            policy,
        )
        groups = None
        if task.mode == "AUTO" and mismatched_groups is not None:
            groups = PageGroups(mismatched_groups)
        retry_policy = self.scrapy_settings.build_retry_policy(task, identities.proxies.count)
        failure_handler = FailureHandler(retry_policy, identities.proxies, policy.crash_message)
        redirects = RedirectChecker(Rewriter(task.url_rewrites, "PAGES"), robots)
        visit_runner = VisitRunner(
            task,
            loaders,
            robots,
            redirects=redirects,
            groups=groups,
            failure_handler=failure_handler,
            resource_checker=ResourceChecker(retry_policy),
            prober=HostProber(client, redirects, failure_handler, task.page_load_timeout),
            suspension_monitor=self.suspension_monitor,
            on_log=on_log,
            default_headers={
                name: value
                for name, value in self.scrapy_settings.default_headers.items()
                if name not in task.headers and name not in IDENTITY_HEADERS
            },
            lists_resources=policy.lists_resources,
        )
        link_builder = LinkBuilder(self.blank_tab, scripts, on_log)
        return Components(
            visit_runner, link_builder, identities, shared_tabs, policy, file_downloader, robots
        )

    async def close(self) -> None:
        self.suspension_monitor.close()
        await self._cleanup.aclose()

    async def _build_identity_factory(self, start_hosts: frozenset[str]) -> IdentityFactory:
        settings, has_proxy = self._crawler.settings, self.task.proxies.is_enabled
        rules = AddressRules(allow_private=settings.getbool("LEGACY_ALLOW_PRIVATE_HOSTS"))
        await rules.allow_ranges_of_hosts(start_hosts, resolve_names=not has_proxy)
        uses_environment = settings.getbool("HTTPPROXY_ENABLED") and not has_proxy
        environment_proxies = EnvironmentProxies.read() if uses_environment else None
        route = Route(rules, None, environment_proxies, self.trust_store)
        version = await (await self._chromium.get_connection()).call_command("Browser.getVersion")
        return IdentityFactory(
            self.task,
            route,
            self._chromium.launcher.build_relay_listener(),
            version["userAgent"],
            self.scrapy_settings.default_headers,
        )

    async def _download_list(self, client: HttpClient, url: str) -> HttpResponse:
        identities = await self._build_identity_factory(frozenset({ada_url.URL(url).hostname}))
        with closing(identities.create_identity()) as identity:
            timeout_seconds = self.task.page_load_timeout / 1000
            return await client.fetch_with_identity(HttpRequest(url, {}), identity, timeout_seconds)


def _build_resource_policy(
    task: Task, client: HttpClient, robots: RobotsCache, directory: Path
) -> ResourcePolicy:
    rewriter = Rewriter(task.url_rewrites, "RESOURCES")
    if task.managed_resources is None:
        return ResourcePolicy(rewriter)
    cache = ResponseCache(directory / "cache")
    manager = ResourceManager(task, task.managed_resources, client, robots, cache)
    return ManagedResourcePolicy(rewriter, manager)


def _get_browser_flags(task: Task) -> tuple[str, ...]:
    flags = {
        "--disable-web-security": task.disable_web_security,
        "--blink-settings=imagesEnabled=false": not task.load_images,
    }
    return tuple(flag for flag, is_enabled in flags.items() if is_enabled)

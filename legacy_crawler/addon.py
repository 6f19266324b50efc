"""Wires the crawler into a Scrapy project. Only crawls of the `legacy` spider are changed."""

import os
from collections.abc import Iterator
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from legacy_crawler.model.errors import UserError
from legacy_crawler.page_request import DOWNLOAD_SLOT
from legacy_crawler.spiders.legacy import LegacySpider
from legacy_crawler.store.catalog import DEFAULT_LOCATION
from legacy_crawler.store.request_queue import LEASE_SECONDS
from legacy_crawler.user_code import has_user_components, is_user_code
lazy from legacy_crawler.feeds import EXPORTERS
lazy from legacy_crawler.job.scrapy_settings import is_setting_set
lazy from legacy_crawler.job.unsupported_settings import UnsupportedSettingsError
lazy from legacy_crawler.logs.records import install_log_redaction
lazy from legacy_crawler.profiles import apply_profiles

SPIDER_MODULE = "legacy_crawler.spiders"
SCHEDULER = "legacy_crawler.scheduler.Scheduler"
HANDLER = "legacy_crawler.download_handler.PageHandler"
FORCED_PRIORITY = SETTINGS_PRIORITIES["cmdline"] + 1

OPTIONS: dict[str, Any] = {
    "LEGACY_STORE": DEFAULT_LOCATION,
    "LEGACY_BROWSER": None,
    "LEGACY_ALLOW_PRIVATE_HOSTS": False,
    "LEGACY_CA_FILE": None,
    "LEGACY_KEEP_RUNS": 0,
    "LEGACY_KEEP_EXPORTED_RUNS": 0,
    "LEGACY_LEASE_SECONDS": LEASE_SECONDS,
    "LEGACY_API_TOKEN": None,
    "LEGACY_TASK_DEFAULTS": None,
}
"""Each can also be set in the environment."""

DEFAULTS: dict[str, Any] = {
    "LOG_FORMATTER": "legacy_crawler.logs.formatters.CompactLogFormatter",
    # The dispatcher decides how many pages are open.
    "CONCURRENT_REQUESTS": 0,
    "RESPONSE_MAX_ACTIVE_SIZE": 0,
    "MEDIA_ALLOW_REDIRECTS": True,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}
"""They replace Scrapy's defaults, and so do not count as set by the user."""

COMPONENTS: dict[str, dict[str, int | None]] = {
    "DOWNLOADER_MIDDLEWARES": {
        "scrapy.downloadermiddlewares.stats.DownloaderStats": 850,
        "legacy_crawler.middlewares.rendering.RenderingMiddleware": 10_000,
    },
    "SPIDER_MIDDLEWARES": {
        "legacy_crawler.middlewares.spider_output.SpiderOutputMiddleware": -10_000
    },
    "EXTENSIONS": {
        "legacy_crawler.extensions.tuning.ProcessTuning": 0,
        "legacy_crawler.extensions.close_spider.RunLimits": 0,
        "legacy_crawler.extensions.stored_log.StoredLog": 10,
        "legacy_crawler.extensions.progress.Progress": 20,
        "legacy_crawler.extensions.summary.SummaryLogger": 30,
        "scrapy.extensions.closespider.CloseSpider": None,
        "scrapy.extensions.feedexport.FeedExporter": None,
        "scrapy.extensions.logstats.LogStats": None,
        "scrapy.extensions.remote_control.RemoteControl": None,
        "scrapy.extensions.telnet.TelnetConsole": None,
        "scrapy.extensions.throttle.AutoThrottle": None,
    },
    "ITEM_PIPELINES": {"legacy_crawler.pipelines.RecordPipeline": 10_000},
}
# The browser and the request queue do the work of the stock middlewares.
DISABLED_BASES = ("DOWNLOADER_MIDDLEWARES_BASE", "SPIDER_MIDDLEWARES_BASE")


class Addon:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        apply_option_defaults(settings)
        if SPIDER_MODULE not in (modules := settings.getlist("SPIDER_MODULES")):
            priority = settings.getpriority("SPIDER_MODULES") or 0
            settings.set("SPIDER_MODULES", [*modules, SPIDER_MODULE], priority)

    def update_settings(self, settings: BaseSettings) -> None:
        spider = self._crawler.spider
        if not isinstance(spider, LegacySpider):
            return
        try:
            apply_profiles(settings, spider.arguments.get("profile") or "")
            if conflicts := list(_find_conflicts(settings, spider)):
                raise UnsupportedSettingsError(conflicts)
        except UserError as error:
            spider.job.stop_with_error(error)
        install_log_redaction(settings, spider.arguments)
        settings.setdict(DEFAULTS, "default")
        _install_components(settings)
        if user_agent := getattr(spider, "user_agent", None):
            settings.set("USER_AGENT", user_agent, "spider")
        has_pipelines = len(settings["ITEM_PIPELINES"]) > 1
        if has_pipelines or is_user_code(spider) or has_user_components(self._crawler, *COMPONENTS):
            # It is slow to import, and only other components send requests that need it.
            retry = {"legacy_crawler.middlewares.retry.FileRetryMiddleware": 550}
            settings["DOWNLOADER_MIDDLEWARES"].update(retry, "default")


def apply_option_defaults(settings: BaseSettings) -> None:
    """The command line overrides the environment, which overrides a settings module."""
    settings.setdict(OPTIONS, "default")
    settings.setdict({name: os.environ[name] for name in OPTIONS if os.environ.get(name)}, "spider")


def _install_components(settings: BaseSettings) -> None:
    settings.set("SCHEDULER", SCHEDULER, FORCED_PRIORITY)
    # The other schemes would bypass the address rules.
    handlers = dict.fromkeys(("file", "ftp", "ftps", "s3")) | {"http": HANDLER, "https": HANDLER}
    settings["DOWNLOAD_HANDLERS"].update(handlers, FORCED_PRIORITY)
    slots = {DOWNLOAD_SLOT: {"concurrency": 2**31, "delay": 0}}
    settings["DOWNLOAD_SLOTS"].update(slots, "default")
    settings["FEED_EXPORTERS"].update(EXPORTERS, "default")
    for name in DISABLED_BASES:
        settings[name].update(dict.fromkeys(settings[name]), "spider")
    for name, components in COMPONENTS.items():
        settings[name].update(components, "default")


def _find_conflicts(settings: BaseSettings, spider: LegacySpider) -> Iterator[tuple[str, str]]:
    """Yield each component that the crawler must replace, with its alternative."""
    if is_setting_set(settings, "SCHEDULER") and is_user_code(settings["SCHEDULER"]):
        yield "SCHEDULER", "the request queue is in LEGACY_STORE, which nodes can share"
    handlers = filter(None, map(settings["DOWNLOAD_HANDLERS"].get, ("http", "https")))
    # scrapy-playwright's handler changes only the requests that ask for it.
    if any(is_user_code(one) and "scrapy_playwright." not in str(one) for one in handlers):
        yield "DOWNLOAD_HANDLERS", "the browser loads pages; give it a proxy in proxyConfiguration"
    if settings["DOWNLOAD_SLOTS"]:
        yield "DOWNLOAD_SLOTS", "use maxParallelRequests and randomWaitBetweenRequests"
    if type(spider).start is not LegacySpider.start or spider.start_urls:
        yield "the spider's start() and start_urls", "list the first pages in startUrls"
    if getattr(spider, "allowed_domains", None):
        yield "the spider's allowed_domains", "choose the links to follow with crawlPurls"

"""Finds out what a project's own components, unlike Scrapy's and the crawler's, can see."""

from pydispatch import dispatcher
from scrapy import signals
from scrapy.crawler import Crawler

BUILT_IN_PACKAGES = ("scrapy.", "legacy_crawler.")
ITEM_SIGNALS = (signals.item_scraped, signals.item_dropped, signals.item_error)
RESPONSE_SIGNALS = (signals.response_downloaded, signals.response_received, signals.spider_error)


def is_user_code(component: object) -> bool:
    """`component` is an import path, a class or a function."""
    path = component if isinstance(component, str) else getattr(component, "__module__", "")
    return not path.startswith(BUILT_IN_PACKAGES)


def has_user_components(crawler: Crawler, *setting_names: str) -> bool:
    return any(
        is_user_code(component) and order is not None
        for name in setting_names
        for component, order in crawler.settings[name].items()
    )


def can_user_code_read_responses(crawler: Crawler) -> bool:
    return (
        is_user_code(crawler.spidercls)
        or has_user_components(crawler, "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES")
        or _has_user_receivers(crawler, *RESPONSE_SIGNALS, *ITEM_SIGNALS)
    )


def can_user_code_handle_items(crawler: Crawler) -> bool:
    return (
        is_user_code(crawler.spidercls.parse)
        or has_user_components(crawler, "SPIDER_MIDDLEWARES", "ITEM_PIPELINES")
        or _has_user_receivers(crawler, *ITEM_SIGNALS)
    )


def _has_user_receivers(crawler: Crawler, *signal_objects: object) -> bool:
    return any(
        is_user_code(receiver)
        for signal in signal_objects
        for receiver in dispatcher.liveReceivers(  # type: ignore[no-untyped-call]
            dispatcher.getAllReceivers(crawler, signal)  # type: ignore[no-untyped-call]
        )
    )

"""Detects crawler traps: hosts whose pages repeat the same results under ever new URLs."""

import json
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

import ada_url
import orjson

from legacy_crawler.model.trap_rewrites import UrlPair, find_variation
from legacy_crawler.model.urls import normalize_request_url, strip_credentials

WINDOW_PAGES = 40
MIN_REPEATS_PER_WINDOW = 30
MAX_HOSTS = 1000
MAX_RESULTS = 10_000
MAX_URL_LENGTH = 1000
MIN_CONTENT_BYTES = 80
# The message must fit in a stats key, or its rewrite would be cut.
MAX_MESSAGE_LENGTH = 490


@dataclass(slots=True)
class _HostWindow:
    page_count: int = 0
    repeats: list[UrlPair] = field(default_factory=list)
    is_reported: bool = False


class TrapDetector:
    """Examines each host's pages in consecutive windows of `WINDOW_PAGES`."""

    def __init__(self) -> None:
        self._windows: OrderedDict[str, _HostWindow] = OrderedDict()
        self._urls_by_result: OrderedDict[int, str] = OrderedDict()
        """The latest URL for each hash of a host and a result."""

    def record_page(self, url: str, result: Any) -> str | None:
        """Return a message if this page shows that its host is a trap, at most once per host.

        `result` is the page's JSON result, or None if it has an error or skips its output.
        """
        if not result or len(url) > MAX_URL_LENGTH:
            return None
        host = strip_credentials(url).split("/", 3)[2]
        window = self._windows.pop(host, None) or _HostWindow()
        _insert_bounded(self._windows, host, window, MAX_HOSTS)
        if window.is_reported:
            return None
        window.page_count += 1
        if previous_url := self._record_result(host, url, result):
            window.repeats.append((url, previous_url))
        if window.page_count < WINDOW_PAGES:
            return None
        message = _describe_trap(window.repeats)
        self._windows[host] = _HostWindow(is_reported=bool(message))
        return message

    def _record_result(self, host: str, url: str, result: Any) -> str | None:
        """Return the previous URL with the same result, if this page repeats one."""
        content = result
        if has_own_url := isinstance(result, dict) and url in result.values():
            # The workers' built-in result lists the page's links, which vary as its URL does.
            content = {
                name: value for name, value in result.items() if value != url and name != "links"
            }
        serialized = orjson.dumps(content)
        key = hash((host, serialized))
        previous_url = self._urls_by_result.pop(key, None)
        _insert_bounded(self._urls_by_result, key, url, MAX_RESULTS)
        if previous_url is None or previous_url == url:
            return None
        # In a result such as {url, status}, the URL is the data.
        is_mostly_url = has_own_url and len(serialized) < MIN_CONTENT_BYTES
        if is_mostly_url and url.partition("?")[0] != previous_url.partition("?")[0]:
            return None
        return previous_url if _has_content(content, counts_numbers=not has_own_url) else None


def get_trap_host(message: str) -> str:
    """Return the host that a message of `TrapDetector` is about."""
    return message.partition(" ")[0]


def _insert_bounded[K, V](entries: OrderedDict[K, V], key: K, value: V, max_count: int) -> None:
    entries[key] = value
    if len(entries) > max_count:
        entries.popitem(last=False)


def _has_content(value: Any, *, counts_numbers: bool) -> bool:
    """Equal results without content, as from a selector that matches nothing, prove no trap."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return any(_has_content(item, counts_numbers=counts_numbers) for item in items)
    if isinstance(value, str):
        return bool(value.strip())
    return counts_numbers and not isinstance(value, bool) and bool(value)


def _describe_trap(repeats: list[UrlPair]) -> str | None:
    if len(repeats) < MIN_REPEATS_PER_WINDOW:
        return None
    pairs = [(_normalize_url(url), _normalize_url(previous)) for url, previous in repeats]
    first_url = ada_url.URL(pairs[0][0])
    if not (variation := find_variation(pairs, first_url.hostname)):
        return None
    message = (
        f"{first_url.host} looks like a crawler trap: most of its recent pages repeat earlier "
        f"results, under URLs that differ in {variation.description}. To skip such pages, add "
        f"this to urlRewrites: {json.dumps(variation.rewrite, ensure_ascii=False)}"
    )
    return message if len(message) <= MAX_MESSAGE_LENGTH else None


def _normalize_url(url: str) -> str:
    return strip_credentials(normalize_request_url(url))

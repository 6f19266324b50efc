"""Decides which requests a page may send during link discovery."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import parse_qsl

import ada_url

from legacy_crawler.model.fields import is_web_url
from legacy_crawler.model.pseudo_url import compile_pseudo_url

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
WEBSOCKET_METHOD = "WebSocket"


@dataclass(frozen=True)
class SplitUrl:
    url: str = field(compare=False)
    origin_and_path: str
    """The origin and the path, without a trailing slash."""
    parameters: frozenset[tuple[str, str]]

    def has_parameters_beyond(self, other: Self) -> bool:
        """Apart from those that routers add, such as `_pjax` and `_rsc`."""
        return any(not name.startswith("_") for name, _ in self.parameters - other.parameters)


@dataclass(frozen=True)
class BlockedRequest:
    method: str
    """An HTTP method, or `WEBSOCKET_METHOD`."""
    url: str
    link_url: str | None = None
    """The URL of the clicked link that this request was the navigation of."""
    has_added_parameters: bool = False
    """Whether the query goes beyond the link's, so that this may be an unrelated API call."""


class ClickPolicy:
    """For one page. `allowed_patterns` is the task's `allowedClickRequests`."""

    def __init__(self, allowed_patterns: Iterable[str], page_url: str) -> None:
        self._allowed_patterns = allowed_patterns
        self._page_url = page_url
        self._unparsed_link_urls: list[str] = []
        self._links_by_path: dict[str, list[SplitUrl]] = defaultdict(list)

    def add_links(self, link_urls: Iterable[str]) -> None:
        # Most pages send no GET during link discovery, so the URLs are parsed on demand.
        self._unparsed_link_urls += link_urls

    def check_request(self, method: str, url: str) -> BlockedRequest | None:
        """Return None if the request may be sent."""
        if any(compile_pseudo_url(pattern).matches_text(url) for pattern in self._allowed_patterns):
            return None
        if method not in SAFE_METHODS:
            return BlockedRequest(method, url)
        if not is_web_url(url) or not (link := self._find_link(request := _split_url(url))):
            return None
        return BlockedRequest(method, url, link.url, request.has_parameters_beyond(link))

    def _find_link(self, request: SplitUrl) -> SplitUrl | None:
        for link in map(_split_url, filter(is_web_url, self._unparsed_link_urls)):
            self._links_by_path[link.origin_and_path].append(link)
        self._unparsed_link_urls.clear()
        links = self._links_by_path.get(request.origin_and_path, ())
        matches = (link for link in links if self._matches_link(request, link))
        return max(matches, key=lambda link: len(link.parameters), default=None)

    def _matches_link(self, request: SplitUrl, link: SplitUrl) -> bool:
        """Handlers add parameters to a link's URL, such as `ajax=1`."""
        if not link.parameters <= request.parameters:
            return False
        # A query on the page's own URL or on `/` is usually an API call, and not that link.
        is_home = link.origin_and_path.count("/") == 2 and not link.parameters
        is_api_base = is_home or link == _split_url(self._page_url)
        return not (is_api_base and request.has_parameters_beyond(link))


def _split_url(url: str) -> SplitUrl:
    parsed = ada_url.URL(url)
    parameters = frozenset(parse_qsl(parsed.search[1:], keep_blank_values=True))
    return SplitUrl(url, parsed.origin + parsed.pathname.removesuffix("/"), parameters)

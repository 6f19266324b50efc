"""Groups the requests that link discovery blocked, for a run's stats."""

import re
from collections import Counter
from collections.abc import Iterable

from legacy_crawler.model.click_policy import BlockedRequest
from legacy_crawler.model.urls import replace_credentials

LINK_GROUP = "GET of a clicked link's own URL"
OVERFLOW_GROUP = "requests to other URLs"
MAX_GROUPS = 200
NUMBER_SEGMENT = re.compile(r"(?<=[^/]/)\d+(?=/|$)")
TOKEN_SEGMENT = re.compile(r"(?<=[^/]/)(?=[\w-]*\d)[\w-]{16,}(?=/|$)")


class BlockedRequestStats:
    def __init__(self) -> None:
        self._groups: set[str] = set()

    def count_groups(self, requests: Iterable[BlockedRequest]) -> Counter[str]:
        """One page's stats, in which each group counts once."""
        return Counter({f"blocked:{self._get_group(request)}" for request in requests})

    def _get_group(self, request: BlockedRequest) -> str:
        if request.link_url and not request.has_added_parameters:
            return LINK_GROUP
        group = f"{request.method} {build_pseudo_url(request.url)}"
        if len(self._groups) < MAX_GROUPS:
            self._groups.add(group)
        return group if group in self._groups else OVERFLOW_GROUP


def build_pseudo_url(url: str) -> str:
    """A pseudo-URL for `allowedClickRequests` that matches `url`, without its ids or secrets."""
    address, question_mark, _ = url.partition("?")
    pattern = replace_credentials(address.replace("[", r"[\x5B]"), "[.+]@")
    pattern = TOKEN_SEGMENT.sub("[.+]", NUMBER_SEGMENT.sub(r"[\\d+]", pattern))
    return pattern + ("?[.*]" if question_mark else "")

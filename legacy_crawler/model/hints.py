"""The `hints` of a record whose page went on without some of its resources."""

from collections.abc import Iterable

from legacy_crawler.model.request import Page
from legacy_crawler.model.urls import redact_credentials

TIMEOUT_HINT_PREFIX = "resourceTimeout: "
MAX_HINTS = 10
MAX_HINT_URL_LENGTH = 500


def add_timeout_hints(page: Page, urls: Iterable[str]) -> None:
    """Name the scripts and XHRs that were abandoned at `resourceTimeout`, each of them once."""
    for url in urls:
        hints = page.extras.setdefault("hints", [])
        shown_url = redact_credentials(url)[:MAX_HINT_URL_LENGTH]
        hint = f"{TIMEOUT_HINT_PREFIX}The page was read without {shown_url}"
        if len(hints) < MAX_HINTS and hint not in hints:
            hints.append(hint)

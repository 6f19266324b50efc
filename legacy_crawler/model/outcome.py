"""The outcome of a visit, which the store commits in one transaction."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Any

from legacy_crawler.model.host_report import HostReport
from legacy_crawler.model.request import Page, Request


class Disposition(Enum):
    HANDLED = auto()
    """The page counts, with or without a record."""
    SKIPPED = auto()
    """The request leaves the queue without counting as a page."""
    REQUEUED = auto()
    """The request, with its changed fields, goes to the front of the queue."""
    RELEASED = auto()
    """The request keeps its rank."""


class Failure(StrEnum):
    """How a page counts towards `maxFailedPercent`. The values are stored."""

    LOAD_ERROR = "LOAD_ERROR"
    ERROR_STATUS = "ERROR_STATUS"
    SIGN_IN_FORM = "SIGN_IN_FORM"
    PAGE_FUNCTION = "PAGE_FUNCTION"
    EXEMPT = "EXEMPT"
    """A download, or a page that robots.txt disallows. It is not counted at all."""


@dataclass(frozen=True, slots=True)
class Snapshot:
    request_id: str
    name: str
    url: str
    html: str
    screenshot: bytes | None


@dataclass(frozen=True, slots=True)
class Link:
    """A request that a page adds to the queue."""

    request: Request
    continues_login: bool = False
    """Set for a POST, a form or a script redirect, which continue a login sequence."""


@dataclass(frozen=True, slots=True)
class Comparison:
    """Whether a page gave the same results with and without rendering."""

    group: str
    is_match: bool


@dataclass(slots=True)
class Outcome:
    disposition: Disposition = Disposition.HANDLED
    records: list[bytes] = field(default_factory=list)
    failed: bool = False
    failure: Failure | None = None
    password_page: str | None = None
    """If the page was redirected to one with a password field: its origin and path."""
    response_status: int | None = None
    loaded_url: str | None = None
    error_info: str | None = None
    links: list[Link] = field(default_factory=list)
    referrer_object: dict[str, Any] | None = None
    snapshots: list[Snapshot] = field(default_factory=list)
    cookies: list[dict[str, Any]] | None = None
    """The cookies that later identities start with."""
    backoff_seconds: float = 0
    """Seconds before the request may be tried again."""
    is_retry: bool = False
    """Whether the request is requeued with one more in its `retry_count`."""
    host_report: HostReport = field(default_factory=HostReport)
    crawl_delay_seconds: float | None = None
    """Seconds between page loads on its host from now on."""
    provisional_group: str | None = None
    comparison: Comparison | None = None
    stats: Counter[str] = field(default_factory=Counter)
    """Increments of the run's stats, keyed `kind:detail`."""

    def copy_page_result(self, page: Page) -> None:
        """Copy the fields that the store keeps for every page, with or without a record."""
        self.response_status = page.response_status
        self.loaded_url = page.loaded_url
        self.error_info = page.error_info

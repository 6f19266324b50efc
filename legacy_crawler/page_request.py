"""How a visit travels through Scrapy: as one typed object in `request.meta`."""

from contextvars import ContextVar
from dataclasses import dataclass, field

import scrapy
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError, IgnoreRequest
from scrapy.http import Response
from twisted.python.failure import Failure

lazy from legacy_crawler.job.job import Job
lazy from legacy_crawler.visit.visit import Visit

META_KEY = "legacy_page"
DOWNLOAD_SLOT = "legacy-pages"
"""It has no limits. Other requests use Scrapy's usual slots."""

current_page: ContextVar[ScrapyPage | None] = ContextVar("current_page", default=None)
"""The page whose response the current task is processing, item pipelines included."""


class PageLoadError(DownloadFailedError):
    """The page did not load. The crawler has already decided whether to retry it."""


class NoResponseError(IgnoreRequest):
    """The visit has no response for the spider: for example, its request was requeued."""


@dataclass(eq=False)
class ScrapyPage:
    """A visit, with what Scrapy's components have made of it."""

    visit: "Visit"  # noqa: UP037 - A dataclass would resolve the lazy import.
    request: scrapy.Request = field(init=False)
    has_reached_spider: bool = False
    is_completed: bool = False
    errors: list[str] = field(default_factory=list)
    """Of spider middlewares, callbacks and item pipelines."""


def get_page(request: scrapy.Request | None) -> ScrapyPage | None:
    """Return None for any request but the page's own, even if it has a copy of the meta."""
    page: ScrapyPage | None = request.meta.get(META_KEY) if request else None
    return page if page and page.request is request else None


def get_source_page(result: Response | Failure | None) -> ScrapyPage | None:
    """`result` is the `response` argument of an item signal or of `spider_error`."""
    request = getattr(result, "request", None)
    page: ScrapyPage | None = request.meta.get(META_KEY) if request else None
    return page if page and not page.is_completed else None


def get_job(crawler: Crawler) -> Job:
    job: Job = crawler.spider.job  # type: ignore[union-attr]
    return job

"""Completes each visit once Scrapy has finished with its request. Nothing else completes one.

Scrapy has no signal for that moment, and a request can leave the engine in many ways that reach
no middleware. So this checks where each request is: once it is in neither the downloader nor the
scraper, all of its items have passed the pipelines.
"""

import asyncio
import time
from collections import deque

import orjson
import scrapy
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from legacy_crawler import signals
from legacy_crawler.conversion import apply_replacement, build_scrapy_request
from legacy_crawler.logs.secrets import register_password_parameters
from legacy_crawler.model.outcome import Disposition, Outcome
from legacy_crawler.model.skip_reason import SkipReason
from legacy_crawler.page_request import META_KEY, ScrapyPage, get_source_page
from legacy_crawler.spiders.legacy import LegacySpider
from legacy_crawler.visit.links import remove_deep_links
from legacy_crawler.visit.visit import Visit

IDLE_POLL_INTERVAL_SECONDS = 0.05
MAX_REPLACEMENTS = 50
MAX_RECORDED_ERRORS = 10


class VisitTracker:
    def __init__(self, crawler: Crawler, spider: LegacySpider) -> None:
        self.scheduled: deque[scrapy.Request] = deque()
        """The requests that the engine has yet to take."""
        self._crawler = crawler
        self._spider = spider
        self._job = spider.job
        self._pages: dict[scrapy.Request, ScrapyPage] = {}
        crawler.signals.connect(self._record_spider_error, scrapy.signals.spider_error)

    def start_visit(self, visit: Visit) -> None:
        register_password_parameters(visit.request.url_passwords.names)
        page = ScrapyPage(visit)
        try:
            page.request = build_scrapy_request(page, self._spider)
        except (AttributeError, ValueError) as error:
            # For example, a resumed run whose spider no longer has the request's callback.
            visit.mark_failed(f"The page could not be requested: {error}")
            visit.outcome.records.append(orjson.dumps(visit.page.build_record()))
            return self._complete_page(page)
        self._pages[page.request] = page
        if self._crawler.engine.running:
            self._crawler.engine.crawl(page.request)

    def accept_request(self, request: scrapy.Request) -> bool:
        """Return False if `request`, which has reached the scheduler, belongs to no visit."""
        page: ScrapyPage | None = request.meta.get(META_KEY)
        if page is None or page.is_completed or page.has_reached_spider:
            return False
        if request is page.request and not page.visit.has_ended:
            self.scheduled.append(request)
        else:
            self._requeue_with_replacement(page, request)
        return True

    def complete_finished_visits(self) -> None:
        for request in self._pages.keys() - self._get_active_requests():
            page = self._pages.pop(request)
            # Without this reference cycle, the page's body is freed at once.
            request.meta.pop(META_KEY, None)
            if page.has_reached_spider:
                self._complete_page(page)
            else:
                # If a middleware raised CloseSpider, the engine starts to close before this call.
                asyncio.get_running_loop().call_soon(self._complete_unscraped_page, page)

    async def wait_until_idle(self, timeout_seconds: float) -> bool:
        """Return False if Scrapy's components are still processing a page after the timeout."""
        deadline = time.monotonic() + timeout_seconds
        while self._pages.keys() & self._get_active_requests():
            if time.monotonic() > deadline:
                return False
            await asyncio.sleep(IDLE_POLL_INTERVAL_SECONDS)
        return True

    def _get_active_requests(self) -> set[scrapy.Request]:
        engine = self._crawler.engine
        assert engine.scraper.slot
        if not engine.running:
            self.scheduled.clear()
        return {*self.scheduled, *engine.downloader.active, *engine.scraper.slot.active}

    def _complete_unscraped_page(self, page: ScrapyPage) -> None:
        self._end_unscraped_visit(page.visit)
        self._complete_page(page)

    def _end_unscraped_visit(self, visit: Visit) -> None:
        if visit.has_ended and visit.outcome.disposition is Disposition.REQUEUED:
            return
        if self._crawler.engine.running:
            visit.mark_skipped(SkipReason.IGNORED_BY_MIDDLEWARE)
        else:
            visit.set_outcome(Outcome(Disposition.RELEASED))

    def _requeue_with_replacement(self, page: ScrapyPage, replacement: scrapy.Request) -> None:
        """A downloader middleware has returned `replacement`, to retry or redirect the page."""
        visit = page.visit
        count = (visit.request.scrapy_options or {}).get("replacement_count", 0) + 1
        try:
            if count > MAX_REPLACEMENTS:
                raise ValueError(f"it was replaced more than {MAX_REPLACEMENTS} times")
            apply_replacement(visit.request, replacement, self._spider)
        except ValueError as error:
            visit.reset_results()
            visit.mark_handled(has_record=True)
            page.errors.append(f"A downloader middleware's request was not queued: {error}")
            page.has_reached_spider = True
        else:
            options = visit.request.scrapy_options or {}
            visit.request.scrapy_options = options | {"replacement_count": count}
            visit.set_outcome(Outcome(Disposition.REQUEUED))

    def _record_spider_error(self, failure: Failure, response: Response | Failure | None) -> None:
        if page := get_source_page(response):
            page.errors.append(f"A spider middleware or callback failed: {failure.value!r}")

    def _complete_page(self, page: ScrapyPage) -> None:
        visit, page.is_completed = page.visit, True
        if page.errors and visit.outcome.disposition is Disposition.HANDLED:
            _add_error_record(visit, page.errors)
        if max_depth := self._job.builder.scrapy_settings.max_depth:
            remove_deep_links(visit.outcome, max_depth)
        self._crawler.stats.inc_value("legacy/links", len(visit.outcome.links))
        assert self._job.dispatcher
        self._job.dispatcher.complete_visit(visit)
        self._crawler.signals.send_catch_log(signals.visit_completed, visit=visit)


def _add_error_record(visit: Visit, errors: list[str]) -> None:
    """Add `errors` to the page's record. If that was lost or changed, store it as scraped."""
    visit.page.errors += list(dict.fromkeys(errors))[:MAX_RECORDED_ERRORS]
    visit.has_record = True
    scraped, records = visit.page.build_record(), visit.outcome.records
    for index, record in enumerate(map(orjson.loads, records)):
        if all(record.get(key) == scraped[key] for key in ("id", "pageFunctionResult")):
            records[index] = orjson.dumps(record | {"errorInfo": scraped["errorInfo"]})
            return
    records.append(orjson.dumps(scraped))

"""Makes the `CLOSESPIDER_` settings limits of the run, in place of closing the engine at once."""

from scrapy.crawler import Crawler
from scrapy.extensions.closespider import CloseSpider

from legacy_crawler.model.errors import UserError
from legacy_crawler.page_request import get_job
from legacy_crawler.signals import visit_completed
from legacy_crawler.visit.visit import Visit


class RunLimits(CloseSpider):
    """The engine must stay open, since provisional records still need their comparison."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._job = get_job(crawler)
        self._max_failed_count: int = self.close_on["errorcount"]
        self.close_on["errorcount"] = 0  # Disables the base class's count of spider errors.
        self._failed_count = 0
        if self._max_failed_count:
            crawler.signals.connect(self._count_failed_page, visit_completed)

    def _count_failed_page(self, visit: Visit) -> None:
        """Each page with `errorInfo` counts, which covers the spider errors that Scrapy counts."""
        self._failed_count += visit.outcome.failed
        if self._failed_count == self._max_failed_count:
            self._job.close_reason = "closespider_errorcount"
            message = f"It stopped at CLOSESPIDER_ERRORCOUNT ({self._max_failed_count})."
            self._job.stop_with_error(UserError(message))

    def _close_spider(self, reason: str, *, error: bool = False) -> None:
        self._job.stop_at_limit(reason)

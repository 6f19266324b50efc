"""The state of one attempt to process one request. It always ends in an `Outcome`."""

import asyncio
from collections.abc import AsyncIterator, Container
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

from legacy_crawler.browser.identity_context import IdentityContext
from legacy_crawler.injected.events import Links
from legacy_crawler.model.hints import TIMEOUT_HINT_PREFIX
from legacy_crawler.model.host_report import HostReport, HostSnapshot
from legacy_crawler.model.load_errors import LoadError
from legacy_crawler.model.outcome import Disposition, Failure, Outcome
from legacy_crawler.model.request import Page, Request
from legacy_crawler.model.run_failure import FAILED_STATUSES
from legacy_crawler.model.skip_reason import SkipReason
from legacy_crawler.net.messages import HttpResponse
from legacy_crawler.visit.page_facts import count_page_facts
from legacy_crawler.visit.results import get_error_cause


@dataclass(eq=False)
class Visit:
    request: Request
    identity_context: IdentityContext
    run_stats: dict[str, int]
    """The value of `context.stats`."""
    referrer: Any = None
    crawl_delay_seconds: float | None = None
    """The Crawl-delay that the start of this visit obeyed. None if none need be obeyed."""
    known_keys: Container[str] = ()
    """Some of the uniqueKeys that the run has seen."""
    host: HostSnapshot = field(default_factory=HostSnapshot)
    host_report: HostReport = field(default_factory=HostReport)
    was_redirected: bool = False
    page: Page = field(init=False)
    outcome: Outcome = field(init=False)
    links: Links = field(init=False)
    response: HttpResponse | None = field(init=False)
    """Set once the page function has run and the links have been found."""
    load_error: LoadError | None = field(init=False)
    has_record: bool = field(init=False)
    has_ended: bool = field(init=False)
    is_rendered: bool = False
    _cancel_scope: asyncio.Timeout | None = None

    def __post_init__(self) -> None:
        self.reset_results()

    def reset_results(self) -> None:
        """Discard the results, so that the visit can run again."""
        self.page, self.outcome, self.links = Page(self.request), Outcome(), Links()
        self.response = self.load_error = None
        self.has_record = self.has_ended = False

    @asynccontextmanager
    async def allow_cancellation(self) -> AsyncIterator[None]:
        """`cancel` ends the block without an exception."""
        try:
            async with asyncio.timeout(None) as scope:
                self._cancel_scope = scope
                yield
        except TimeoutError:
            if not scope.expired():
                raise
        finally:
            self._cancel_scope = None

    def cancel(self) -> None:
        """Stop a visit that has not ended, and leave its request in the queue."""
        if not self.has_ended:
            self.discard_results(Disposition.RELEASED)
            if self._cancel_scope:
                self._cancel_scope.reschedule(0)

    def discard_results(self, disposition: Disposition) -> None:
        """End as if the page had not been tried."""
        self.reset_results()
        self.set_outcome(Outcome(disposition))

    def set_outcome(self, outcome: Outcome) -> None:
        """End without a record."""
        self.outcome, self.has_ended, self.has_record = outcome, True, False

    def mark_skipped(self, reason: SkipReason) -> None:
        """End without a record or links, and without counting as a page."""
        outcome = Outcome(Disposition.SKIPPED, cookies=self.outcome.cookies)
        outcome.stats.update([reason.link_stats_key, *self.outcome.stats.keys() & {"page:loaded"}])
        self.set_outcome(outcome)

    def mark_handled(self, *, has_record: bool) -> None:
        """End as a page of the run. One that only resumes its clicks has been counted before."""
        is_resumed = bool(self.request.next_click_index)
        self.outcome.disposition = Disposition.SKIPPED if is_resumed else Disposition.HANDLED
        self.has_ended, self.has_record = True, has_record and not is_resumed

    def mark_failed(self, message: str, failure: Failure | None = None) -> None:
        """End with an error record."""
        self.outcome.failure = failure or self.outcome.failure
        self.page.errors.append(message)
        self.outcome.provisional_group = None
        self.mark_handled(has_record=True)

    def finalize_outcome(self) -> Outcome:
        """Call once, when nothing will add links or errors."""
        outcome = self.outcome
        error = next(iter(self.page.errors), self.request.error_info)
        if self.has_record and error:
            outcome.failed = True
            outcome.stats[f"error:{get_error_cause(error)}"] += 1
        outcome.copy_page_result(self.page)
        outcome.host_report = self.host_report
        if outcome.disposition is Disposition.HANDLED:
            self._classify_page()
            outcome.stats += count_page_facts(self.page, self.links.survey)
        if outcome.links and not self.request.next_click_index:
            outcome.referrer_object = self.page.build_request_object()
        return outcome

    def _classify_page(self) -> None:
        outcome, status = self.outcome, self.page.response_status or 0
        if status in FAILED_STATUSES and outcome.failure in (None, Failure.PAGE_FUNCTION):
            outcome.failure = Failure.ERROR_STATUS
        if status >= HTTPStatus.BAD_REQUEST and outcome.stats["page:loaded"]:
            outcome.stats.update(["page:error_status", f"status:{status}"])
        hints = self.page.extras.get("hints", ())
        if any(hint.startswith(TIMEOUT_HINT_PREFIX) for hint in hints):
            outcome.stats["page:resource_timeout"] += 1

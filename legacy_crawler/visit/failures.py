"""Finds the cause of a visit's failure, and ends the visit as the retry policy decides."""

import secrets
from dataclasses import dataclass
from http import HTTPStatus

from legacy_crawler.browser.connection import BROWSER_LOST, CommandError, TabLostError
from legacy_crawler.browser.tab import ScriptError
from legacy_crawler.loaders.auto.loaders import NeedsBrowserError
from legacy_crawler.model.load_errors import (
    IncompleteRenderingError,
    LoadError,
    NotAPageError,
    PageFaultError,
    ProxyError,
)
from legacy_crawler.model.outcome import Disposition, Failure, Outcome
from legacy_crawler.model.retry_policy import RetryPolicy, can_resend_request
from legacy_crawler.net.messages import HttpResponse
from legacy_crawler.net.proxies import ProxyPool
from legacy_crawler.net.robots import DisallowedError
from legacy_crawler.visit.results import get_error_cause
from legacy_crawler.visit.visit import Visit

VISIT_ERRORS = (
    IncompleteRenderingError,
    NeedsBrowserError,
    LoadError,
    TabLostError,
    ScriptError,
    CommandError,
)


@dataclass(frozen=True)
class FailureHandler:
    retry_policy: RetryPolicy
    proxies: ProxyPool
    crash_message: str | None

    def check_status(self, visit: Visit, response: HttpResponse) -> None:
        """Raise `StatusError` if the page function must not run on `response`."""
        policy, status = self.retry_policy, response.status
        error = policy.find_status_error(
            visit.request.method, status, response.get_header("retry-after")
        )
        if error and (status in policy.error_statuses or self._can_retry(visit, error)):
            raise error
        visit.host_report.error = error

    async def handle_error(self, visit: Visit, error: Exception) -> None:
        """`error` is one of `VISIT_ERRORS`."""
        identity_context = visit.identity_context
        if isinstance(error, NeedsBrowserError):
            visit.request.needs_browser = True
            visit.set_outcome(Outcome(Disposition.REQUEUED))
        elif isinstance(error, IncompleteRenderingError):
            # The page is not downloaded again, so the cookies that it set must be kept.
            cookies = await identity_context.get_cookies()
            visit.request.affinity = identity_context.identity.build_affinity(cookies)
            visit.set_outcome(
                self.retry_policy.handle_incomplete_rendering(visit.request, error.resources)
            )
        elif not isinstance(error, LoadError):
            await self._handle_tab_error(visit, error)
        elif visit.is_rendered and not await identity_context.is_browser_responsive():
            await self._handle_tab_error(visit, TabLostError(BROWSER_LOST))
        else:
            self._handle_load_error(visit, error)

    def replace_proxy(self, visit: Visit, error: LoadError) -> bool:
        """Make the next try use another proxy. Return whether one is available at once."""
        request, identity = visit.request, visit.identity_context.identity
        proxy, has_response = identity.route.proxy, visit.page.response_status is not None
        if proxy is None or proxy.pool_key is None or not self.proxies.has_several_proxies:
            return False
        identity.is_retired, request.failed_proxy_key = True, proxy.pool_key
        if request.affinity and (other := self.proxies.select_proxy(avoided_key=proxy.pool_key)):
            request.affinity |= {"proxy": other.pool_key, "id": secrets.token_hex(8)}
        is_suspected = self.retry_policy.is_proxy_suspected(error, has_response=has_response)
        return is_suspected and self.proxies.start_cooldown(proxy)

    def _can_retry(self, visit: Visit, error: LoadError) -> bool:
        has_rate_limiter = visit.host.has_rate_limiter
        return self.retry_policy.can_retry(visit.request, error, has_rate_limiter=has_rate_limiter)

    async def _handle_tab_error(self, visit: Visit, error: Exception) -> None:
        is_lost = isinstance(error, TabLostError)
        # Pages loaded as HTML share one tab.
        is_shared = is_lost and not visit.is_rendered
        is_shared = is_shared or not await visit.identity_context.is_browser_responsive()
        if is_shared and (outcome := self.retry_policy.handle_shared_crash(visit.request)):
            visit.set_outcome(outcome)
        elif is_lost or is_shared or not visit.page.loading_finished_at:
            self._retry_or_fail(visit, LoadError(self.crash_message or str(error)))
        else:
            visit.mark_failed(f"The page could not be processed: {error}", Failure.PAGE_FUNCTION)

    def _handle_load_error(self, visit: Visit, error: LoadError) -> None:
        report = visit.host_report
        was_answered = visit.was_redirected or error.has_partial_body
        report.can_resend = can_resend_request(
            visit.request, visit.page.response_status, was_answered=was_answered
        )
        if error.is_permanent or isinstance(error, PageFaultError):
            # `report.error` stays set for the last try of an empty 500.
            return self._retry_or_fail(visit, error)
        has_other_proxy = self.replace_proxy(visit, error)
        can_switch = has_other_proxy and report.can_resend and isinstance(error, ProxyError)
        if can_switch and (outcome := self.retry_policy.handle_proxy_error(visit.request)):
            visit.load_error = error
            return visit.set_outcome(outcome)
        # A redirect loop ends with a redirect as its response.
        is_redirect_loop = HTTPStatus.MULTIPLE_CHOICES <= (visit.page.response_status or 0) < 400
        report.error = None if is_redirect_loop else error
        self._retry_or_fail(visit, error)

    def _retry_or_fail(self, visit: Visit, error: LoadError) -> None:
        visit.load_error = error
        outcome = visit.host_report.can_resend and self.retry_policy.handle_load_error(
            visit.request, error, has_rate_limiter=visit.host.has_rate_limiter
        )
        if outcome:
            outcome.stats[f"retry:{get_error_cause(str(error))}"] += 1
            return visit.set_outcome(outcome)
        visit.page.load_error_code = None if isinstance(error, DisallowedError) else error.code
        if isinstance(error, DisallowedError | NotAPageError):
            visit.mark_failed(str(error), Failure.EXEMPT)
        else:
            visit.mark_failed(str(error), None if error.is_permanent else Failure.LOAD_ERROR)

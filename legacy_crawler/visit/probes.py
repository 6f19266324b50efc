"""Tests whether a host is down, by downloading a page of it that has succeeded before."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus

from legacy_crawler.model.host_health import MAX_PROBE_INTERVAL_SECONDS
from legacy_crawler.model.host_report import ProbeResult
from legacy_crawler.model.load_errors import LoadError, PageFaultError, build_timeout_error
from legacy_crawler.model.outcome import Disposition
from legacy_crawler.model.retry_policy import can_refund_retries
from legacy_crawler.net.cookie_jar import CookieJar
from legacy_crawler.net.http_client import HttpClient
from legacy_crawler.net.messages import HttpRequest
from legacy_crawler.visit.failures import VISIT_ERRORS, FailureHandler
from legacy_crawler.visit.redirects import RedirectChecker
from legacy_crawler.visit.visit import Visit


@dataclass(frozen=True)
class HostProber:
    http_client: HttpClient
    redirects: RedirectChecker
    failure_handler: FailureHandler
    page_load_timeout_milliseconds: int

    async def probe_before_last_try(self, visit: Visit) -> None:
        """A probe after the try would come too late, and blame the page for a past outage."""
        if visit.host.needs_early_probe and can_refund_retries(visit.request):
            await self.probe_host(visit)
            if visit.host_report.probe_result is ProbeResult.FAILED:
                return visit.discard_results(Disposition.REQUEUED)
            await asyncio.sleep(visit.host.interval_seconds)

    async def assess_host(self, visit: Visit) -> None:
        """Before a page fails for good, find out whether its host is at fault."""
        report, host = visit.host_report, visit.host
        is_last_try = visit.outcome.disposition in (Disposition.HANDLED, Disposition.SKIPPED)
        can_repeat = report.can_resend and can_refund_retries(visit.request)
        if not (report.error and is_last_try and can_repeat):
            return
        if host.probe_url and report.probe_result is None:
            visit.has_ended = False  # So that `cancel` can end the wait.
            await asyncio.sleep(max(host.interval_seconds, report.error.retry_after_seconds or 0))
            with suppress(*VISIT_ERRORS):
                await self.probe_host(visit)
            visit.has_ended = True
        if host.is_probe or report.probe_result is ProbeResult.FAILED:
            visit.discard_results(Disposition.REQUEUED)

    async def probe_host(self, visit: Visit) -> None:
        """Put the result into `visit.host_report`."""
        report = visit.host_report
        try:
            is_success = await self._download_probe(visit) < HTTPStatus.BAD_REQUEST
        except LoadError as error:
            if not (error.is_permanent or isinstance(error, PageFaultError)):
                report.probe_result, report.error = ProbeResult.FAILED, error
                self.failure_handler.replace_proxy(visit, error)
                return
            is_success = False
        report.probe_result = ProbeResult.SUCCEEDED if is_success else ProbeResult.INCONCLUSIVE

    async def _download_probe(self, visit: Visit) -> int:
        """Return the status. Raises `LoadError` for one that a page would be retried for."""
        assert visit.host.probe_url
        identity = visit.identity_context.identity.copy_without_cookies()
        identity.jar = CookieJar(await visit.identity_context.get_cookies())
        check_redirect = partial(self.redirects.check_redirect, identity)
        timeout_milliseconds = min(
            self.page_load_timeout_milliseconds, 1000 * MAX_PROBE_INTERVAL_SECONDS
        )
        timeout_seconds = timeout_milliseconds / 1000
        try:
            async with asyncio.timeout(timeout_seconds):
                response = await self.http_client.fetch_with_identity(
                    HttpRequest(visit.host.probe_url, {}), identity, timeout_seconds, check_redirect
                )
        except TimeoutError:
            raise build_timeout_error(timeout_milliseconds) from None
        retry_after = response.get_header("retry-after")
        policy = self.failure_handler.retry_policy
        if error := policy.find_status_error("GET", response.status, retry_after):
            raise error
        return response.status

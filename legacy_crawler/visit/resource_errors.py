"""Keeps a page from being read without a script or API call that its host has failed to serve."""

import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import NamedTuple

from legacy_crawler.injected.events import FailedResource
from legacy_crawler.model.host_report import HostReport, ProbeResult
from legacy_crawler.model.load_errors import LoadError, build_resource_error
from legacy_crawler.model.retry_policy import RetryPolicy
from legacy_crawler.resources.managed import INCOMPLETE_HINT
from legacy_crawler.visit.visit import Visit

MAX_TRACKED_KEYS = 10_000
BROKEN_RESOURCE_TTL_SECONDS = 300
MIN_RESOURCE_INTERVAL_SECONDS = 0.25
MAX_RESOURCE_INTERVAL_SECONDS = 1


class _ResourceError(NamedTuple):
    key: str
    error: LoadError
    is_retryable: bool


class _LastTry(NamedTuple):
    report: HostReport
    expires_at: float


@dataclass(frozen=True)
class ResourceChecker:
    retry_policy: RetryPolicy
    _refusing_hosts: set[str] = field(default_factory=set)
    _last_tries: dict[str, _LastTry] = field(default_factory=dict)
    """By the key of a resource that failed on a page's last try."""

    def get_resource_interval(self, visit: Visit) -> float:
        """A page's requests come in a burst, which a rate limiter may refuse at any page rate."""
        request = visit.request
        is_limited = request.retry_count or visit.host.has_rate_limiter
        if not is_limited or request.host not in self._refusing_hosts:
            return 0
        interval_seconds = MIN_RESOURCE_INTERVAL_SECONDS * max(request.retry_count, 1)
        return min(interval_seconds, MAX_RESOURCE_INTERVAL_SECONDS)

    def check_resources(self, visit: Visit, resources: Iterable[FailedResource]) -> None:
        """Raise `LoadError` to retry the page. Otherwise add hints, and have its host probed."""
        for failure in _iterate_errors(visit, resources):
            hint = str(failure.error)
            if visit.request.method == "GET" and not self._is_broken(failure.key):
                self._raise_or_report(visit, failure)
            if hint not in (hints := visit.page.extras.setdefault("hints", [])):
                hints.append(hint)
                visit.outcome.stats["page:resource_error"] = 1

    def _raise_or_report(self, visit: Visit, failure: _ResourceError) -> None:
        request, error = visit.request, failure.error
        if error.is_throttling and len(self._refusing_hosts) < MAX_TRACKED_KEYS:
            self._refusing_hosts.add(request.host)
        if failure.is_retryable and self.retry_policy.can_retry(
            request, error, has_rate_limiter=visit.host.has_rate_limiter
        ):
            raise error
        visit.host_report.error = error
        if len(self._last_tries) >= MAX_TRACKED_KEYS:
            self._last_tries.clear()
        expires_at = time.monotonic() + BROKEN_RESOURCE_TTL_SECONDS
        self._last_tries[failure.key] = _LastTry(visit.host_report, expires_at)

    def _is_broken(self, key: str) -> bool:
        """No page waits for a resource that has kept failing while its host was up."""
        last_try = self._last_tries.get(key)
        if last_try is None or last_try.expires_at < time.monotonic():
            return False
        # Until a probe has answered, an outage may be the cause.
        report = last_try.report
        return report.probe_result is not ProbeResult.FAILED and report.is_assessed


def _iterate_errors(visit: Visit, resources: Iterable[FailedResource]) -> Iterator[_ResourceError]:
    page = visit.page
    is_incomplete = INCOMPLETE_HINT in page.extras.get("hints", ())
    for resource in resources:
        # Managed resources have their own retries and hint for a server error.
        if is_incomplete and resource.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            continue
        error = build_resource_error(resource.url, resource.status)
        yield _ResourceError(_build_resource_key(resource.url), error, resource.is_retryable)
    if is_incomplete:
        yield _ResourceError(visit.request.host, LoadError(INCOMPLETE_HINT), is_retryable=False)
    if visit.is_rendered and page.loaded_url:
        # The host stopped taking connections after it had sent the document.
        relay_error = visit.identity_context.identity.browser_relay.get_error(page.loaded_url)
        if relay_error and not relay_error.is_permanent:
            yield _ResourceError(page.loaded_url, relay_error, is_retryable=True)


def _build_resource_key(url: str) -> str:
    """API calls that differ only in numbers, or in the last of several segments, have one key."""
    url = url.partition("?")[0]
    if url.endswith((".js", ".mjs")):
        return url
    scheme, _, host, *segments = url.split("/")
    return "/".join(
        [scheme, host, *(re.sub(r"\d+", "0", one) for one in segments[:-1] or segments)]
    )

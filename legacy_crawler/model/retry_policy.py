"""Decides whether a failed visit is retried, and after what delay."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from http import HTTPStatus

from legacy_crawler.model.load_errors import (
    LoadError,
    ProxyError,
    StatusError,
    build_status_error,
)
from legacy_crawler.model.outcome import Disposition, Outcome
from legacy_crawler.model.request import Request

PROXY_ERROR_STATUSES = frozenset({407, *range(590, 600)})
ERROR_STATUSES = frozenset({408, 429, 502, 503, 504, *range(520, 525), *PROXY_ERROR_STATUSES})
RETRIED_STATUSES = ERROR_STATUSES | {500}
UNPROCESSED_STATUSES = frozenset({408, 429, 503})
"""They say that the request has had no effect."""
MIN_BACKOFF_SECONDS = 1
MAX_BACKOFF_SECONDS = 60
MAX_JITTER = 0.25
# Where a rate limiter is at work, our own rate may be why a page was refused.
RATE_LIMITER_EXTRA_RETRY_COUNT = 5
# Without this limit, a page that brings its host down would be requested for ever.
MAX_REFUNDED_TRY_COUNT = 20


@dataclass(frozen=True)
class RetryPolicy:
    """Each `handle_` method updates the counters of `request` and returns the outcome that
    requeues it, or returns None if the failure is to be recorded."""

    max_retry_count: int
    proxy_count: int = 0
    error_statuses: frozenset[int] = ERROR_STATUSES
    """A page with one of these has failed, and its page function does not run."""
    retried_statuses: frozenset[int] = RETRIED_STATUSES
    is_exception_retried: Callable[[LoadError], bool] = lambda _: True

    def find_status_error(self, method: str, status: int, retry_after: str) -> StatusError | None:
        """Return an error for a status that is retried or that fails the page."""
        is_error = status in self.error_statuses or (
            method == "GET" and status == HTTPStatus.INTERNAL_SERVER_ERROR
        )
        return build_status_error(status, retry_after) if is_error else None

    def can_retry(self, request: Request, error: LoadError, *, has_rate_limiter: bool) -> bool:
        if error.is_permanent or not self.max_retry_count:
            return False
        if isinstance(error, StatusError):
            is_retried = error.status in self.retried_statuses
        else:
            is_retried = self.is_exception_retried(error)
        extra_count = RATE_LIMITER_EXTRA_RETRY_COUNT * (has_rate_limiter and error.is_throttling)
        return is_retried and request.retry_count < self.max_retry_count + extra_count

    def is_proxy_suspected(self, error: LoadError, *, has_response: bool) -> bool:
        """A proxy that closes the connection or times out is indistinguishable from the site."""
        if isinstance(error, ProxyError):
            return True
        return self.proxy_count > 1 and not has_response and not error.status

    def handle_load_error(
        self, request: Request, error: LoadError, *, has_rate_limiter: bool = False
    ) -> Outcome | None:
        if not self.can_retry(request, error, has_rate_limiter=has_rate_limiter):
            return None
        # The extra retries under a rate limiter wait no longer than the last ordinary one.
        backoff_seconds = _compute_backoff_seconds(
            min(request.retry_count, self.max_retry_count - 1)
        )
        backoff_seconds *= 1 + random.uniform(0, MAX_JITTER)
        if error.retry_after_seconds is not None:
            backoff_seconds = max(error.retry_after_seconds, MIN_BACKOFF_SECONDS)
        request.retry_count += 1
        return Outcome(Disposition.REQUEUED, backoff_seconds=backoff_seconds, is_retry=True)

    def handle_proxy_error(self, request: Request) -> Outcome | None:
        """Each of the other proxies is tried at once, without using a retry."""
        if request.proxy_retry_count >= self.proxy_count:
            return None
        request.proxy_retry_count += 1
        return Outcome(Disposition.REQUEUED)

    def handle_shared_crash(self, request: Request) -> Outcome | None:
        """Any open page may have crashed the browser, so each is first retried in isolation."""
        if request.is_isolated:
            return None
        request.is_isolated = True
        return Outcome(Disposition.REQUEUED)

    def handle_incomplete_rendering(
        self, request: Request, resources: Iterable[tuple[str, str]]
    ) -> Outcome:
        """`resources` holds the URL and type of each resource that failed."""
        backoff_seconds = compute_render_backoff_seconds(request)
        known = {(url, resource_type) for url, resource_type in request.incomplete_resources}
        request.incomplete_resources += sorted(set(resources) - known)
        request.render_retry_count += 1
        return Outcome(Disposition.REQUEUED, backoff_seconds=backoff_seconds)


def can_resend_request(request: Request, status: int | None, *, was_answered: bool) -> bool:
    """Return False if `request` is a POST whose response shows that it may have had its effect.

    `was_answered` is for a response that `status` does not show: a redirect, or a truncated one.
    """
    is_unprocessed = not was_answered and (status is None or status in UNPROCESSED_STATUSES)
    return request.method == "GET" or is_unprocessed


def can_refund_retries(request: Request) -> bool:
    return len(request.retry_times) - request.retry_count < MAX_REFUNDED_TRY_COUNT


def refund_retries(request: Request, since: float) -> Request:
    """Return `request` without the retries that it has used after the time `since`."""
    refund_count = sum(retried_at > since for retried_at in request.retry_times)
    return replace(request, retry_count=max(request.retry_count - refund_count, 0))


def compute_render_backoff_seconds(request: Request) -> float:
    return _compute_backoff_seconds(request.render_retry_count)


def _compute_backoff_seconds(retry_count: int) -> float:
    return min(MIN_BACKOFF_SECONDS * 2.0 ** min(retry_count, 16), MAX_BACKOFF_SECONDS)

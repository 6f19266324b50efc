"""Applies what a visit reports to its host's state, and to the retries of the host's requests."""

from dataclasses import replace

from sqlalchemy import bindparam, select

from legacy_crawler.model.host_throttle import HostState, HostThrottle
from legacy_crawler.model.outcome import Disposition, Outcome
from legacy_crawler.model.request import Request
from legacy_crawler.model.retry_policy import can_refund_retries, refund_retries
from legacy_crawler.store.hosts import HostStates
from legacy_crawler.store.leasing import Lease
from legacy_crawler.store.schema import queue
from legacy_crawler.store.serialization import deserialize_request, serialize_request
from legacy_crawler.store.transaction import RunTransaction, build_run_filter

MIN_LOGGED_COOLDOWN_SECONDS = 5

_SELECT_RETRIED = select(queue.c.rank, queue.c.request).where(
    build_run_filter(queue),
    queue.c.host == bindparam("host"),
    queue.c.node.is_(None),
    queue.c.not_before > 0,
)
_UPDATE_REQUEST = queue.update().where(build_run_filter(queue), queue.c.rank == bindparam("at"))


class HostReportWriter:
    def __init__(self, throttle: HostThrottle, host_states: HostStates) -> None:
        self._throttle = throttle
        self._host_states = host_states

    def write_report(
        self, transaction: RunTransaction, lease: Lease, outcome: Outcome
    ) -> tuple[Request, Outcome]:
        """Return what to commit: a try that failed while its host is down does not count."""
        request, report, now = lease.request, outcome.host_report, transaction.now
        old = self._host_states.load_state(transaction, request.host)
        new = self._throttle.apply_report(old, report, lease.host, request.id, now)
        if outcome.crawl_delay_seconds:
            new = replace(new, crawl_delay_seconds=outcome.crawl_delay_seconds)
        self._host_states.save_state(transaction, request.host, new)
        self._describe_changes(transaction, request.host, old, new)
        if new.health.is_down and not old.health.is_down:
            _refund_queued_requests(transaction, request.host, new.health.succeeded_at)
        is_failed_try = report.error and outcome.disposition is not Disposition.RELEASED
        if (
            is_failed_try
            and new.health.is_down
            and report.can_resend
            and can_refund_retries(request)
        ):
            request = replace(request, retry_count=request.retry_count - outcome.is_retry)
            request = refund_retries(request, new.health.succeeded_at)
            if not old.health.is_down:
                request.retry_times = [*request.retry_times, now]
            return request, Outcome(Disposition.REQUEUED)
        if outcome.is_retry:
            request = replace(request, retry_times=[*request.retry_times, now])
        return request, outcome

    def _describe_changes(
        self, transaction: RunTransaction, host: str, old: HostState, new: HostState
    ) -> None:
        notices, now = transaction.notices, transaction.now
        if new.health.is_down and not old.health.is_down:
            notices.append(
                f"{host} is down: {new.health.cause}. Its pages wait, for up to maxOutageSecs "
                f"({self._throttle.task.max_outage_secs} s), and other hosts go on."
            )
        elif old.health.down_since is not None and not new.health.is_down:
            notices.append(f"{host} is up again after {now - old.health.down_since:.0f} s.")
        if new.not_before - max(old.not_before, now) >= MIN_LOGGED_COOLDOWN_SECONDS:
            notices.append(
                f"{host} answered with Retry-After, so its pages wait {new.not_before - now:.0f} s."
            )
        if new.rate.pages_per_second and not old.rate.lowered_at:
            notices.append(f"{host} answered 429 or 503, so its pages now start at a lower rate.")
        if new.concurrency.limit and not old.concurrency.lowered_at:
            notices.append(f"{host} has become slow, so fewer of its pages are open at once.")


def _refund_queued_requests(transaction: RunTransaction, host: str, since: float) -> None:
    for row in transaction.execute(_SELECT_RETRIED, host=host).all():
        request = deserialize_request(row.request)
        if request.retry_times and can_refund_retries(request):
            serialized = serialize_request(refund_retries(request, since))
            transaction.execute(_UPDATE_REQUEST, at=row.rank, request=serialized, not_before=0)

"""Decides from a host's tries and probes whether it is down, and when to probe it."""

from dataclasses import dataclass, field, replace
from http import HTTPStatus
from typing import Self

from legacy_crawler.model.host_report import HostReport, HostSnapshot, ProbeResult
from legacy_crawler.model.load_errors import DownloadTimeoutError, LoadError

MIN_FAILURE_COUNT = 5
MIN_FAILED_PAGE_COUNT = 3
MIN_PROBE_INTERVAL_SECONDS = 1
MAX_PROBE_INTERVAL_SECONDS = 60
PROBE_INTERVAL_FACTOR = 1.5
# A recent page is a better probe, but each change of it is a write to the store.
PROBE_URL_REFRESH_SECONDS = 10
MAX_CAUSE_LENGTH = 500


@dataclass(frozen=True, slots=True)
class HostHealth:
    """A change of a field with `compare=False` is not worth a write to the store."""

    has_answered: bool = False
    probe_url: str | None = None
    probe_url_updated_at: float = 0
    succeeded_at: float = field(default=0, compare=False)
    """The start of the latest try that succeeded."""
    failure_count: int = 0
    """Consecutive failed tries."""
    failed_request_ids: tuple[str, ...] = ()
    """Up to `MIN_FAILED_PAGE_COUNT` of the pages of those tries."""
    cause: str = ""
    failed_at: float = 0
    has_slow_failure: bool = False
    """Whether the latest failure was a timeout, or had a Retry-After."""
    down_since: float | None = None
    probe_count: int = 0
    next_probe_at: float = 0

    @property
    def is_down(self) -> bool:
        return self.down_since is not None

    @property
    def needs_probe(self) -> bool:
        """While this holds, the host's pages wait."""
        is_suspected = self.failure_count >= MIN_FAILURE_COUNT and self.probe_url is not None
        return self.is_down or is_suspected

    def start_probe(self, now: float) -> Self:
        down_since = self.down_since
        if down_since is not None and now - self.next_probe_at > MAX_PROBE_INTERVAL_SECONDS:
            # The process was suspended, or had no slot. That time was not spent waiting.
            down_since += now - self.next_probe_at
        # The probe's report replaces this deadline, unless its node dies.
        return replace(self, down_since=down_since, next_probe_at=now + MAX_PROBE_INTERVAL_SECONDS)

    def apply_report(
        self, report: HostReport, snapshot: HostSnapshot, request_id: str, now: float
    ) -> Self:
        health = self._record_response(report, snapshot, now)
        if report.probe_result is ProbeResult.SUCCEEDED:
            return replace(health.clear_failures(), succeeded_at=now)
        if report.probe_result is ProbeResult.INCONCLUSIVE:
            health = replace(health, probe_url=None)
        # A page that fails after a good response needs a probe to implicate its host.
        is_good_response = report.status is not None and report.status < HTTPStatus.BAD_REQUEST
        if report.error and (report.probe_result is ProbeResult.FAILED or not is_good_response):
            health = health._record_failure(report.error, request_id, now)
        elif report.status is not None and snapshot.started_at >= (self.down_since or 0):
            return health.clear_failures()
        if report.probe_result is ProbeResult.FAILED or health._has_failed_without_probe_url:
            health = replace(health, down_since=self.down_since or now)
        is_new_state = (health.needs_probe, health.is_down) != (self.needs_probe, self.is_down)
        if not health.needs_probe:
            return replace(health, next_probe_at=0)
        return health._schedule_probe(now) if is_new_state or snapshot.is_probe else health

    def clear_failures(self) -> Self:
        if not (self.failure_count or self.is_down):
            return self
        return type(self)(
            self.has_answered, self.probe_url, self.probe_url_updated_at, self.succeeded_at
        )

    @property
    def _has_failed_without_probe_url(self) -> bool:
        has_enough_pages = len(self.failed_request_ids) >= MIN_FAILED_PAGE_COUNT
        return not self.probe_url and self.failure_count >= MIN_FAILURE_COUNT and has_enough_pages

    def _record_response(self, report: HostReport, snapshot: HostSnapshot, now: float) -> Self:
        if report.status is None:
            return self
        health = self
        if report.status < HTTPStatus.BAD_REQUEST and not report.error:
            health = replace(health, succeeded_at=max(self.succeeded_at, snapshot.started_at))
            is_stale = now - self.probe_url_updated_at > PROBE_URL_REFRESH_SECONDS
            if report.succeeded_url and (is_stale or not self.probe_url):
                health = replace(health, probe_url=report.succeeded_url, probe_url_updated_at=now)
        return health if self.has_answered else replace(health, has_answered=True)

    def _record_failure(self, error: LoadError, request_id: str, now: float) -> Self:
        request_ids = tuple(dict.fromkeys((*self.failed_request_ids, request_id)))
        return replace(
            self,
            failure_count=self.failure_count + 1,
            failed_request_ids=request_ids[:MIN_FAILED_PAGE_COUNT],
            cause=str(error)[:MAX_CAUSE_LENGTH],
            failed_at=now,
            has_slow_failure=isinstance(error, DownloadTimeoutError)
            or bool(error.retry_after_seconds),
        )

    def _schedule_probe(self, now: float) -> Self:
        factor = PROBE_INTERVAL_FACTOR ** min(self.probe_count, 20)
        interval_seconds = min(MIN_PROBE_INTERVAL_SECONDS * factor, MAX_PROBE_INTERVAL_SECONDS)
        return replace(self, probe_count=self.probe_count + 1, next_probe_at=now + interval_seconds)

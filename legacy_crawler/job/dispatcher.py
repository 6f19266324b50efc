"""Starts visits. Each holds a lease, an identity and a concurrency slot until it is committed."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from legacy_crawler.job.autoscaler import Autoscaler
from legacy_crawler.job.identity_pool import IdentityPool
from legacy_crawler.job.start_stagger import StartStagger
from legacy_crawler.job.store_executor import StoreExecutor
from legacy_crawler.model.cookies import parse_cookies
from legacy_crawler.model.errors import UserError
from legacy_crawler.model.outcome import Disposition, Link, Outcome
from legacy_crawler.model.request import Request
from legacy_crawler.model.task import Task
from legacy_crawler.net.identity import IdentityFactory
from legacy_crawler.store.hosts import list_outages
from legacy_crawler.store.leasing import Lease, SlotUsage
from legacy_crawler.store.request_queue import CommitResult, RequestQueue
from legacy_crawler.store.transaction import Counters
from legacy_crawler.visit.visit import Visit

logger = logging.getLogger(__name__)

POLL_INTERVAL_SECONDS = 0.2
SLOW_HOST_SECONDS = 3
MAX_NAMED_HOSTS = 3
# After `stop`, open visits are cancelled after the first timeout, and dropped after the second.
DRAIN_TIMEOUT_SECONDS = 4
CANCEL_TIMEOUT_SECONDS = 2


class OpenVisit(NamedTuple):
    lease: Lease
    start_time: float


class Dispatcher:
    def __init__(
        self,
        task: Task,
        queue: RequestQueue,
        store_executor: StoreExecutor,
        identities: IdentityFactory,
        max_concurrency: int,
    ) -> None:
        self.counters: Counters | None = None
        self._task = task
        self._queue = queue
        self._store_executor = store_executor
        self._identities = identities
        self._identity_pool = IdentityPool(task, identities)
        self._autoscaler = Autoscaler(max_concurrency, is_rendering=task.mode != "HTML")
        self._stagger = StartStagger()
        self._waiting: list[Lease] = []
        self._open: dict[Visit, OpenVisit] = {}
        self._completed: list[tuple[Lease, Outcome]] = []
        self._unowned_links: list[Link] = []
        self._wakeup = asyncio.Event()
        self._drain_deadline: float | None = None

    def stop(self) -> None:
        self._drain_deadline = self._drain_deadline or time.monotonic() + DRAIN_TIMEOUT_SECONDS
        self._wakeup.set()

    def add_links(self, links: Iterable[Link]) -> None:
        """Queue links that no visit has found, before the next commit."""
        self._unowned_links += links
        self._wakeup.set()

    def complete_visit(self, visit: Visit) -> None:
        """Have the visit's outcome committed."""
        if opened := self._open.pop(visit, None):
            self._completed.append((opened.lease, visit.finalize_outcome()))
            self._autoscaler.record_page(is_rendered=visit.is_rendered)
            self._stagger.record_duration(time.monotonic() - opened.start_time)
            has_loaded = bool(visit.page.loading_started_at)
            self._identity_pool.release_identity(visit.identity_context, has_loaded=has_loaded)
            self._wakeup.set()

    async def run(
        self, start_visit: Callable[[Visit], None], expects_links: Callable[[], bool]
    ) -> bool:
        """Start visits until `stop` or the end of the run. Return whether the run has ended.

        While `expects_links` returns True, an empty queue does not end the run.
        """
        try:
            while True:
                self._wakeup.clear()
                if self._drain_deadline:
                    self._drain_visits(self._drain_deadline)
                result = await self._commit_and_lease()
                is_drained = self._drain_deadline and not (self._open or self._completed)
                is_at_limit = result.counters.queued or self._queue.is_limit_reached
                has_input = not is_at_limit and (self._unowned_links or expects_links())
                if is_drained or (result.is_finished and not has_input):
                    return result.is_finished and not has_input
                if result.is_outage_timed_out and not (self._unowned_links or self._drain_deadline):
                    raise await self._build_outage_error()
                self._start_visits(result.counters, start_visit)
                self._adjust_concurrency(result.counters)
                await self._wait_for_work(result.next_lease_delay_seconds)
        finally:
            for visit in self._open:
                visit.cancel()
            self._identity_pool.close()

    async def _commit_and_lease(self) -> CommitResult:
        while links := self._unowned_links:
            self._unowned_links = []
            await self._store_executor.run_with_retry(partial(self._queue.add_links, links))
        completed, self._completed = self._completed, []
        kept_leases = [*self._list_leases(), *(lease for lease, _ in completed)]
        slot_count, usage = self._count_free_slots(), self._measure_slot_usage()
        result = await self._store_executor.run_with_retry(
            partial(self._queue.commit_and_lease, completed, slot_count, usage),
            partial(self._queue.release_leases, keep=kept_leases),
        )
        self.counters = result.counters
        for notice in result.notices:
            logger.warning("%s", notice)
        if result.cookies is not None:
            self._identities.initial_cookies = parse_cookies(result.cookies)
        self._waiting += result.leases
        return result

    def _list_leases(self) -> list[Lease]:
        return [*self._waiting, *(opened.lease for opened in self._open.values())]

    def _list_uncommitted_requests(self) -> list[Request]:
        return [link.request for _, outcome in self._completed for link in outcome.links]

    def _count_free_slots(self) -> int:
        leases = self._list_leases()
        if self._drain_deadline or any(lease.request.is_isolated for lease in leases):
            return 0
        cooldown_count = len(self._identity_pool.get_cooldown_deadlines())
        identity_count = (
            min(self._task.max_parallel_requests, self._autoscaler.max_identity_count)
            - cooldown_count
        )
        return min(self._autoscaler.slot_count, identity_count) - len(leases)

    def _measure_slot_usage(self) -> SlotUsage:
        threshold = time.monotonic() - SLOW_HOST_SECONDS
        blocked_counts = Counter(lease.request.host for lease in self._waiting)
        stalled_hosts = set()
        for visit, (lease, start_time) in self._open.items():
            is_unanswered, is_old = visit.page.response_status is None, start_time < threshold
            blocked_counts[lease.request.host] += is_unanswered or is_old
            if is_unanswered and is_old:
                stalled_hosts.add(lease.request.host)
        return SlotUsage(self._autoscaler.slot_count, blocked_counts, stalled_hosts)

    async def _build_outage_error(self) -> UserError:
        outages = await self._store_executor.run_operation(list_outages, self._queue.run)
        lines = [f"{outage.host} is down: {outage.cause}." for outage in outages[:MAX_NAMED_HOSTS]]
        return UserError(
            f"{' '.join(lines)} The run has waited for maxOutageSecs "
            f"({self._task.max_outage_secs} s), and its queue is whole. To let the pages of a host "
            "that stays down fail, resume with maxOutageSecs 0."
        )

    def _start_visits(self, counters: Counters, start_visit: Callable[[Visit], None]) -> None:
        run_stats = {
            "pagesCrawled": counters.crawled,
            "pagesOutputted": counters.outputted,
            "pagesInQueue": counters.queued,
        }
        # These identities' tabs show a page state whose request is about to be queued.
        reserved_ids = _get_affinity_ids(
            request for request in self._list_uncommitted_requests() if request.click_path
        )
        for lease in sorted(self._waiting, key=lambda one: (not one.request.affinity, one.rank)):
            if not self._can_start(lease):
                continue
            if identity_context := self._identity_pool.acquire_identity(lease, reserved_ids):
                self._waiting.remove(lease)
                visit = Visit(
                    lease.request,
                    identity_context,
                    run_stats,
                    lease.referrer,
                    lease.crawl_delay_seconds,
                    self._queue.known_keys,
                    lease.host,
                )
                self._open[visit] = OpenVisit(lease, time.monotonic())
                if self._autoscaler.has_many_tabs:
                    self._stagger.record_start(self._autoscaler.slot_count)
                start_visit(visit)

    def _can_start(self, lease: Lease) -> bool:
        if self._drain_deadline or any(visit.request.is_isolated for visit in self._open):
            return False
        # A staggered start would come too close to the host's next one.
        is_due = lease.host.interval_seconds > 0 or not self._stagger.delay_seconds
        return is_due and not (lease.request.is_isolated and self._open)

    def _adjust_concurrency(self, counters: Counters) -> None:
        slot_count = self._autoscaler.slot_count
        pending = [*(lease.request for lease in self._waiting), *self._list_uncommitted_requests()]
        self._identity_pool.close_surplus_identities(slot_count, _get_affinity_ids(pending))
        staggered_count = len(self._waiting) if self._stagger.delay_seconds else 0
        used_count = len(self._open) + len(self._completed) + staggered_count
        self._autoscaler.adjust_slot_count(
            is_full=used_count >= slot_count and counters.queued > counters.leased
        )

    def _drain_visits(self, deadline: float) -> None:
        self._completed += [(lease, Outcome(Disposition.RELEASED)) for lease in self._waiting]
        self._waiting.clear()
        if time.monotonic() > deadline:
            for visit in self._open:
                visit.cancel()
        if time.monotonic() > deadline + CANCEL_TIMEOUT_SECONDS:
            self._open.clear()

    async def _wait_for_work(self, next_lease_delay_seconds: float | None) -> None:
        now = time.monotonic()
        delays = [deadline - now for deadline in self._identity_pool.get_cooldown_deadlines()]
        if next_lease_delay_seconds is not None and self._count_free_slots() > 0:
            delays.append(next_lease_delay_seconds)
        if self._waiting and (stagger_seconds := self._stagger.delay_seconds):
            delays.append(stagger_seconds)
        with suppress(TimeoutError):
            async with asyncio.timeout(min([POLL_INTERVAL_SECONDS, *delays])):
                await self._wakeup.wait()


def _get_affinity_ids(requests: Iterable[Request]) -> set[str]:
    return {request.affinity["id"] for request in requests if request.affinity}

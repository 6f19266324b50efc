"""Selects the requests that may start now: by rank, within the limits and the rate limits."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

import orjson
from sqlalchemy import Row, bindparam, func, select

from legacy_crawler.model.host_report import HostSnapshot
from legacy_crawler.model.host_throttle import HostState, HostThrottle
from legacy_crawler.model.request import Request
from legacy_crawler.model.task import Task
from legacy_crawler.store.hosts import HostStates
from legacy_crawler.store.ranks import LOGIN_RANK_LIMIT
from legacy_crawler.store.schema import queue, referrers
from legacy_crawler.store.serialization import deserialize_request
from legacy_crawler.store.transaction import Counters, RunTransaction, build_run_filter

# How many rows are scanned for an available host before the queue is searched host by host.
SCAN_ROW_COUNT = 200

_IN_QUEUE = build_run_filter(queue)
_SELECT_AVAILABLE = (
    select(queue.c.rank, queue.c.host)
    .where(_IN_QUEUE, queue.c.node.is_(None), queue.c.not_before <= bindparam("now"))
    .order_by("rank")
    .limit(bindparam("count"))
)
_SELECT_AVAILABLE_ON_HOST = _SELECT_AVAILABLE.where(queue.c.host == bindparam("host"))
_SELECT_NEXT_HOST = select(func.min(queue.c.host)).where(
    _IN_QUEUE, queue.c.host > bindparam("after")
)
# Two subqueries, because SQLite uses an index for only one aggregate of a query.
_SELECT_HOST_RANGE = select(
    select(func.min(queue.c.host)).where(_IN_QUEUE).scalar_subquery(),
    select(func.max(queue.c.host)).where(_IN_QUEUE).scalar_subquery(),
)
_SELECT_FIRST = (
    select(*queue.c["rank", "host", "not_before"]).where(_IN_QUEUE).order_by("rank").limit(1)
)
_SELECT_REQUEST = select(queue.c.request).where(_IN_QUEUE, queue.c.rank == bindparam("leased_rank"))
_SELECT_LEASED_HOSTS = select(queue.c.host).where(_IN_QUEUE, queue.c.node.is_not(None))
_ACQUIRE_LEASE = (
    queue.update()
    .where(_IN_QUEUE, queue.c.rank == bindparam("leased_rank"))
    .returning(queue.c.request)
)
_SELECT_REFERRER = select(referrers.c.request).where(
    build_run_filter(referrers), referrers.c.id == bindparam("id")
)


@dataclass(eq=False, slots=True)
class Lease:
    """The exclusive right to visit a request, until its outcome is committed or its node dies."""

    rank: int
    request: Request
    referrer: Any = None
    """The linking page's Request object, as JSON that orjson embeds without parsing."""
    crawl_delay_seconds: float = 0
    """The Crawl-delay that the start of this lease obeyed."""
    host: HostSnapshot = field(default_factory=HostSnapshot)

    @property
    def is_login(self) -> bool:
        return self.rank < LOGIN_RANK_LIMIT


def count_remaining_pages(counters: Counters, task: Task) -> int:
    """Return how many more pages the queue and the limits allow, including the leased ones."""
    page_count = counters.queued
    if task.max_crawled_pages:
        page_count = min(page_count, task.max_crawled_pages - counters.crawled)
    if task.max_output_pages:
        page_count = min(page_count, task.max_output_pages - counters.outputted)
    return max(page_count, 0)


@dataclass(frozen=True)
class SlotUsage:
    """How one node's concurrency slots are shared among hosts."""

    slot_count: int = 0
    blocked_counts: Mapping[str, int] = frozendict()
    """By host, the visits that have no response yet, or that have been open for long."""
    stalled_hosts: Collection[str] = ()
    """The hosts for whose response a visit has been waiting for long."""


class LeaseSelector:
    """Acquires one node's leases within one transaction."""

    def __init__(
        self,
        transaction: RunTransaction,
        task: Task,
        throttle: HostThrottle,
        host_states: HostStates,
        node_id: str,
        usage: SlotUsage,
    ) -> None:
        self._transaction = transaction
        self._task = task
        self._throttle = throttle
        self._host_states = host_states
        self._node_id = node_id
        self._usage = usage
        self._blocked_counts = Counter(usage.blocked_counts)
        self._blocked_hosts: dict[str, float] = {}
        self._lease_counts: Counter[str] | None = None

    def acquire_leases(self, max_count: int) -> list[Lease]:
        progress, now = self._transaction.progress, self._transaction.now
        max_count = min(max_count, count_remaining_pages(progress, self._task) - progress.leased)
        if max_count <= 0 or progress.next_start_at > now:
            return []
        self._blocked_hosts = self._host_states.load_blocked_hosts(self._transaction)
        leases: list[Lease] = []
        # A host that blocks half of the slots gets more only if no other host can use them.
        for is_eligible in (self._is_below_share, self._may_exceed_share):
            for row in self._iterate_candidates(max_count - len(leases), is_eligible):
                if is_eligible(row.host) and not self._is_saturated(row.host):
                    leases.append(self._acquire_lease(row))
                if len(leases) == max_count or progress.next_start_at > now:
                    return leases
            if not any(map(self._has_reached_share, self._blocked_counts)):
                break
        return leases

    def get_next_lease_delay(self) -> float | None:
        """Return the seconds until the next rate limit or cooldown ends, if one applies."""
        deadlines = (self._transaction.progress.next_start_at, *self._blocked_hosts.values())
        now = self._transaction.now
        return min((deadline - now for deadline in deadlines if deadline > now), default=None)

    def has_every_outage_timed_out(self) -> bool:
        """Return whether only hosts that have been down for `maxOutageSecs` could go on."""
        first = self._transaction.execute(_SELECT_FIRST).one()
        hosts = () if first.rank < LOGIN_RANK_LIMIT else self._iterate_hosts()
        return all(
            self._throttle.has_outage_timed_out(self._load_state(host), self._transaction.now)
            for host in chain([first.host], hosts)
        )

    def _load_state(self, host: str) -> HostState:
        return self._host_states.load_state(self._transaction, host)

    @cached_property
    def _has_several_hosts(self) -> bool:
        return len(set(self._transaction.execute(_SELECT_HOST_RANGE).one())) > 1

    def _has_reached_share(self, host: str) -> bool:
        share = self._usage.slot_count // 2
        return 0 < share <= self._blocked_counts[host] and self._has_several_hosts

    def _is_below_share(self, host: str) -> bool:
        return host not in self._blocked_hosts and not self._has_reached_share(host)

    def _may_exceed_share(self, host: str) -> bool:
        """A host that is not answering would keep the slots from pages that are found later."""
        if host in self._blocked_hosts or host in self._usage.stalled_hosts:
            return False
        health = self._load_state(host).health
        return health.has_answered and not health.failure_count

    def _is_saturated(self, host: str) -> bool:
        limit = self._throttle.get_concurrency_limit(self._load_state(host))
        if limit is None:
            return False
        if self._lease_counts is None:
            self._lease_counts = Counter(self._transaction.execute(_SELECT_LEASED_HOSTS).scalars())
        if self._lease_counts[host] >= limit:
            self._blocked_hosts[host] = 0
        return host in self._blocked_hosts

    def _iterate_candidates(
        self, max_count: int, is_eligible: Callable[[str], bool]
    ) -> Iterator[Row[Any]]:
        """Yield available rows, best first. Each query runs after the earlier rows were leased."""
        transaction = self._transaction
        head = self._select_available(max_count)
        if (exclusive_rank := self._find_exclusive_rank()) is not None:
            if not transaction.progress.leased:
                yield from (row for row in head if row.rank == exclusive_rank)
            return
        yield from head
        if len(head) < max_count or not (self._has_several_hosts or is_eligible(head[0].host)):
            return
        scanned = self._select_available(SCAN_ROW_COUNT)
        yield from scanned
        if len(scanned) == SCAN_ROW_COUNT:
            for host in filter(is_eligible, self._iterate_hosts()):
                yield from self._select_available_on_host(host, max_count)

    def _find_exclusive_rank(self) -> int | None:
        """Return the rank of a request that no other may overtake."""
        is_sequential = self._task.max_parallel_requests == 1
        if not is_sequential and self._task.cookies_persistence == "PER_PROCESS":
            return None
        first = self._transaction.execute(_SELECT_FIRST).one()
        is_retry = is_sequential and first.not_before and self._load_request(first).retry_count
        # A login sequence runs one page at a time, before any other page starts.
        return int(first.rank) if is_retry or first.rank < LOGIN_RANK_LIMIT else None

    def _load_request(self, row: Row[Any]) -> Request:
        result = self._transaction.execute(_SELECT_REQUEST, leased_rank=row.rank)
        return deserialize_request(result.scalar_one())

    def _select_available(self, count: int) -> list[Row[Any]]:
        transaction = self._transaction
        return [*transaction.execute(_SELECT_AVAILABLE, now=transaction.now, count=count).all()]

    def _select_available_on_host(self, host: str, count: int) -> list[Row[Any]]:
        values = {"now": self._transaction.now, "host": host, "count": count}
        return [*self._transaction.execute(_SELECT_AVAILABLE_ON_HOST, **values).all()]

    def _iterate_hosts(self) -> Iterator[str]:
        host = ""
        while host := self._transaction.execute(_SELECT_NEXT_HOST, after=host).scalar_one():
            yield host

    def _acquire_lease(self, row: Row[Any]) -> Lease:
        transaction, progress = self._transaction, self._transaction.progress
        state = self._load_state(row.host)
        health = state.health
        if health.is_down and not health.probe_url and row.rank >= LOGIN_RANK_LIMIT:
            # The pages are the probes. They take turns from the last, which has not failed yet.
            rows = self._select_available_on_host(row.host, SCAN_ROW_COUNT)
            row = rows[-health.probe_count % len(rows)]
        result = transaction.execute(_ACQUIRE_LEASE, leased_rank=row.rank, node=self._node_id)
        lease = Lease(row.rank, deserialize_request(result.scalar_one()))
        progress.leased += 1
        if referrer_id := lease.request.referrer_id:
            referrer = transaction.execute(_SELECT_REFERRER, id=referrer_id).scalar()
            lease.referrer = referrer and orjson.Fragment(referrer)
        lease.crawl_delay_seconds = state.crawl_delay_seconds
        self._start_host_visit(lease, row.host, state)
        progress.next_start_at = self._throttle.schedule_run_start(
            progress.next_start_at, transaction.now
        )
        return lease

    def _start_host_visit(self, lease: Lease, host: str, state: HostState) -> None:
        transaction = self._transaction
        state, lease.host = self._throttle.start_host_visit(
            state,
            transaction.now,
            open_count=transaction.progress.leased,
            is_last_retry=0 < self._task.max_page_retry_count <= lease.request.retry_count,
        )
        self._host_states.save_state(transaction, host, state)
        if state.blocked_until > transaction.now:
            self._blocked_hosts[host] = state.blocked_until
        self._blocked_counts[host] += 1
        if self._lease_counts is not None:
            self._lease_counts[host] += 1

"""One node's interface to a run: it joins, commits outcomes, acquires leases and leaves."""

from collections import Counter
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Row, select

from legacy_crawler.model.errors import UserError
from legacy_crawler.model.host_throttle import HostThrottle
from legacy_crawler.model.outcome import Link, Outcome
from legacy_crawler.model.task import Task
from legacy_crawler.store import failed_pages, provisional
from legacy_crawler.store.catalog import generate_id
from legacy_crawler.store.committing import Committer
from legacy_crawler.store.hosts import HostStates
from legacy_crawler.store.leasing import Lease, LeaseSelector, SlotUsage, count_remaining_pages
from legacy_crawler.store.run import Run, Status, describe_current_process
from legacy_crawler.store.schema import nodes, progress, queue
from legacy_crawler.store.transaction import Counters, RunTransaction

LEASE_SECONDS = 30
MAX_FAILED_COMPARISONS = 3


@dataclass(frozen=True)
class CommitResult:
    leases: list[Lease]
    counters: Counters
    is_finished: bool
    """Whether nothing is left to crawl, on any node."""
    next_lease_delay_seconds: float | None
    """The time until a rate limit or cooldown lets another page start."""
    cookies: Any
    """The cookies for new identities, if they have changed since the previous result."""
    notices: list[str]
    """What to log about hosts."""
    is_outage_timed_out: bool
    """Whether only pages of hosts that have been down for `maxOutageSecs` are left."""


class RequestQueue:
    """Each method is one blocking transaction. Call them from one thread at a time."""

    def __init__(
        self,
        run: Run,
        task: Task,
        lease_seconds: float = LEASE_SECONDS,
        throttle: HostThrottle | None = None,
    ) -> None:
        self.run = run
        self.lease_seconds = lease_seconds
        self._node_id = generate_id()
        self._task = task
        self._throttle = throttle or HostThrottle(task)
        self._host_states = HostStates(run.database)
        self._committer = Committer(run, task, self._throttle, self._host_states, self._node_id)
        self.known_keys: Container[str] = self._committer.known_keys
        """Some of the unique keys that the run has seen. Any thread may read it."""
        self.is_limit_reached = False
        """Once any thread sets it, the run ends as it does at `maxCrawledPages`."""
        self._cookies_version = 0
        self._failed_comparison_count = 0
        self._process = describe_current_process()

    def join_run(self) -> bool:
        """Start or resume the run. Return whether its start URLs have yet to be enqueued."""
        with self._committer.open_transaction() as transaction:
            if not self._remove_dead_nodes(transaction):
                self._prepare_to_resume(transaction)
                if self._read_status(transaction).status == Status.RUNNING:
                    # This clears `stop_requested`, which was meant for the process that died.
                    self.run.write_status(transaction.connection, Status.READY, None)
            self._update_node_row(transaction, 0)
            if self._read_status(transaction).status != Status.SUCCEEDED:
                self.run.write_status(transaction.connection, Status.RUNNING, None)
            return not transaction.progress.seeded

    def enqueue_start_urls(self, links: Sequence[Link], stats: Counter[str]) -> None:
        """Enqueue the start URLs, unless another node has."""
        with self._committer.open_transaction() as transaction:
            if not transaction.progress.seeded:
                transaction.progress.seeded = True
                is_login = self._task.cookies_persistence != "PER_PROCESS"
                duplicates = self._committer.enqueue_links(transaction, links, is_login=is_login)
                self._committer.increment_stats(transaction, stats + duplicates)

    def add_links(self, links: Sequence[Link]) -> None:
        """Enqueue links that no visit has found."""
        with self._committer.open_transaction() as transaction:
            duplicates = self._committer.enqueue_links(transaction, links, is_login=False)
            self._committer.increment_stats(transaction, duplicates)

    def commit_and_lease(
        self,
        finished: Sequence[tuple[Lease, Outcome]],
        max_lease_count: int,
        usage: SlotUsage | None = None,
    ) -> CommitResult:
        """Commit outcomes and acquire leases. After an error, call `release_leases` and retry."""
        with self._committer.open_transaction() as transaction:
            self._committer.write_outcomes(transaction, finished)
            if self.is_limit_reached:
                self._lower_page_limit(transaction.progress)
            self._enqueue_final_comparisons(transaction, finished)
            selector = LeaseSelector(
                transaction,
                self._task,
                self._throttle,
                self._host_states,
                self._node_id,
                usage or SlotUsage(),
            )
            leases = selector.acquire_leases(max_lease_count)
            is_idle = transaction.progress.queued > 0 and not (finished or leases)
            is_outage_timed_out = is_idle and selector.has_every_outage_timed_out()
            has_new_cookies = transaction.progress.cookies_version != self._cookies_version
            cookies = self.run.read_cookies(transaction.connection) if has_new_cookies else None
        self._cookies_version = transaction.progress.cookies_version
        return CommitResult(
            leases=leases,
            counters=transaction.progress,
            is_finished=self._is_finished(transaction.progress),
            next_lease_delay_seconds=selector.get_next_lease_delay(),
            cookies=cookies,
            notices=transaction.notices,
            is_outage_timed_out=is_outage_timed_out,
        )

    def release_leases(self, *, keep: Collection[Lease]) -> None:
        """Release this node's other leases: a commit that raised an error may have succeeded."""
        with RunTransaction.open(self.run) as transaction:
            ranks = [lease.rank for lease in keep]
            is_own = queue.c.node == self._node_id
            self._release_matching_leases(transaction, is_own, queue.c.rank.not_in(ranks))

    def renew_leases(self, waiting_to_render: int = 0) -> bool:
        """Renew this node's leases and release dead nodes'. Return whether a stop is requested."""
        with RunTransaction.open(self.run) as transaction:
            self._update_node_row(transaction, waiting_to_render)
            return bool(self._read_status(transaction).stop_requested)

    def leave_run(self, status: Status, message: str | None) -> bool:
        """Return whether this call ends the run, which is true for one node only."""
        with RunTransaction.open(self.run) as transaction:
            delete = nodes.delete().filter_by(run=self.run.number, id=self._node_id)
            transaction.connection.execute(delete)
            has_live_nodes = self._remove_dead_nodes(transaction)
            is_open = self._read_status(transaction).status != Status.SUCCEEDED
            ends_run = is_open and (status is Status.SUCCEEDED or not has_live_nodes)
            if ends_run:
                self.run.write_status(transaction.connection, status, message)
            return ends_run

    def _prepare_to_resume(self, transaction: RunTransaction) -> None:
        # A resumed run may have another rate limit.
        transaction.progress.next_start_at = 0
        self._host_states.clear_outages(transaction)
        if transaction.progress.crawled and self._is_finished(transaction.progress):
            counts = failed_pages.count_pages(transaction.connection, self.run.number)
            if counts.describe_run_failure(self._task):
                stats = failed_pages.requeue_failed_pages(transaction, counts)
                self._committer.increment_stats(transaction, stats)

    def _lower_page_limit(self, counters: Counters) -> None:
        page_count = max(counters.crawled + counters.leased, 1)
        page_count = min(page_count, self._task.max_crawled_pages or page_count)
        self._task = self._task.model_copy(update={"max_crawled_pages": page_count})
        # Provisional pages that are rolled back must be crawled again, so that limit stays.
        self.is_limit_reached = self._task.mode != "AUTO"

    def _is_finished(self, counters: Counters) -> bool:
        return not counters.leased and not count_remaining_pages(counters, self._task)

    def _enqueue_final_comparisons(
        self, transaction: RunTransaction, finished: Sequence[tuple[Lease, Outcome]]
    ) -> None:
        if transaction.progress.provisional and self._is_finished(transaction.progress):
            self._record_failed_comparisons(finished)
        while transaction.progress.provisional and self._is_finished(transaction.progress):
            provisional.enqueue_final_comparisons(transaction)

    def _record_failed_comparisons(self, finished: Sequence[tuple[Lease, Outcome]]) -> None:
        """Each final comparison discards a provisional page, so an outage would discard all."""
        has_failed = any(outcome.failed and not outcome.comparison for _, outcome in finished)
        self._failed_comparison_count = self._failed_comparison_count + 1 if has_failed else 0
        if self._failed_comparison_count >= MAX_FAILED_COMPARISONS:
            raise UserError(
                "The pages for the final comparison of automatic rendering do not load, "
                "so the provisional records are held back until the run is resumed."
            )

    def _update_node_row(self, transaction: RunTransaction, waiting_to_render: int) -> None:
        changes = {
            "alive_until": transaction.now + self.lease_seconds,
            "waiting_to_render": waiting_to_render,
        }
        upsert = self.run.database.build_replace(nodes, *changes)
        transaction.insert_rows(upsert, [{"id": self._node_id, **self._process, **changes}])
        self._remove_dead_nodes(transaction)

    def _remove_dead_nodes(self, transaction: RunTransaction) -> bool:
        """Release their leases too. Return whether any node is alive."""
        live_ids = [node.id for node in self.run.find_live_nodes(transaction.connection)]
        delete = nodes.delete().filter_by(run=self.run.number).where(nodes.c.id.not_in(live_ids))
        transaction.connection.execute(delete)
        is_leased = queue.c.node.is_not(None)
        self._release_matching_leases(transaction, is_leased, queue.c.node.not_in(live_ids))
        return bool(live_ids)

    def _release_matching_leases(
        self, transaction: RunTransaction, *conditions: ColumnElement[bool]
    ) -> None:
        update = queue.update().filter_by(run=self.run.number).where(*conditions).values(node=None)
        transaction.progress.leased -= transaction.connection.execute(update).rowcount

    def _read_status(self, transaction: RunTransaction) -> Row[Any]:
        query = select(*progress.c["status", "stop_requested"]).filter_by(run=self.run.number)
        return transaction.connection.execute(query).one()

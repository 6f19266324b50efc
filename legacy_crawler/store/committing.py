"""Writes a visit's outcome: its records, its links and its completion, in one transaction."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict

import orjson
from sqlalchemy import JSON, Executable, Integer, Text, bindparam, cast, func, select, true

from legacy_crawler.model.host_throttle import HostThrottle
from legacy_crawler.model.outcome import Disposition, Link, Outcome
from legacy_crawler.model.request import Request
from legacy_crawler.model.skip_reason import SkipReason
from legacy_crawler.model.task import Task
from legacy_crawler.store import provisional, schema
from legacy_crawler.store.completed_requests import build_completed_row
from legacy_crawler.store.database import Database
from legacy_crawler.store.failed_pages import build_failure_columns
from legacy_crawler.store.host_reports import HostReportWriter
from legacy_crawler.store.hosts import HostStates
from legacy_crawler.store.leasing import Lease
from legacy_crawler.store.ranks import compute_link_rank
from legacy_crawler.store.run import Run
from legacy_crawler.store.schema import queue, seen
from legacy_crawler.store.sign_in_forms import record_password_redirect
from legacy_crawler.store.transaction import RunTransaction, build_run_filter

MAX_KNOWN_KEYS = 200_000
MAX_STAT_NAME_LENGTH = 500

# A node whose lease has passed to another node matches no row, and so commits nothing.
_IS_OWN_LEASE = (
    build_run_filter(queue),
    queue.c.rank == bindparam("leased_rank"),
    queue.c.node == bindparam("node_id"),
)
_DELETE_REQUEST = queue.delete().where(*_IS_OWN_LEASE)
_RELEASE_LEASE = queue.update().where(*_IS_OWN_LEASE).values(node=None)
_INSERT_SNAPSHOT = schema.snapshots.insert()


class Committer:
    def __init__(
        self, run: Run, task: Task, throttle: HostThrottle, host_states: HostStates, node_id: str
    ) -> None:
        self._run = run
        self._task = task
        self._host_states = host_states
        self._report_writer = HostReportWriter(throttle, host_states)
        self._node_id = node_id
        self.known_keys: set[str] = set()
        """A cache of unique keys that are in the store. It stops most duplicate links."""
        self._uncommitted_keys: set[str] = set()
        database = run.database
        self._insert_seen = _build_seen_insert(database)
        self._upsert_completed = database.build_replace(schema.completed_requests)
        self._upsert_referrer = database.build_replace(schema.referrers)
        self._upsert_cookies = database.build_replace(schema.run_cookies, "cookies")
        self._upsert_stat = database.build_upsert(
            schema.stats, lambda new: {"total": schema.stats.c.total + new.total}
        )

    @contextmanager
    def open_transaction(self) -> Iterator[RunTransaction]:
        """The keys that the transaction enqueues join `known_keys` only if it commits."""
        self._uncommitted_keys.clear()
        try:
            with RunTransaction.open(self._run) as transaction:
                yield transaction
        except BaseException:
            self._host_states.invalidate_cache()
            raise
        if len(self.known_keys) > MAX_KNOWN_KEYS:
            self.known_keys.clear()
        self.known_keys.update(self._uncommitted_keys)

    def write_outcomes(
        self, transaction: RunTransaction, finished: Sequence[tuple[Lease, Outcome]]
    ) -> None:
        stats: Counter[str] = Counter()
        for lease, outcome in finished:
            stats.update(self._write_outcome(transaction, lease, outcome))
        self.increment_stats(transaction, stats)

    def increment_stats(self, transaction: RunTransaction, stats: Counter[str]) -> None:
        totals = Counter[str]()
        for name, total in stats.items():
            totals[name.replace("\0", "")[:MAX_STAT_NAME_LENGTH]] += total
        if totals:
            rows = ({"name": name, "total": total} for name, total in totals.items())
            transaction.insert_rows(self._upsert_stat, rows)

    def enqueue_links(
        self, transaction: RunTransaction, links: Sequence[Link], *, is_login: bool
    ) -> Counter[str]:
        """Enqueue the links that are new to the run, and return stats that count the duplicates."""
        new_links = self._filter_new_links(transaction, links)
        ranked_requests = []
        for link in new_links:
            sequence_number = transaction.allocate_sequence_number()
            rank = compute_link_rank(link, self._task, sequence_number, is_login=is_login)
            ranked_requests.append((rank, link.request))
        transaction.add_requests(ranked_requests)
        post_count = _count_posts(links) - _count_posts(new_links)
        other_count = len(links) - len(new_links) - post_count
        counts = {SkipReason.DUPLICATE: other_count, SkipReason.DUPLICATE_POST: post_count}
        return +Counter({reason.link_stats_key: count for reason, count in counts.items()})

    def _filter_new_links(self, transaction: RunTransaction, links: Sequence[Link]) -> list[Link]:
        """Return the links that the run has not seen, and mark them as seen."""
        new_links: list[Link] = []
        candidates: dict[str, Link] = {}
        for link in links:
            key = link.request.unique_key
            if link.request.next_click_index:
                # The remaining clicks of a page have that page's key.
                new_links.append(link)
            elif key not in self.known_keys and key not in self._uncommitted_keys:
                self._uncommitted_keys.add(key)
                candidates[link.request.id] = link
        if candidates:
            result = transaction.execute(
                self._insert_seen, ids=orjson.dumps([*candidates]).decode()
            )
            new_ids = set(result.scalars().all())
            new_links += [link for request_id, link in candidates.items() if request_id in new_ids]
        return new_links

    def _write_outcome(
        self, transaction: RunTransaction, lease: Lease, outcome: Outcome
    ) -> Counter[str]:
        progress, is_released = transaction.progress, outcome.disposition is Disposition.RELEASED
        statement = _RELEASE_LEASE if is_released else _DELETE_REQUEST
        result = transaction.execute(statement, leased_rank=lease.rank, node_id=self._node_id)
        if not result.rowcount:
            return Counter()
        progress.leased -= 1
        progress.queued -= not is_released
        request, outcome = self._report_writer.write_report(transaction, lease, outcome)
        disposition = outcome.disposition
        if outcome.cookies is not None:
            cookies = orjson.dumps(outcome.cookies)
            transaction.insert_rows(self._upsert_cookies, [{"cookies": cookies}])
            progress.cookies_version += 1
        group = outcome.provisional_group
        if group and provisional.has_mismatch(transaction, group):
            provisional.enqueue_for_browser(transaction, [request])
            return Counter()
        if outcome.comparison:
            stats = provisional.resolve_provisional_records(transaction, outcome.comparison)
            self.increment_stats(transaction, stats)
        if disposition is Disposition.REQUEUED:
            rank = lease.rank if lease.is_login else transaction.allocate_forefront_rank()
            transaction.add_requests([(rank, request)], backoff_seconds=outcome.backoff_seconds)
        elif disposition is not Disposition.RELEASED and not request.next_click_index:
            row = build_completed_row(request, outcome) | build_failure_columns(
                request, lease.rank, outcome
            )
            transaction.insert_rows(self._upsert_completed, [row])
        stats = outcome.stats
        if disposition is Disposition.HANDLED:
            self._write_page(transaction, request, outcome)
            if outcome.password_page:
                stats = stats + record_password_redirect(
                    transaction, request, outcome.password_page
                )
        return stats + self._write_links(transaction, lease, outcome)

    def _write_page(self, transaction: RunTransaction, request: Request, outcome: Outcome) -> None:
        progress = transaction.progress
        progress.crawled += 1
        progress.outputted += bool(outcome.records)
        progress.failed += outcome.failed
        if group := outcome.provisional_group:
            provisional.add_provisional_page(transaction, group, request, outcome)
        else:
            transaction.add_records([(request.id, record) for record in outcome.records])
        for snapshot in outcome.snapshots:
            position = transaction.allocate_sequence_number()
            row = asdict(snapshot) | {"position": position, "html": snapshot.html.encode()}
            transaction.insert_rows(_INSERT_SNAPSHOT, [row])

    def _write_links(
        self, transaction: RunTransaction, lease: Lease, outcome: Outcome
    ) -> Counter[str]:
        queued_before = transaction.progress.queued
        duplicate_stats = self.enqueue_links(transaction, outcome.links, is_login=lease.is_login)
        if outcome.referrer_object and transaction.progress.queued > queued_before:
            row = {"id": lease.request.id, "request": orjson.dumps(outcome.referrer_object)}
            transaction.insert_rows(self._upsert_referrer, [row])
        return duplicate_stats


def _build_seen_insert(database: Database) -> Executable:
    """The ids are one JSON array, so the statement is prepared once, whatever their number."""
    ids = bindparam("ids", type_=Text)
    if database.is_shared:
        elements = func.json_array_elements_text(cast(ids, JSON)).table_valued("value")
    else:
        elements = func.json_each(ids).table_valued("value")
    # Without a WHERE clause, SQLite parses ON CONFLICT as a join condition.
    rows = select(bindparam("run_number", type_=Integer), elements.c.value).where(true())
    insert = database.build_insert(seen).from_select(["run", "id"], rows)
    return insert.on_conflict_do_nothing().returning(seen.c.id)


def _count_posts(links: Sequence[Link]) -> int:
    return sum(link.request.method == "POST" for link in links)

"""Stores each host's `HostState`, so that all nodes obey it."""

from dataclasses import dataclass, fields, replace
from typing import Any

import orjson
from sqlalchemy import Row, bindparam, exists, select

from legacy_crawler.model.adaptive_concurrency import AdaptiveConcurrency
from legacy_crawler.model.adaptive_rate import AdaptiveRate
from legacy_crawler.model.host_health import HostHealth
from legacy_crawler.model.host_throttle import HostState
from legacy_crawler.store.database import Database
from legacy_crawler.store.run import Run
from legacy_crawler.store.schema import hosts, queue
from legacy_crawler.store.transaction import RunTransaction, build_run_filter

MAX_CACHED_HOSTS = 10_000

_SELECT_STATE = select(hosts).where(build_run_filter(hosts), hosts.c.host == bindparam("host"))
_SELECT_BLOCKED = select(hosts.c.host, hosts.c.not_before).where(
    build_run_filter(hosts), hosts.c.not_before > bindparam("now")
)
_SELECT_DOWN = select(hosts).where(hosts.c.down_since.is_not(None)).order_by(hosts.c.down_since)


@dataclass(frozen=True, slots=True)
class Outage:
    host: str
    started_at: float
    next_probe_at: float
    cause: str


def list_outages(run: Run) -> list[Outage]:
    """Return the hosts that are down and have pages waiting, the longest outage first."""
    has_pages = exists().where(queue.c.run == hosts.c.run, queue.c.host == hosts.c.host)
    return [
        Outage(row.host, row.down_since, row.not_before, _deserialize_state(row).health.cause)
        for row in run.fetch_rows(_SELECT_DOWN.where(hosts.c.run == run.number, has_pages))
    ]


class HostStates:
    """Caches the table `hosts` until another node changes it, which `hosts_version` shows."""

    def __init__(self, database: Database) -> None:
        self._upsert_state = database.build_replace(hosts)
        self._version: int | None = None
        self._states: dict[str, HostState] = {}
        self._blocked_hosts: dict[str, float] = {}

    def invalidate_cache(self) -> None:
        """Call when a transaction has failed."""
        self._version = None

    def load_blocked_hosts(self, transaction: RunTransaction) -> dict[str, float]:
        """Return the hosts on which no page may start now, each with the time when one may."""
        self._refresh_cache(transaction)
        self._blocked_hosts = {
            host: until for host, until in self._blocked_hosts.items() if until > transaction.now
        }
        return dict(self._blocked_hosts)

    def load_state(self, transaction: RunTransaction, host: str) -> HostState:
        self._refresh_cache(transaction)
        if host not in self._states:
            if len(self._states) >= MAX_CACHED_HOSTS:
                del self._states[next(iter(self._states))]
            row = transaction.execute(_SELECT_STATE, host=host).first()
            self._states[host] = _deserialize_state(row) if row else HostState()
        return self._states[host]

    def save_state(self, transaction: RunTransaction, host: str, state: HostState) -> None:
        """A state that differs only in its moving averages is cached, and not written."""
        if state != self.load_state(transaction, host):
            row = {
                "host": host,
                "not_before": state.blocked_until,
                "crawl_delay_seconds": state.crawl_delay_seconds,
                "down_since": state.health.down_since,
                "state": orjson.dumps(state),
            }
            transaction.insert_rows(self._upsert_state, [row])
            self._version = transaction.progress.hosts_version = (self._version or 0) + 1
            self._blocked_hosts[host] = state.blocked_until
        self._states[host] = state

    def clear_outages(self, transaction: RunTransaction) -> None:
        """For a resumed run, which gives each host `maxOutageSecs` again."""
        for row in transaction.execute(_SELECT_DOWN.where(build_run_filter(hosts))).all():
            state = _deserialize_state(row)
            state = replace(state, health=state.health.clear_failures(), rate=AdaptiveRate())
            self.save_state(transaction, row.host, state)

    def _refresh_cache(self, transaction: RunTransaction) -> None:
        if self._version != transaction.progress.hosts_version:
            rows = transaction.execute(_SELECT_BLOCKED, now=transaction.now)
            self._blocked_hosts = {row.host: row.not_before for row in rows}
            self._version, self._states = transaction.progress.hosts_version, {}


def _deserialize_state(row: Row[Any]) -> HostState:
    if row.state is None:  # Format 1 has only the columns.
        return HostState(row.not_before, row.crawl_delay_seconds)
    stored = orjson.loads(row.state)
    health = _build_dataclass(HostHealth, stored["health"])
    return replace(
        _build_dataclass(HostState, stored),
        health=replace(health, failed_request_ids=tuple(health.failed_request_ids)),
        rate=_build_dataclass(AdaptiveRate, stored["rate"]),
        concurrency=_build_dataclass(AdaptiveConcurrency, stored["concurrency"]),
    )


def _build_dataclass[T](cls: type[T], stored: dict[str, Any]) -> T:
    """The state is measured again as a run goes on, so the keys of other versions are dropped."""
    names = {field.name for field in fields(cls)}  # type: ignore[arg-type]
    return cls(**{name: value for name, value in stored.items() if name in names})

"""Assigns identities to visits, and replaces them at `maxCrawledPagesPerSlave`."""

import time
from collections.abc import Set

from legacy_crawler.browser.identity_context import IdentityContext
from legacy_crawler.model.host_throttle import sample_interval_seconds
from legacy_crawler.model.task import Task
from legacy_crawler.net.identity import IdentityFactory
from legacy_crawler.store.leasing import Lease


class IdentityPool:
    def __init__(self, task: Task, factory: IdentityFactory) -> None:
        self._task = task
        self._factory = factory
        self._busy: dict[str, IdentityContext] = {}
        self._idle: dict[str, IdentityContext] = {}
        self._cooldown_deadlines: dict[IdentityContext, float] = {}
        self._closed_cooldown_deadlines: list[float] = []

    def get_cooldown_deadlines(self) -> list[float]:
        """An identity with a proxy has a cooldown after each page."""
        self._remove_expired_cooldowns()
        return [*self._cooldown_deadlines.values(), *self._closed_cooldown_deadlines]

    def acquire_identity(self, lease: Lease, reserved_ids: Set[str]) -> IdentityContext | None:
        """Return None while the identity that the request needs is busy or in a cooldown."""
        self._remove_expired_cooldowns()
        if affinity := lease.request.affinity:
            if affinity["id"] in self._busy or affinity["id"] in reserved_ids:
                return None
            context = self._idle.get(affinity["id"])
            context = context or IdentityContext(self._factory.restore_identity(affinity))
        else:
            context = self._find_login_identity() if lease.is_login else None
            avoided_key = lease.request.failed_proxy_key
            context = context or self._find_available_identity(reserved_ids, avoided_key)
            context = context or IdentityContext(self._factory.create_identity(avoided_key))
        if context in self._cooldown_deadlines:
            return None
        self._idle.pop(context.identity.id, None)
        self._busy[context.identity.id] = context
        if lease.is_login:
            for other in (*self._idle.values(), *self._busy.values()):
                other.identity.shares_cookies = other is context
        return context

    def release_identity(self, context: IdentityContext, *, has_loaded: bool) -> None:
        identity = context.identity
        self._idle[identity.id] = self._busy.pop(identity.id)
        if identity.default_route.proxy and has_loaded and self._task.random_wait_between_requests:
            deadline = time.monotonic() + sample_interval_seconds(self._task)
            self._cooldown_deadlines[context] = deadline

    def close_surplus_identities(self, slot_count: int, needed_ids: Set[str]) -> None:
        """Close the idle identities that are unusable or exceed `slot_count`, unless needed."""
        cooldowns = self._cooldown_deadlines
        surplus_count = len(self._busy) + len(self._idle) - len(cooldowns) - slot_count
        for context in sorted(self._idle.values(), key=self._is_usable):
            is_kept = context in cooldowns or context.identity.shares_cookies or surplus_count <= 0
            if context.identity.id in needed_ids or (is_kept and self._is_usable(context)):
                continue
            if context in cooldowns:
                # Its successor may have the same IP address.
                self._closed_cooldown_deadlines.append(cooldowns.pop(context))
            else:
                surplus_count -= 1
            self._idle.pop(context.identity.id).close()

    def close(self) -> None:
        for context in (*self._idle.values(), *self._busy.values()):
            context.close()

    def _remove_expired_cooldowns(self) -> None:
        now = time.monotonic()
        self._closed_cooldown_deadlines = [d for d in self._closed_cooldown_deadlines if d > now]
        self._cooldown_deadlines = {c: d for c, d in self._cooldown_deadlines.items() if d > now}

    def _find_login_identity(self) -> IdentityContext | None:
        """A login sequence stays with the identity that began it."""
        candidates = (context for context in self._idle.values() if context.identity.shares_cookies)
        return next(filter(self._is_usable, candidates), None)

    def _find_available_identity(
        self, reserved_ids: Set[str], avoided_proxy_key: int | None
    ) -> IdentityContext | None:
        candidates = (
            context
            for context in reversed(self._idle.values())
            if context.identity.id not in reserved_ids and context not in self._cooldown_deadlines
            if not (proxy := context.identity.default_route.proxy)
            or proxy.pool_key != avoided_proxy_key
        )
        return next(filter(self._is_usable, candidates), None)

    def _is_usable(self, context: IdentityContext) -> bool:
        identity, max_page_count = context.identity, self._task.max_crawled_pages_per_slave
        return not identity.is_retired and identity.page_count < max_page_count

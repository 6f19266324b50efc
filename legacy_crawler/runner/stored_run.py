"""Read access to a run in an existing store."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from legacy_crawler.model.errors import UserError
lazy from legacy_crawler.feeds import View, iterate_view_rows
lazy from legacy_crawler.store import Run, Status, Store


class StoreNotFoundError(UserError):
    """The directory holds no store."""


def resolve_store_location(location: str | os.PathLike[str]) -> str:
    """Make a directory absolute, so that it stays valid after `os.chdir`. A URL is unchanged."""
    text = os.fspath(location)
    return text if "://" in text else str(Path(text).expanduser().absolute())


def open_existing_store(location: str) -> Store:
    """Open the store at `location`. Unlike `Store`, never create a directory."""
    location = resolve_store_location(location)
    if "://" not in location and not Path(location, "catalog.db").exists():
        raise StoreNotFoundError(
            f"There is no store in {location}. LEGACY_STORE names another one."
        )
    return Store(location)


@dataclass(frozen=True)
class StoredRun:
    """A run's state at the time it was read. It holds no connection, and needs no closing."""

    id: str
    name: str | None
    status: Status
    message: str | None
    """Why the run did not succeed, or the Scrapy limit that ended it."""
    started_at: datetime
    finished_at: datetime | None
    crawled_count: int
    record_count: int
    failed_count: int
    queued_count: int
    # A database's URL may contain a password.
    _store_location: str = field(repr=False)

    @classmethod
    def from_store(cls, store_location: str, reference: str) -> Self:
        """Read the run that `reference` identifies: an id, a name or `last`."""
        with _open_run(store_location, reference) as run:
            info = run.get_info()
        return cls(
            id=info.id,
            name=info.name,
            status=info.status,
            message=info.message,
            started_at=datetime.fromtimestamp(info.started_at, UTC),
            finished_at=datetime.fromtimestamp(info.finished_at, UTC) if info.finished_at else None,
            crawled_count=info.crawled,
            record_count=info.records,
            failed_count=info.failed,
            queued_count=info.queued,
            _store_location=store_location,
        )

    def reload(self) -> Self:
        """Return the run's current state."""
        return self.from_store(self._store_location, self.id)

    def iterate_items(self, **view_options: object) -> Iterator[Any]:
        """Stream the run's rows, as shaped by view options such as `simplified=True`.

        An invalid option raises `UserError` at the call, before the first row.
        """
        return self._iterate_rows(View.parse(view_options))

    def read_log(self) -> str:
        with _open_run(self._store_location, self.id) as run:
            return "".join(text for _, text in run.iterate_log())

    def _iterate_rows(self, view: View) -> Iterator[Any]:
        with _open_run(self._store_location, self.id) as run:
            yield from iterate_view_rows(run, view)


@contextmanager
def _open_run(store_location: str, reference: str) -> Iterator[Run]:
    with open_existing_store(store_location) as store, closing(store.open_run(reference)) as run:
        yield run

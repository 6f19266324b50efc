"""Gives every page of a run's CSV the same columns, so that pages without a header line up."""

import threading
from dataclasses import replace
from functools import lru_cache

import orjson

from legacy_crawler.feeds.formats.columns import ColumnLimitError, ColumnPath, ColumnTree
from legacy_crawler.feeds.rows import RecordSource, apply_view, wrap_in_object
from legacy_crawler.feeds.view import View
lazy from legacy_crawler.store import Run, Status
lazy from legacy_crawler.store.key_value_store import KeyValueStore

LAYOUT_NAMESPACE = "table-layout"
MAX_CACHED_LAYOUTS = 32

_lock = threading.Lock()


class TableLayout:
    """The columns of a view over all records of a run, which may still be growing.

    The columns of the first `ordered_count` records are ordered as in a feed. Later ones are
    appended, so that no column moves.
    """

    def __init__(self, view: View, ordered_count: int) -> None:
        self._view = view
        self._ordered_count = ordered_count
        self._lock = threading.Lock()
        self._reset_columns()

    def list_columns(self, source: RecordSource) -> list[ColumnPath]:
        """Read only the records that were added since the previous call."""
        with self._lock:
            if self._record_count:
                last_records = source.iterate_records(offset=self._record_count - 1, limit=1)
                if list(last_records) != [self._last_record]:  # A resumed run replaced records.
                    self._reset_columns()
            try:
                for record in source.iterate_records(offset=self._record_count):
                    self._add_record(record)
            except BaseException as error:
                self._reset_columns()
                if isinstance(error, ColumnLimitError):
                    raise ColumnLimitError(
                        f"Every page of a CSV has the columns of the whole run. {error}"
                    ) from None
                raise
            return list(self._paths | self._tree.list_cell_keys())

    def _reset_columns(self) -> None:
        self._tree = ColumnTree(self._view)
        self._paths: dict[ColumnPath, int | None] = {}
        self._listed_revision = -1
        self._record_count = 0
        self._last_record = b""

    def _add_record(self, record: bytes) -> None:
        if (
            self._record_count >= self._ordered_count
            and self._listed_revision < self._tree.revision
        ):
            self._paths |= self._tree.list_cell_keys()
            self._listed_revision = self._tree.revision
        for row in apply_view(self._view, [orjson.loads(record)]):
            self._tree.add_row(wrap_in_object(row))
        self._record_count += 1
        self._last_record = record


def list_page_columns(run: Run, view: View) -> list[ColumnPath]:
    """Return the columns for the page that `view` selects, or none if it can choose its own."""
    info = run.get_info()
    is_whole_run = not (view.offset or view.desc) and (view.limit or 0) >= info.records
    with _lock:
        # The count is stored, so that a restart of the server does not reorder the columns.
        values = KeyValueStore(run, LAYOUT_NAMESPACE)
        stored = values.get_value("orderedCount")
        ordered_count = int(stored.value) if stored else info.records
        if not stored and info.status is not Status.SUCCEEDED:
            values.set_value("orderedCount", b"%d" % ordered_count, "text/plain")
        if is_whole_run and ordered_count == info.records:
            return []
        whole_view = replace(view, offset=0, limit=None, desc=False, skip_header_row=False)
        layout = _get_layout(run.id, whole_view, ordered_count)
    return layout.list_columns(run)


@lru_cache(MAX_CACHED_LAYOUTS)
def _get_layout(_run_id: str, view: View, ordered_count: int) -> TableLayout:
    return TableLayout(view, ordered_count)

"""Rows as a table. The columns are known only after the last row, so rows are spooled to disk."""

import marshal
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from tempfile import TemporaryFile
from typing import Any

from legacy_crawler.feeds.formats.base import RowExporter
from legacy_crawler.feeds.formats.columns import ColumnTree, build_header
from legacy_crawler.feeds.rows import Row, wrap_in_object

LENGTH_BYTES = 4


class Table:
    def __init__(self, columns: ColumnTree, tempdir: str | None) -> None:
        self.columns = columns
        self._spool_file = TemporaryFile(dir=tempdir)  # noqa: SIM115
        self.row_count = 0

    def add_row(self, row: Row) -> None:
        packed = marshal.dumps(self.columns.add_row(row))
        self._spool_file.write(len(packed).to_bytes(LENGTH_BYTES) + packed)
        self.row_count += 1

    def iterate_rows(self, cell_keys: list[int | None]) -> Iterator[list[Any]]:
        self._spool_file.seek(0)
        while length := int.from_bytes(self._spool_file.read(LENGTH_BYTES)):
            yield list(map(marshal.loads(self._spool_file.read(length)).get, cell_keys))

    def close(self) -> None:
        self._spool_file.close()


class TableExporter(RowExporter):
    @cached_property
    def table(self) -> Table:
        return Table(ColumnTree(self.view, self.output_names.values()), self.tempdir)

    def export_row(self, row: Any) -> None:
        self.table.add_row(wrap_in_object(row))

    def finish_exporting(self) -> None:
        with closing(self.table):
            cell_keys = self.table.columns.list_cell_keys()
            if self.column_paths:
                filled = {path: key for path, key in cell_keys.items() if key is not None}
                cell_keys = dict.fromkeys(self.column_paths) | filled
            rows = self.table.iterate_rows(list(cell_keys.values()))
            self.write_table(build_header(list(cell_keys)), rows)

    def write_table(self, header: list[str], rows: Iterator[list[Any]]) -> None:
        """A cell is text, a number, a boolean or None."""
        raise NotImplementedError

    def close(self) -> None:
        self.table.close()

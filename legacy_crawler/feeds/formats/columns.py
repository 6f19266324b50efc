"""The columns of a table, which are the paths to the scalar values of its rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from legacy_crawler.feeds.rows import ERROR_FIELD, STATUS_FIELD, Row
from legacy_crawler.feeds.view import View
from legacy_crawler.model.errors import UserError

MAX_COLUMNS = 2000

type ColumnPath = tuple[str, ...]


class ColumnLimitError(UserError):
    """A table needs more than `MAX_COLUMNS` columns."""


@dataclass(slots=True)
class Column:
    """A node in the tree of field paths. Its nested columns stay adjacent, in insertion order."""

    path: ColumnPath
    cell_key: int | None = None
    """Its key in a row's cells, assigned at the first value."""
    nested: dict[str, Column] = field(default_factory=dict)

    def iterate_columns(self) -> Iterator[Column]:
        if self.cell_key is not None or not self.nested:
            yield self
        for column in self.nested.values():
            yield from column.iterate_columns()


class ColumnTree:
    def __init__(self, view: View, output_names: Iterable[str] = ()) -> None:
        """`output_names`, or else the view's columns, come first, even if they stay empty."""
        declared = list(output_names) or view.columns
        self._root = Column((), nested={name: Column((name,)) for name in declared})
        last_names = (STATUS_FIELD, ERROR_FIELD) if view.simplified else (ERROR_FIELD,)
        self._last_paths: list[ColumnPath] = [
            (name,) for name in last_names if name not in declared
        ]
        self._column_count = len(self._root.nested)
        self._cell_keys = count()
        self.revision = 0
        """Increases whenever the columns change."""

    def add_row(self, row: Row) -> dict[int, Any]:
        """Add the columns that `row` needs, and return its values by cell key."""
        cells: dict[int, Any] = {}
        self._fill_cells(cells, self._root, row.items())
        return cells

    def list_cell_keys(self) -> dict[ColumnPath, int | None]:
        """Return the cell key of each column, in the order of the columns."""
        ranks = {path: rank for rank, path in enumerate(self._last_paths, 1)}
        top_level = sorted(self._root.nested.values(), key=lambda column: ranks.get(column.path, 0))
        return {
            column.path: column.cell_key
            for top_level_column in top_level
            for column in top_level_column.iterate_columns()
        }

    def _fill_cells(
        self, cells: dict[int, Any], parent: Column, values: Iterable[tuple[str, Any]]
    ) -> None:
        for key, value in values:
            column = parent.nested.get(key) or self._add_column(parent, key)
            if type(value) is dict:
                self._fill_cells(cells, column, value.items())
            elif type(value) is list:
                self._fill_cells(cells, column, zip(map(str, count()), value, strict=False))
            elif value is not None:
                if column.cell_key is None:
                    column.cell_key = next(self._cell_keys)
                    self.revision += 1
                    if column.nested:
                        self._count_column(column)
                cells[column.cell_key] = value

    def _add_column(self, parent: Column, key: str) -> Column:
        column = Column((*parent.path, key))
        replaces_parent = parent is not self._root and parent.cell_key is None and not parent.nested
        if not replaces_parent:
            self._count_column(column)
        parent.nested[key] = column
        self.revision += 1
        return column

    def _count_column(self, column: Column) -> None:
        self._column_count += 1
        if self._column_count > MAX_COLUMNS:
            raise ColumnLimitError(
                f"The table has more than {MAX_COLUMNS:,} columns, from {'/'.join(column.path)!r} "
                "on. Narrow it with unwind, fields or omit, or use json, jsonl or xml."
            )


def build_header(paths: list[ColumnPath]) -> list[str]:
    """Return a unique name for each path, whatever the order of `paths`.

    A key with a slash can have the same name as a nested value. As in the view option `fields`,
    the key takes precedence, and the nested value gets a suffix.
    """
    unclaimed_names = {"/".join(path) for path in paths}
    used_names = set(unclaimed_names)
    names = {}
    for path in sorted(paths, key=lambda path: (len(path), path)):
        name = "/".join(path)
        if name in unclaimed_names:
            unclaimed_names.remove(name)
        else:
            candidates = (f"{'/'.join(path)} ({number})" for number in count(2))
            name = next(candidate for candidate in candidates if candidate not in used_names)
            used_names.add(name)
        names[path] = name
    return [names[path] for path in paths]

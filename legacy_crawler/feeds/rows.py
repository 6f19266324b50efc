"""Transforms stored records into the rows of a view."""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

import orjson
from jmespath.exceptions import JMESPathError, JMESPathTypeError
from jmespath.parser import ParsedResult

from legacy_crawler.feeds.view import View
from legacy_crawler.model.errors import UserError

type Row = dict[str, Any]

RESULT_FIELD = "pageFunctionResult"
ERROR_FIELD = "errorInfo"
STATUS_FIELD = "responseStatus"
RESOURCES_FIELD = "resources"
PAGE_FIELD_ALIASES = {"url": "pageUrl", "type": "pageType"}
"""Aliases of the page's fields that collide with a resource's."""
_MISSING = object()


class RecordSource(Protocol):
    def iterate_records(
        self, *, offset: int = 0, limit: int | None = None, desc: bool = False
    ) -> Iterator[bytes]: ...


def iterate_view_rows(run: RecordSource, view: View, *, allow_json: bool = False) -> Iterator[Any]:
    """Return the run's rows. With `allow_json`, an identity view returns them as JSON bytes."""
    stored = run.iterate_records(offset=view.offset, limit=view.limit, desc=view.desc)
    if allow_json and view.is_identity:
        return stored
    return apply_view(view, map(orjson.loads, stored))


def apply_view(view: View, records: Iterable[Row]) -> Iterator[Any]:
    """Return rows, which are objects unless `view.query` yields other values."""
    if view.skip_failed_pages:
        records = (record for record in records if not record.get(ERROR_FIELD))
    rows = (row for record in records for row in _build_record_rows(record, view))
    # As on Apify, selecting an unwound field selects every field that it contributes.
    selects_before_unwind = not set(view.fields).isdisjoint(view.unwind)
    if selects_before_unwind:
        renamed = PAGE_FIELD_ALIASES if RESOURCES_FIELD in view.unwind else {}
        names = tuple(name for old in view.fields for name in (renamed.get(old, old), old))
        rows = (_select_fields(row, names, ()) for row in rows)
    if view.unwind:
        rows = (part for row in rows for part in _unwind_row(row, view.unwind))
    if view.flatten:
        rows = (_flatten_row(row, view) for row in rows)
    if view.fields and not selects_before_unwind:
        rows = (_select_fields(row, view.fields, view.flatten) for row in rows)
    if view.omit or view.skip_hidden:
        rows = ({name: row[name] for name in row if not view.is_omitted(name)} for row in rows)
    if view.skip_empty:
        rows = (row for row in rows if row)
    return _apply_query(rows, view.query) if view.query else rows


def wrap_in_object(row: Any) -> Row:
    """Wrap a non-object row, for formats in which every value needs a name."""
    return row if isinstance(row, dict) else {"value": row}


def _build_record_rows(record: Row, view: View) -> list[Row]:
    if RESULT_FIELD not in record or "url" not in record:
        # Not a Request object but an item from a spider middleware or a pipeline.
        return [record]
    rows = _simplify_record(record, view.hide_url) if view.simplified else [record]
    if RESOURCES_FIELD not in view.unwind or RESOURCES_FIELD not in record:
        return rows
    if view.simplified:
        if any(RESOURCES_FIELD in row for row in rows):
            return rows  # The result's field takes precedence.
        # One row for each link from page to resource, however many results the page has.
        url = {} if view.hide_url else {"url": record["url"]}
        record = url | {RESOURCES_FIELD: record[RESOURCES_FIELD]} | _get_error_fields(record)
    return [{PAGE_FIELD_ALIASES.get(name, name): value for name, value in record.items()}]


def _simplify_record(record: Row, hide_url: bool) -> list[Row]:
    url = {} if hide_url else {"url": record["url"]}
    error = _get_error_fields(record)
    result = record.get(RESULT_FIELD)
    if ERROR_FIELD in error and result in (None, []):
        return [url | error]
    return [
        {**url, **(part if isinstance(part, dict) else {RESULT_FIELD: part}), **error}
        for part in (result if isinstance(result, list) else [result])
    ]


def _get_error_fields(record: Row) -> Row:
    """Return the fields that mark a simplified row as coming from an error page."""
    status = record.get(STATUS_FIELD)
    fields: Row = {STATUS_FIELD: status} if isinstance(status, int) and status >= 400 else {}
    if record.get(ERROR_FIELD):
        fields[ERROR_FIELD] = record[ERROR_FIELD]
    return fields


def _unwind_row(row: Row, names: tuple[str, ...]) -> Iterator[Row]:
    if not names:
        yield row
        return
    name, value = names[0], row.get(names[0])
    if not isinstance(value, list | dict):
        yield from _unwind_row(row, names[1:])
        return
    # An empty array has no element to give a row, but the row's other fields must be kept.
    for element in [value] if isinstance(value, dict) else value or [{}]:
        inner = element if isinstance(element, dict) else {name: element}
        merged: Row = {}
        for key in row:
            merged |= inner if key == name else {key: inner.get(key, row[key])}
        yield from _unwind_row(merged, names[1:])


def _flatten_row(row: Row, view: View) -> Row:
    flat: Row = {}
    for name, value in row.items():
        is_flattened = name in view.flatten and not view.is_omitted(name)
        for path, leaf in _iterate_leaves(name, value) if is_flattened else [(name, value)]:
            if path in flat:
                raise UserError(
                    f"flatten gives two fields the name {path!r}. Remove the flatten option."
                )
            flat[path] = leaf
    return flat


def _iterate_leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if value and isinstance(value, dict):
        for key, inner in value.items():
            yield from _iterate_leaves(f"{path}.{key}", inner)
    else:
        yield path, value


def _select_fields(row: Row, names: tuple[str, ...], flattened: tuple[str, ...]) -> Row:
    selected: Row = {}
    for name in names:
        value = row[name] if name in row else _get_nested_value(row, name)
        if value is not _MISSING:
            selected[name] = value
        elif name in flattened:
            selected |= {key: row[key] for key in row if key.startswith(f"{name}.")}
    return selected


def _get_nested_value(value: Any, path: str) -> Any:
    """Return the value at a column path such as `a/0/b`, or `_MISSING`."""
    for segment in path.split("/"):
        if isinstance(value, dict) and segment in value:
            value = value[segment]
        elif isinstance(value, list) and segment.isdecimal() and int(segment) < len(value):
            value = value[int(segment)]
        else:
            return _MISSING
    return value


def _apply_query(rows: Iterable[Row], query: ParsedResult) -> Iterator[Any]:
    for row_number, row in enumerate(rows, 1):
        try:
            result = query.search(row)
        except (JMESPathError, TypeError, ValueError) as error:
            hint = " Give missing fields a default, as in (title || '')."
            raise UserError(
                f"The query failed on row {row_number}: {error}."
                + (hint if isinstance(error, JMESPathTypeError) else "")
            ) from None
        if result is not None:
            yield result

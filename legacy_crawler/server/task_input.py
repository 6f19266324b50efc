"""Validates the task fields of a request."""

from typing import Any

from legacy_crawler.job.task_source import build_task_source
from legacy_crawler.model.errors import InvalidTaskError
from legacy_crawler.model.parsing import build_task

type TaskFields = dict[str, Any]


def validate_fields(fields: TaskFields, *, allow_partial: bool = False) -> None:
    """Raises `InvalidTaskError` with the validation errors that need no browser.

    With `allow_partial`, `startUrls` may be missing: each run of a saved task can supply it.
    """
    source = build_task_source(fields)
    field_errors = list(source.field_errors)
    try:
        build_task(source.fields)
    except InvalidTaskError as error:
        field_errors = source.merge_field_errors(error)
    if allow_partial and not fields.get("startUrls"):
        field_errors = [item for item in field_errors if item.field != "startUrls"]
    if field_errors:
        raise InvalidTaskError(field_errors)

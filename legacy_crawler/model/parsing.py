"""Parses a task's text into a `Task`, and reports all validation errors."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, get_args

import orjson
import pyjson5
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from legacy_crawler.model import limits
from legacy_crawler.model.errors import FieldError, InvalidTaskError
from legacy_crawler.model.near_misses import find_near_miss
from legacy_crawler.model.task import FIELD_NAMES, IGNORED_FIELDS, Task

# With these calls, a page function makes requests that pseudo-URLs can match or label.
LINK_PRODUCING_CALL = re.compile(r"enqueuePage|\.(?:click|trigger|submit|requestSubmit)\s*\(")
MESSAGE_BY_ERROR_TYPE = {
    "missing": "is required",
    "too_short": "needs at least one entry",
    "model_type": "should be an object",
}


def parse_json(text: str, field: str = "") -> Any:
    """Parse JSON5, which allows comments, trailing commas and single quotes."""
    try:
        value = pyjson5.decode(text, maxdepth=limits.MAX_NESTING_DEPTH)
    except pyjson5.Json5NestingTooDeep:
        message = f"is nested more than {limits.MAX_NESTING_DEPTH} levels deep"
    except pyjson5.Json5DecoderException as error:
        message = f"is not valid JSON{_describe_syntax_error(error.message or '', text)}"
    else:
        try:
            return orjson.loads(orjson.dumps(value))
        except orjson.JSONEncodeError as error:
            message = f"holds a value that cannot be stored: {error}"
    raise InvalidTaskError([FieldError(field, message if field else f"the task {message}")])


def _describe_syntax_error(message: str, text: str) -> str:
    """Replace the offset and code point in `message` with a line, column and character."""
    offset_match = re.search(r"(?: starting)? near (\d+)", message)
    if not offset_match:
        return f": {message}"
    before = text[: max(int(offset_match[1]) - 1, 0)]
    reason = re.sub(r"U\+(\w{4,6})", lambda code: repr(chr(int(code[1], 16))), message)
    reason = re.sub(r"b'(.*?)'", r"\1", reason.replace(offset_match[0], ""))
    line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
    return f" at line {line}, column {column}: {reason}"


def parse_fields(text: str) -> dict[str, Any]:
    fields = parse_json(text)
    if not isinstance(fields, dict):
        raise InvalidTaskError(
            [FieldError("", "the task should be a JSON object with startUrls in it")]
        )
    return fields


def build_task(fields: Mapping[str, Any]) -> Task:
    try:
        return Task.model_validate(dict(fields))
    except ValidationError as error:
        raise InvalidTaskError(get_field_errors(error)) from None


def get_field_errors(error: ValidationError) -> list[FieldError]:
    return [
        FieldError(_format_field_path(details), _format_error_message(details))
        for details in error.errors()
    ]


def _format_field_path(details: ErrorDetails) -> str:
    # Defaults that fail are reported under their Python names.
    steps = (
        f"[{step}]" if isinstance(step, int) else "." + re.sub("_(.)", lambda m: m[1].upper(), step)
        for step in details["loc"]
    )
    return "".join(steps).removeprefix(".")


def _format_error_message(details: ErrorDetails) -> str:
    if details["type"] == "extra_forbidden":
        *path, name = details["loc"]
        return f"is not a known key{suggest_name(str(name), _list_known_keys(path))}"
    message = details["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return MESSAGE_BY_ERROR_TYPE.get(details["type"], message)


def _list_known_keys(path: Iterable[str | int]) -> list[str]:
    """Return the keys of the object at `path` in a task."""
    annotations = _get_annotations_by_key(Task)
    for step in path:
        if isinstance(step, str):
            annotations = _get_annotations_by_key(annotations.get(step))
    return list(annotations)


def _get_annotations_by_key(annotation: object) -> dict[str, object]:
    """`annotation` is a model, or a list or union that contains one."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = annotation.model_fields.items()
        return {field.alias or name: field.annotation for name, field in fields}
    return next(filter(None, map(_get_annotations_by_key, get_args(annotation))), {})


def suggest_name(name: str, known_names: Iterable[str]) -> str:
    near_miss = find_near_miss(name, known_names)
    return f"; did you mean {near_miss}?" if near_miss else ""


def find_unknown_fields(fields: Mapping[str, Any]) -> Iterator[FieldError]:
    for name in fields:
        if name not in FIELD_NAMES and name not in IGNORED_FIELDS:
            hint = suggest_name(name, FIELD_NAMES)
            yield FieldError(name, f"is not a task field and is ignored{hint}")


def find_warnings(task: Task) -> Iterator[FieldError]:
    """Yield the validation warnings, which do not prevent a run."""
    for index, header in enumerate(task.custom_http_headers):
        if not header.is_valid:
            yield FieldError(f"customHttpHeaders[{index}]", "is not a valid header and is skipped")
    if task.proxy_configuration:
        for name in task.proxy_configuration.model_extra or {}:
            hint = suggest_name(name, _list_known_keys(["proxyConfiguration"]))
            yield FieldError(
                f"proxyConfiguration.{name}", f"is not a known key and is ignored{hint}"
            )
    if task.crawl_purls and task.max_crawl_depth != 0 and not _has_link_source(task):
        message = (
            "will match no link, since the task has nothing to find links with; "
            'set clickableElementsSelector, for example to "a"'
        )
        yield FieldError("crawlPurls", message)


def _has_link_source(task: Task) -> bool:
    return bool(
        task.clickable_elements_selector
        or task.crawling_rules
        or task.workers is not None
        or LINK_PRODUCING_CALL.search(task.page_function or "")
    )

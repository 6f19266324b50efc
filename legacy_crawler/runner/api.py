"""The functions of the public Python interface."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
lazy import asyncio

import orjson

from legacy_crawler.model.errors import FieldError, InvalidTaskError
from legacy_crawler.runner.attached import AttachedProcess
from legacy_crawler.runner.protocol import CrawlReport, CrawlSpec
from legacy_crawler.runner.stored_run import StoredRun, resolve_store_location

type Location = str | os.PathLike[str]


def crawl(
    task: Mapping[str, Any] | Location,
    /,
    *,
    store: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    spider: str = "legacy",
    verbose: bool = False,
    **arguments: Any,
) -> StoredRun:
    """Run `task` in a child process, and return its run, whether or not that succeeded.

    `KeyboardInterrupt` stops the crawl gracefully, and leaves the run resumable.

    Args:
        task: The task's fields, a path, or any other value of `-a input=`.
        store: A directory or a `postgresql://` URL. The default is `LEGACY_STORE`.
        settings: Scrapy settings, with the priority of `-s`.
        spider: The name of the project's subclass of `LegacySpider`.
        verbose: Write the whole log to `sys.stderr`, not only warnings and errors.
        arguments: The spider's arguments, as with `-a`: `run`, `output`, task fields and so on.

    Raises:
        InvalidTaskError: The task has validation errors, which are in `field_errors`.
        CrawlProcessError: A component raised at startup, or the process died then.
        UserError: The crawl was refused for another reason. This is the base of the other two.
    """
    with AttachedProcess(_build_spec(task, store, settings, spider, verbose, arguments)) as process:
        return _read_reported_run(process.wait_for_report())


async def crawl_async(
    task: Mapping[str, Any] | Location,
    /,
    *,
    store: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    spider: str = "legacy",
    verbose: bool = False,
    **arguments: Any,
) -> StoredRun:
    """Like `crawl`, without blocking the event loop. Cancellation leaves the run resumable."""
    with AttachedProcess(_build_spec(task, store, settings, spider, verbose, arguments)) as process:
        return await asyncio.to_thread(_read_reported_run, await process.wait_for_report_async())


def open_run(id_or_name: str, *, store: Location | None = None, profile: str = "") -> StoredRun:
    """Return a stored run. `"last"` is the newest one. Raises `UserError` if there is none.

    Without `store`, the store is the one that `crawl` would use with the same `profile`.
    """
    location = store or os.environ.get("LEGACY_STORE") or _query_store_location(profile)
    return StoredRun.from_store(resolve_store_location(location), id_or_name)


def _query_store_location(profile: str) -> str:
    """Ask a child, because loading a Scrapy project changes `sys.path` and `os.environ`."""
    with AttachedProcess(CrawlSpec({"profile": profile}, is_store_query=True)) as process:
        return process.wait_for_report().store_location


def _read_reported_run(report: CrawlReport) -> StoredRun:
    assert report.run_id
    return StoredRun.from_store(report.store_location, report.run_id)


def _build_spec(
    task: Mapping[str, Any] | Location,
    store: Location | None,
    settings: Mapping[str, Any] | None,
    spider_name: str,
    is_verbose: bool,
    arguments: Mapping[str, Any],
) -> CrawlSpec:
    if "input" in arguments:
        raise TypeError("Pass the task as the first positional argument, not as input=.")
    settings = settings or {}
    if not store and isinstance(settings.get("LEGACY_STORE"), os.PathLike):
        store = settings["LEGACY_STORE"]
    return CrawlSpec(
        arguments=_convert_to_json_values(arguments) | {"input": _format_task_input(task)},
        settings=settings,
        store_location=os.fspath(store) if store else None,
        spider_name=spider_name,
        is_verbose=is_verbose,
    )


def _format_task_input(task: object) -> str:
    match task:
        case Mapping():
            return orjson.dumps(_convert_to_json_values(task)).decode()
        case str():
            return task
        case os.PathLike():
            # A relative path such as `run:1.json` would be read as another kind of input.
            return str(Path(task).expanduser().absolute())
    raise TypeError(f"task must be a mapping, a path or a string, not {type(task).__name__}.")


def _convert_to_json_values(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Raises `InvalidTaskError` for the fields that JSON cannot represent."""
    converted, field_errors = {}, []
    for name, value in fields.items():
        try:
            serialized = orjson.dumps(value, _convert_unsupported_value, orjson.OPT_NON_STR_KEYS)
            converted[str(name)] = orjson.loads(serialized)
        except orjson.JSONEncodeError as error:
            field_errors.append(FieldError(str(name), f"cannot be converted to JSON: {error}"))
    if field_errors:
        raise InvalidTaskError(field_errors)
    return converted


def _convert_unsupported_value(value: Any) -> object:
    return dict(value) if isinstance(value, Mapping) else os.fspath(value)

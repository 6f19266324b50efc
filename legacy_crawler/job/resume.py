"""Opens the run that a job is to work on: a new one, or an unfinished one of the same task."""

from typing import Any

from legacy_crawler.feeds import build_export_command
from legacy_crawler.job.arguments import Arguments
from legacy_crawler.job.task_source import TaskSource
from legacy_crawler.model.errors import UserError
from legacy_crawler.model.parsing import build_task
from legacy_crawler.model.task import CHANGEABLE_ON_RESUME, FIELD_NAMES
from legacy_crawler.store import Run, Status, Store


def open_run(store: Store, arguments: Arguments, source: TaskSource) -> Run:
    name = arguments.run_name
    run = store.find_run(name) if name else None
    if run is None:
        run = store.create_run(source.fields, name=name, task_id=source.task_id)
    try:
        if name:
            _prepare_to_resume(run, source, arguments.profile)
    except UserError:
        run.close()
        raise
    return run


def _prepare_to_resume(run: Run, source: TaskSource, profile: str) -> None:
    display_name = run.name or run.id
    if run.get_info().status is Status.SUCCEEDED:
        raise UserError(
            f"Run {display_name} has already finished. "
            "Choose another name, or get its results with:\n"
            f"  {build_export_command(run, profile=profile)}"
        )
    stored = run.get_task()
    if stored == source.fields:
        return
    old_fields, new_fields = _normalize_fields(stored), _normalize_fields(source.fields)
    changed = [name for name in FIELD_NAMES if old_fields[name] != new_fields[name]]
    if immutable_names := [name for name in changed if name not in CHANGEABLE_ON_RESUME]:
        raise UserError(
            f"Run {display_name} was started with a different {', '.join(immutable_names)}. "
            "A resumed run may only change its limits, timeouts, rate limits, retries, checks, "
            "proxies and cookies. "
            "To start a new run, choose another name."
        )
    run.replace_task(source.fields, reset_cookies="cookies" in changed)


def _normalize_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return build_task(fields).model_dump(by_alias=True)

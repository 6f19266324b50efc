"""Saved tasks."""

from typing import Any

from pydantic import BaseModel, Field
from starlette.responses import Response

from legacy_crawler.model.errors import UserError
from legacy_crawler.model.masking import mask_secrets, restore_secrets
from legacy_crawler.server import task_input
from legacy_crawler.server.api.envelopes import (
    Pagination,
    build_data_response,
    build_json_response,
    serialize_task,
)
from legacy_crawler.server.context import RequestContext
from legacy_crawler.server.errors import ApiError
from legacy_crawler.store import SavedTask, StoreError
from legacy_crawler.store.catalog import generate_id

MAX_NAME_LENGTH = 100


class TaskOptions(BaseModel):
    timeout_secs: int | None = Field(default=None, alias="timeoutSecs")


class TaskChanges(BaseModel):
    name: str | None = None
    input: dict[str, Any] | None = None
    options: TaskOptions | None = None


def list_tasks(context: RequestContext) -> Response:
    pagination = Pagination.from_request(context)
    tasks = context.store.list_tasks()[:: -1 if pagination.desc else 1]
    selected_tasks = tasks[pagination.offset :][: pagination.limit]
    return pagination.build_response([serialize_task(task) for task in selected_tasks], len(tasks))


def create_task(context: RequestContext) -> Response:
    changes = _parse_changes(context)
    name = f"task-{generate_id()[:6].lower()}" if changes.name is None else changes.name
    task = _save_task(context, name, changes.input or {}, None)
    return build_data_response(_describe_task(context, task), 201)


def get_task(context: RequestContext) -> Response:
    return build_data_response(_describe_task(context, context.get_task()))


def update_task(context: RequestContext) -> Response:
    task, changes = context.get_task(), _parse_changes(context)
    name = task.name if changes.name is None else changes.name
    fields = task.input if changes.input is None else changes.input
    return build_data_response(_describe_task(context, _save_task(context, name, fields, task)))


def delete_task(context: RequestContext) -> Response:
    context.store.delete_task(context.get_task().id)
    return Response(status_code=204)


def get_input(context: RequestContext) -> Response:
    return build_json_response(mask_secrets(context.get_task().input))


def update_input(context: RequestContext) -> Response:
    """Fields that the body omits are unchanged."""
    task = context.get_task()
    task = _save_task(context, task.name, task.input | context.parse_body_fields(), task)
    return build_json_response(mask_secrets(task.input))


def _parse_changes(context: RequestContext) -> TaskChanges:
    changes = context.parse_body(TaskChanges)
    if changes.options and changes.options.timeout_secs:
        raise UserError("options.timeoutSecs is not supported. Start each run with ?timeout=.")
    return changes


def _save_task(
    context: RequestContext, name: str, fields: task_input.TaskFields, previous: SavedTask | None
) -> SavedTask:
    name = name.strip()
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()) or set(name) & set("/~"):
        message = f"A task's name needs 1 to {MAX_NAME_LENGTH} characters, without / or ~."
        raise ApiError(400, "invalid-value", message)
    fields = restore_secrets(fields, previous.input if previous else {})
    task_input.validate_fields(fields, allow_partial=True)
    try:
        return context.store.save_task(name, fields, task_id=previous.id if previous else None)
    except StoreError:
        raise
    except UserError as error:
        raise ApiError(409, "actor-task-name-not-unique", str(error)) from None


def _describe_task(context: RequestContext, task: SavedTask) -> dict[str, Any]:
    stats = {"totalRuns": context.store.count_runs(task_id=task.id)}
    return serialize_task(task) | {
        "input": mask_secrets(task.input),
        "stats": stats,
    }

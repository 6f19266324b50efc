"""The argument of a route's handler: the request, its body, and the server's components."""

import inspect
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, ValidationError
from scrapy.settings import Settings
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from legacy_crawler.feeds.view import parse_boolean
from legacy_crawler.model.errors import UserError
from legacy_crawler.model.parsing import get_field_errors, parse_fields
from legacy_crawler.server.bodies import read_body
from legacy_crawler.server.errors import ApiError, build_not_found_error
from legacy_crawler.server.launcher import RunLauncher
from legacy_crawler.server.samples import SampleRegistry
from legacy_crawler.store import Run, SavedTask, Store

MAX_INTEGER_DIGITS = 15


@dataclass
class Backend:
    settings: Settings
    store: Store
    launcher: RunLauncher
    samples: SampleRegistry
    is_stopping: bool = False
    """Makes long-polling requests respond immediately."""


@dataclass(frozen=True)
class RequestContext:
    request: Request
    body: bytes
    backend: Backend

    @property
    def store(self) -> Store:
        return self.backend.store

    def parse_body_fields(self) -> dict[str, Any]:
        """Parse the body as a JSON object, with the relaxed syntax of a task file."""
        try:
            text = self.body.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise ApiError(400, "invalid-request", "The body is not UTF-8 text.") from None
        return parse_fields(text) if text.strip() else {}

    def parse_body[Model: BaseModel](self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.parse_body_fields())
        except ValidationError as error:
            message = "; ".join(map(str, get_field_errors(error)))
            raise ApiError(400, "invalid-request", message) from None

    def get_text_parameter(self, name: str) -> str:
        return self.request.query_params.get(name, "")

    def get_list_parameter(self, name: str) -> list[str]:
        values = self.request.query_params.getlist(name)
        return [item for value in values for item in value.replace(",", " ").split()]

    def get_bool_parameter(self, name: str) -> bool:
        try:
            return parse_boolean(self.get_text_parameter(name) or "0")
        except ValueError as error:
            raise UserError(f"{name} {error}.") from None

    def get_int_parameter(self, name: str) -> int:
        """Return 0 if the parameter is absent."""
        text = self.get_text_parameter(name) or "0"
        if not text.isdecimal() or len(text) > MAX_INTEGER_DIGITS:
            raise UserError(f"{name} should be a non-negative integer.")
        return int(text)

    def get_timestamp_parameter(self, name: str) -> float | None:
        if not (text := self.get_text_parameter(name)):
            return None
        try:
            timestamp = datetime.fromisoformat(text)
        except ValueError:
            raise UserError(f"{name} should be a time such as 2025-01-31T12:00:00Z.") from None
        return timestamp.replace(tzinfo=timestamp.tzinfo or UTC).timestamp()

    def get_task(self) -> SavedTask:
        """Return the task that the path names by an id, a name, or Apify's `username~name`."""
        if task := self.store.find_task(self._get_path_reference("task")):
            return task
        raise build_not_found_error("The task")

    def get_task_id(self) -> str | None:
        return self.get_task().id if "task" in self.request.path_params else None

    def open_run(self) -> closing[Run]:
        """Open the run in the path. `last` is the newest that matches its task and `status`."""
        reference, task_id = self._get_path_reference("run"), self.get_task_id()
        if reference == "last":
            statuses = self.get_list_parameter("status")
            infos = self.store.list_runs(task_id=task_id, limit=None if statuses else 1)
            matching_ids = (info.id for info in infos if not statuses or info.status in statuses)
            reference = next(matching_ids, "")
        if run := self.store.find_run(reference):
            if task_id in (None, run.task_id):
                return closing(run)
            run.close()
        raise build_not_found_error("The run")

    def _get_path_reference(self, name: str) -> str:
        return str(self.request.path_params[name]).rpartition("~")[2].replace("\0", "")


def build_route(
    method: str, path: str, handler: Callable[[RequestContext], Response | Awaitable[Response]]
) -> Route:
    """A synchronous `handler` runs on a thread, so it may block."""

    async def handle_request(request: Request) -> Response:
        context = RequestContext(request, await read_body(request), request.app.state.backend)
        is_async = inspect.iscoroutinefunction(handler)
        response = handler(context) if is_async else await run_in_threadpool(handler, context)
        return response if isinstance(response, Response) else await response

    return Route(path, handle_request, methods=[method], name=handler.__name__)

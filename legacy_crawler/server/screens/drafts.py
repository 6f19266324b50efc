"""Parses, validates and tries a draft: a task that need not be saved."""

import asyncio
import base64
from typing import Any

from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from legacy_crawler.job.task_source import TaskSource, apply_task_defaults, build_task_source
from legacy_crawler.job.trial import try_page, validate_task_source
from legacy_crawler.logs.secrets import list_task_secrets, redact_secrets
from legacy_crawler.model.errors import FieldError, InvalidTaskError, UserError
from legacy_crawler.model.fields import WebUrl
from legacy_crawler.model.masking import restore_secrets
from legacy_crawler.model.parsing import build_task, find_unknown_fields, find_warnings
from legacy_crawler.model.task import Task
from legacy_crawler.reporting.diagnosis import list_trial_findings
from legacy_crawler.server import task_input
from legacy_crawler.server.api.envelopes import build_data_response
from legacy_crawler.server.context import RequestContext

TRIAL_TIMEOUT_SECONDS = 180
# Each thorough validation and each trial launches a browser.
_browser_slots = asyncio.Semaphore(2)


class Draft(BaseModel):
    input: dict[str, Any]
    task_id: str | None = Field(default=None, alias="taskId")
    """The saved task that holds the secrets which are masked in `input`."""

    async def build_source(self, context: RequestContext) -> TaskSource:
        saved = await run_in_threadpool(context.store.find_task, self.task_id or "")
        await run_in_threadpool(self._restore_secrets, saved.input if saved else {})
        fields = apply_task_defaults(self.input, context.backend.settings)
        return build_task_source(fields, task_id=saved.id if saved else None)

    def _restore_secrets(self, saved_fields: task_input.TaskFields) -> None:
        self.input = restore_secrets(self.input, saved_fields)


class DraftPage(Draft):
    url: WebUrl | None = None
    label: str | None = None
    level: int = Field(default=1, ge=1)

    def _restore_secrets(self, saved_fields: task_input.TaskFields) -> None:
        super()._restore_secrets(saved_fields)
        # The console proposes a start URL, which it knows only in its masked form.
        fields = {"startUrls": [{"key": self.label, "value": self.url}]}
        self.url = restore_secrets(fields, saved_fields)["startUrls"][0]["value"]


def get_schema(_: RequestContext) -> Response:
    return build_data_response(Task.model_json_schema())


def parse_draft(context: RequestContext) -> Response:
    """Convert a task file, which may have comments and trailing commas, to plain JSON."""
    return build_data_response(context.parse_body_fields())


async def validate_draft(context: RequestContext) -> Response:
    """With `thorough`, a browser also checks the functions and selectors."""
    draft = context.parse_body(Draft)
    field_errors: list[FieldError] = []
    warnings = list(find_unknown_fields(draft.input))
    try:
        source = await draft.build_source(context)
        if context.get_bool_parameter("thorough"):
            async with _browser_slots:
                warnings = await validate_task_source(context.backend.settings, source)
        else:
            await run_in_threadpool(task_input.validate_fields, draft.input, allow_partial=True)
            if draft.input.get("startUrls"):
                warnings += find_warnings(await run_in_threadpool(build_task, source.fields))
    except InvalidTaskError as error:
        field_errors = error.field_errors
    return build_data_response(
        {
            "problems": _serialize_field_errors(field_errors),
            "warnings": _serialize_field_errors(warnings),
        }
    )


async def try_url(context: RequestContext) -> Response:
    page = context.parse_body(DraftPage)
    source = await page.build_source(context)
    try:
        async with _browser_slots, asyncio.timeout(TRIAL_TIMEOUT_SECONDS):
            trial = await try_page(
                context.backend.settings, source, page.url, label=page.label, level=page.level
            )
    except TimeoutError:
        raise UserError(f"The trial exceeded its timeout of {TRIAL_TIMEOUT_SECONDS} s.") from None
    secrets = list_task_secrets(source.fields)
    return build_data_response(
        {
            "record": trial.record,
            "findings": list_trial_findings(trial),
            "isWritten": trial.is_written,
            "console": [
                {"level": line.level, "text": redact_secrets(line.text, secrets)}
                for line in trial.console
            ],
            "links": [decision.model_dump(by_alias=True) for decision in trial.link_decisions],
            "blockedRequests": [
                {"method": request.method, "url": request.url, "isLink": bool(request.link_url)}
                for request in trial.blocked_requests
            ],
            "screenshot": trial.screenshot and base64.b64encode(trial.screenshot).decode(),
        }
    )


def _serialize_field_errors(field_errors: list[FieldError]) -> list[dict[str, str]]:
    return [field_error._asdict() for field_error in field_errors]

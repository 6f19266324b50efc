"""Runs: starting, listing, waiting for, aborting, resuming and deleting them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import closing
from itertools import islice
from math import inf
from time import monotonic
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response, StreamingResponse

from legacy_crawler.job.task_source import apply_task_defaults
from legacy_crawler.model.errors import UserError
from legacy_crawler.model.masking import restore_secrets
from legacy_crawler.runner.detached import DetachedProcess
from legacy_crawler.server import task_input
from legacy_crawler.server.api.envelopes import (
    Pagination,
    build_data_response,
    get_api_status,
    serialize_run,
)
from legacy_crawler.server.context import RequestContext
from legacy_crawler.server.errors import ApiError
from legacy_crawler.server.launcher import UNFINISHED_STATUSES
from legacy_crawler.store import Run

MAX_WAIT_SECONDS = 60
POLL_SECONDS = 0.2
MAX_LOG_CHUNKS_PER_READ = 100


def list_runs(context: RequestContext) -> Response:
    pagination, task_id = Pagination.from_request(context), context.get_task_id()
    statuses = context.get_list_parameter("status")
    after = context.get_timestamp_parameter("startedAfter")
    before = context.get_timestamp_parameter("startedBefore")
    if statuses or after is not None or before is not None:
        matching_infos = [
            info
            for info in context.store.list_runs(task_id=task_id, desc=pagination.desc)
            if (not statuses or get_api_status(info) in statuses)
            and (after or 0) <= info.started_at <= (inf if before is None else before)
        ]
        infos, total = matching_infos[pagination.offset :][: pagination.limit], len(matching_infos)
    else:
        infos = context.store.list_runs(task_id=task_id, **vars(pagination))
        total = context.store.count_runs(task_id=task_id)
    return pagination.build_response([serialize_run(info) for info in infos], total)


async def start_run(context: RequestContext) -> Response:
    """The body is the task or, for a saved task, the fields to override."""
    timeout_seconds = context.get_int_parameter("waitForFinish")
    with await run_in_threadpool(_create_run, context) as run:
        return build_data_response(await _wait_for_finish(context, run, timeout_seconds), 201)


async def get_run(context: RequestContext) -> Response:
    with await run_in_threadpool(context.open_run) as run:
        timeout_seconds = context.get_int_parameter("waitForFinish")
        return build_data_response(await _wait_for_finish(context, run, timeout_seconds))


def abort_run(context: RequestContext) -> Response:
    with context.open_run() as run:
        context.backend.launcher.abort_run(run)
        return build_data_response(_describe_run(run))


def resurrect_run(context: RequestContext) -> Response:
    with context.open_run() as run:
        has_timeout = bool(context.get_text_parameter("timeout"))
        timeout_seconds = context.get_int_parameter("timeout") if has_timeout else None
        context.backend.launcher.resume_run(run, timeout_seconds)
        return build_data_response(_describe_run(run))


def delete_run(context: RequestContext) -> Response:
    with context.open_run() as run:
        if run.get_info().status in UNFINISHED_STATUSES:
            raise ApiError(400, "cannot-remove-running-run", "Abort the run before deleting it.")
    context.store.delete_run(run.id)
    return Response(status_code=204)


def get_log(context: RequestContext) -> Response:
    should_follow = context.get_bool_parameter("stream")
    return StreamingResponse(
        _stream_log(context, context.open_run(), should_follow), media_type="text/plain"
    )


def _create_run(context: RequestContext) -> closing[Run]:
    if context.get_text_parameter("webhooks"):
        raise UserError("webhooks is not supported. Give the task a finishWebhookUrl.")
    timeout_seconds, task_id = context.get_int_parameter("timeout"), context.get_task_id()
    saved_fields = context.get_task().input if task_id else {}
    overrides = restore_secrets(context.parse_body_fields(), saved_fields)
    fields = apply_task_defaults(saved_fields | overrides, context.backend.settings)
    task_input.validate_fields(fields)
    run = context.store.create_run(fields, task_id=task_id)
    context.backend.launcher.submit_run(run, timeout_seconds)
    return closing(run)


def _describe_run(run: Run) -> dict[str, Any]:
    return serialize_run(run.get_info(), DetachedProcess(run).read_timeout_seconds())


async def _wait_for_finish(
    context: RequestContext, run: Run, timeout_seconds: int
) -> dict[str, Any]:
    deadline = monotonic() + min(timeout_seconds, MAX_WAIT_SECONDS)
    while True:
        description = await run_in_threadpool(_describe_run, run)
        is_finished = description["isStatusMessageTerminal"]
        if is_finished or monotonic() >= deadline or context.backend.is_stopping:
            return description
        await asyncio.sleep(POLL_SECONDS)


async def _stream_log(
    context: RequestContext, run_context: closing[Run], should_follow: bool
) -> AsyncIterator[str]:
    def read_chunks(run: Run, after: int) -> tuple[bool, list[tuple[int, str]]]:
        is_live = (
            run.get_info().status in UNFINISHED_STATUSES
            or DetachedProcess(run).find_process() is not None
        )
        return is_live, list(islice(run.iterate_log(after=after), MAX_LOG_CHUNKS_PER_READ))

    position = 0
    with run_context as run:
        while True:
            is_live, chunks = await run_in_threadpool(read_chunks, run, position)
            if chunks:
                position = chunks[-1][0]
                yield "".join(text for _, text in chunks)
            elif should_follow and is_live and not context.backend.is_stopping:
                await asyncio.sleep(POLL_SECONDS)
            else:
                return

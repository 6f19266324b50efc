"""Serializes runs, tasks and lists as Apify's API does."""

from dataclasses import dataclass
from time import time
from typing import Any, Self

import orjson
from starlette.responses import Response

from legacy_crawler.job.webhook import ACTOR_ID
from legacy_crawler.model.request import format_timestamp
from legacy_crawler.server.context import RequestContext
from legacy_crawler.server.launcher import UNFINISHED_STATUSES
from legacy_crawler.store import RunInfo, SavedTask

USER_ID = "local"
MAX_LIST_ITEMS = 1000


def build_json_response(value: object, status: int = 200) -> Response:
    return Response(orjson.dumps(value), status, media_type="application/json; charset=utf-8")


def build_data_response(value: object, status: int = 200) -> Response:
    return build_json_response({"data": value}, status)


@dataclass(frozen=True)
class Pagination:
    offset: int
    limit: int
    desc: bool

    @classmethod
    def from_request(cls, context: RequestContext) -> Self:
        limit = min(context.get_int_parameter("limit") or MAX_LIST_ITEMS, MAX_LIST_ITEMS)
        return cls(context.get_int_parameter("offset"), limit, context.get_bool_parameter("desc"))

    def build_headers(self, count: int, total: int) -> dict[str, str]:
        metadata = self._build_metadata(count, total)
        return {
            f"X-Apify-Pagination-{name.title()}": str(metadata[name]).lower() for name in metadata
        }

    def build_response(self, items: list[Any], total: int) -> Response:
        response = build_data_response(self._build_metadata(len(items), total) | {"items": items})
        response.headers.update(self.build_headers(len(items), total))
        return response

    def _build_metadata(self, count: int, total: int) -> dict[str, Any]:
        return {"total": total, "count": count, **vars(self)}


def get_api_status(info: RunInfo) -> str:
    return "ABORTING" if info.stop_requested and info.status in UNFINISHED_STATUSES else info.status


def serialize_run(info: RunInfo, timeout_seconds: int = 0) -> dict[str, Any]:
    """The fields for builds, memory and other storages are placeholders that clients require."""
    is_finished = info.status not in UNFINISHED_STATUSES
    end_time = info.finished_at if is_finished else time()
    duration_seconds = max(end_time - info.started_at, 0) if end_time else None
    return {
        "id": info.id,
        "name": info.name,
        "actId": ACTOR_ID,
        "actorTaskId": info.task_id,
        "userId": USER_ID,
        "status": get_api_status(info),
        "statusMessage": info.message,
        "isStatusMessageTerminal": is_finished,
        "startedAt": format_timestamp(info.started_at),
        "finishedAt": info.finished_at and format_timestamp(info.finished_at),
        "meta": {"origin": "API"},
        "stats": {
            "runTimeSecs": duration_seconds and round(duration_seconds, 3),
            "durationMillis": duration_seconds and round(duration_seconds * 1000),
            "pagesCrawled": info.crawled,
            "pagesOutputted": info.records,
            "pagesFailed": info.failed,
            "pagesInQueue": info.queued,
            "pagesWaitingToRender": info.waiting_to_render,
        },
        "options": {
            "build": "latest",
            "timeoutSecs": timeout_seconds,
            "memoryMbytes": 1024,
            "diskMbytes": 0,
        },
        "buildId": ACTOR_ID,
        "usageTotalUsd": 0,
        "defaultDatasetId": info.id,
        "defaultKeyValueStoreId": info.id,
        "defaultRequestQueueId": info.id,
    }


def serialize_task(task: SavedTask) -> dict[str, Any]:
    return {
        "id": task.id,
        "name": task.name,
        "actId": ACTOR_ID,
        "userId": USER_ID,
        "username": USER_ID,
        "createdAt": format_timestamp(task.created_at),
        "modifiedAt": format_timestamp(task.modified_at),
    }

"""The data for a run's page: progress, diagnosis, errors, the log and snapshots."""

import time
from collections import defaultdict, deque
from contextlib import suppress
from typing import Any

import orjson
from starlette.responses import Response

from legacy_crawler.model.errors import InvalidTaskError
from legacy_crawler.model.load_errors import describe_status
from legacy_crawler.model.parsing import build_task
from legacy_crawler.reporting.diagnosis import list_findings
from legacy_crawler.reporting.evidence import Evidence, select_stats
from legacy_crawler.server.api.envelopes import Pagination, build_data_response, serialize_run
from legacy_crawler.server.context import RequestContext
from legacy_crawler.server.errors import build_not_found_error
from legacy_crawler.server.progress_history import record_progress_sample
from legacy_crawler.store import Run, Status
from legacy_crawler.store.error_statuses import count_error_statuses, list_status_urls
from legacy_crawler.store.hosts import Outage, list_outages
from legacy_crawler.store.resumability import can_resume
from legacy_crawler.visit.results import get_error_cause

MAX_SEARCHED_RECORDS = 20_000
MAX_EXAMPLES_PER_CAUSE = 5
MAX_LOG_CHUNKS = 500
MAX_OUTAGES = 5


def get_progress(context: RequestContext) -> Response:
    with context.open_run() as run:
        info = run.get_info()
        outages = list_outages(run) if info.status is Status.RUNNING else []
        console_fields = {
            "pace": record_progress_sample(run, info),
            "outages": [_serialize_outage(outage) for outage in outages[:MAX_OUTAGES]],
        }
        return build_data_response(serialize_run(info) | console_fields)


def _serialize_outage(outage: Outage) -> dict[str, Any]:
    """Times are relative, since the client's clock may differ from the server's."""
    now = time.time()
    return {
        "host": outage.host,
        "cause": outage.cause,
        "durationSecs": max(now - outage.started_at, 0),
        "nextProbeSecs": max(outage.next_probe_at - now, 0),
    }


def get_diagnosis(context: RequestContext) -> Response:
    """It parses the task, so the console requests it less often than the progress."""
    findings = []
    with context.open_run() as run:
        info = run.get_info()
        with suppress(InvalidTaskError):
            findings = list_findings(Evidence.from_run(run, info, build_task(run.get_task())))
        status_counts = count_error_statuses(run, includes_failed=False)
        return build_data_response(
            {
                "findings": findings,
                "errorPageCount": info.failed + sum(status_counts.values()),
                "canResume": can_resume(run, info),
            }
        )


def get_errors(context: RequestContext) -> Response:
    with context.open_run() as run:
        groups = _group_failed_pages(run) + _group_error_statuses(run)
    return build_data_response(sorted(groups, key=lambda group: -group["count"]))


def _group_failed_pages(run: Run) -> list[dict[str, Any]]:
    """The counts cover the whole run; the examples come from its newest records."""
    examples: dict[str, list[dict[str, str]]] = defaultdict(list)
    counts = select_stats(run.get_stats(), "error")
    records = run.iterate_records(limit=MAX_SEARCHED_RECORDS if counts else 0, desc=True)
    for record in (orjson.loads(text) for text in records if b'"errorInfo"' in text):
        if error := record.get("errorInfo"):
            cause_examples = examples[get_error_cause(error)]
            if len(cause_examples) < MAX_EXAMPLES_PER_CAUSE:
                cause_examples.append({"url": record.get("url"), "errorInfo": error})
    return [
        {"cause": cause, "count": count, "examples": examples[cause]}
        for cause, count in counts.items()
    ]


def _group_error_statuses(run: Run) -> list[dict[str, Any]]:
    """For the pages that answered 400 or above, but have no `errorInfo`."""
    return [
        {
            "cause": f"The server answered {describe_status(status)}",
            "status": status,
            "count": count,
            "examples": [
                {"url": url}
                for url in list_status_urls(
                    run, status, MAX_EXAMPLES_PER_CAUSE, includes_failed=False
                )
            ],
        }
        for status, count in count_error_statuses(run, includes_failed=False).items()
    ]


def get_log_tail(context: RequestContext) -> Response:
    after = context.get_int_parameter("after")
    with context.open_run() as run:
        chunks = deque(run.iterate_log(after=after), maxlen=MAX_LOG_CHUNKS)
    text = "".join(text for _, text in chunks)
    return build_data_response({"text": text, "after": chunks[-1][0] if chunks else after})


def list_snapshots(context: RequestContext) -> Response:
    pagination = Pagination.from_request(context)
    with context.open_run() as run:
        snapshots = run.list_snapshots(offset=pagination.offset, limit=pagination.limit)
    return build_data_response(
        [
            {"position": snapshot.position, "name": snapshot.name, "url": snapshot.url}
            for snapshot in snapshots
        ]
    )


def get_snapshot(context: RequestContext) -> Response:
    with context.open_run() as run:
        snapshot = run.get_snapshot(min(context.request.path_params["position"], 2**62))
    part = context.request.path_params["part"]
    if snapshot and part == "html":
        # text/plain keeps the browser from running the snapshot's scripts.
        return Response(snapshot.html, media_type="text/plain")
    if snapshot and part == "png" and snapshot.screenshot:
        return Response(snapshot.screenshot, media_type="image/png")
    raise build_not_found_error("The snapshot")

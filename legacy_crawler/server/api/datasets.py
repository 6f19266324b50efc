"""A run's records, as a dataset."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from time import time

from starlette.responses import Response, StreamingResponse

from legacy_crawler.feeds import VIEW_OPTIONS, View, get_media_type, stream_view
from legacy_crawler.feeds.paging import list_page_columns
from legacy_crawler.job.webhook import ACTOR_ID
from legacy_crawler.model.errors import UserError
from legacy_crawler.model.request import format_timestamp
from legacy_crawler.server.api.envelopes import USER_ID, Pagination, build_data_response
from legacy_crawler.server.context import RequestContext
from legacy_crawler.store import Run

NO_LIMIT = 999_999_999_999


def get_dataset(context: RequestContext) -> Response:
    with context.open_run() as run:
        info = run.get_info()
    return build_data_response(
        {
            "id": info.id,
            "name": info.name,
            "userId": USER_ID,
            "actId": ACTOR_ID,
            "actRunId": info.id,
            "createdAt": format_timestamp(info.started_at),
            "modifiedAt": format_timestamp(info.finished_at or time()),
            "accessedAt": format_timestamp(),
            "itemCount": info.records,
            "cleanItemCount": info.records,
            "consoleUrl": f"{context.request.base_url}#/runs/{info.id}/results",
        }
    )


def get_items(context: RequestContext) -> Response:
    if context.get_text_parameter("outputFields"):
        raise UserError("outputFields is not supported. Rename fields with query={new: old}.")
    format_name = context.get_text_parameter("format").lower() or "json"
    content_type = get_media_type(format_name)
    is_attachment = context.get_bool_parameter("attachment")
    # A program gets the text unchanged, as from Apify. What a browser saves goes to a spreadsheet.
    is_download = is_attachment or context.request.headers.get("Sec-Fetch-Dest") == "document"
    options = {name: context.get_text_parameter(name) for name in VIEW_OPTIONS}
    view = View.parse(options, escape_formulas=is_download)
    pagination = Pagination(view.offset, view.limit or NO_LIMIT, view.desc)

    with context.open_run() as run:
        total = run.get_info().records
    count = min(max(total - pagination.offset, 0), pagination.limit)
    headers = pagination.build_headers(count, total)
    if is_attachment:
        headers["Content-Disposition"] = f'attachment; filename="dataset_{run.id}.{format_name}"'
    # A running crawl adds records, so `limit` keeps the body consistent with the headers.
    page_view = replace(view, limit=count)
    is_page = format_name == "csv" and (view.is_paged or not is_download)
    chunks = _iterate_chunks(
        context.store.open_run(run.id), format_name, page_view, is_page=is_page
    )
    # Produce the first chunk now, while an error can still set the response's status.
    first_chunk = next(chunks, b"")
    return StreamingResponse(chain([first_chunk], chunks), headers=headers, media_type=content_type)


def _iterate_chunks(run: Run, format_name: str, view: View, *, is_page: bool) -> Iterator[bytes]:
    with closing(run):
        column_paths = list_page_columns(run, view) if is_page else []
        yield from stream_view(run, format_name, view, column_paths)

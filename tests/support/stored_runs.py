"""Inserts records into a store without a crawl."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import orjson

from legacy_crawler.store import Run, Status, Store, schema


def create_stored_run(
    store: Store,
    records: Iterable[dict[str, Any]],
    name: str | None = None,
    status: Status = Status.SUCCEEDED,
) -> Run:
    run = store.create_run({}, name=name)
    rows = (
        {"run": run.number, "position": position, "record": orjson.dumps(record)}
        for position, record in enumerate(records)
    )
    record_count = 0
    while batch := list(islice(rows, 5000)):
        record_count += len(batch)
        with run.database.write() as connection:
            connection.execute(schema.records.insert(), batch)
            update = schema.progress.update().filter_by(run=run.number)
            connection.execute(update.values(records=record_count, crawled=record_count))
    run.set_status(status)
    return run


def build_page_record(
    result: Any, url: str = "https://shop.test/", **fields: Any
) -> dict[str, Any]:
    return {"url": url, "type": "StartUrl", "pageFunctionResult": result, **fields}

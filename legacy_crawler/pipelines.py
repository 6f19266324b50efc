"""The last item pipeline: adds each item to its page's records, as the others have left it."""

from typing import Any, Self

import orjson
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from legacy_crawler.feeds.formats.base import convert_to_json_value
from legacy_crawler.model.errors import UserError
from legacy_crawler.page_request import get_job, get_source_page


class RecordPipeline:
    """Only signals tell which page an item came from, and whether a pipeline raised."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        crawler.signals.connect(self._add_record, signals.item_scraped)
        crawler.signals.connect(self._record_error, signals.item_error)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        return item

    def _add_record(self, item: Any, response: Response | Failure | None) -> None:
        if (page := get_source_page(response)) is None:
            message = "An item cannot be stored, since it does not come from a page's response."
            get_job(self._crawler).stop_with_error(UserError(message))
            return
        try:
            page.visit.outcome.records.append(_serialize_item(item))
        except TypeError as error:
            page.errors.append(f"An item cannot be stored: {error}")

    def _record_error(self, response: Response | Failure | None, failure: Failure) -> None:
        if page := get_source_page(response):
            page.errors.append(f"An item pipeline failed: {failure.value!r}")


def _serialize_item(item: Any) -> bytes:
    record = orjson.dumps(
        item,
        default=lambda value: (
            value.decode() if type(value) is bytes else convert_to_json_value(value)
        ),
        option=orjson.OPT_NON_STR_KEYS | orjson.OPT_PASSTHROUGH_DATACLASS,
    )
    if not record.startswith(b"{"):
        raise TypeError(f"it is a {type(item).__name__}, not a dict or another item type")
    return record

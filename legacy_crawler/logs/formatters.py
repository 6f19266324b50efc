"""Log formatters."""

import logging
from typing import Any

from scrapy import LogRootFormatter, Request, Spider
from scrapy.http import Response
from scrapy.logformatter import LogFormatter, LogFormatterResult
from scrapy.settings import Settings

from legacy_crawler.logs.records import CONSOLE_LOGGER_NAME

SUMMARY_LOGGER_NAME = "legacy_crawler.summary"
"""The name of the logger for a crawl's summary."""


class PlainFormatter(LogRootFormatter):
    """Omits the prefix on a terminal. Log files and debug logs keep Scrapy's format."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._is_plain = not (
            settings["LOG_FILE"]
            or settings.getpriority("LOG_FORMAT")
            or settings["LOG_LEVEL"] in ("DEBUG", logging.DEBUG)
        )

    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        if not self._is_plain or record.levelno < logging.INFO:
            return super().formatMessage(record)
        is_notable = record.levelno > logging.INFO and record.name != SUMMARY_LOGGER_NAME
        level = f"{record.levelname.capitalize()}: " if is_notable else ""
        source = "[console] " if record.name == CONSOLE_LOGGER_NAME else ""
        return f"{source}{level}{record.message}"


class CompactLogFormatter(LogFormatter):
    """Omits the contents of records, which Scrapy would log in full."""

    def crawled(self, request: Request, response: Response, spider: Spider) -> Any:
        return None

    def scraped(self, item: Any, response: Any, spider: Spider) -> Any:
        return None

    def dropped(
        self, item: Any, exception: BaseException, response: Any, spider: Spider
    ) -> LogFormatterResult:
        return super().dropped(_describe_record(response), exception, response, spider)

    def item_error(
        self, item: Any, exception: BaseException, response: Any, spider: Spider
    ) -> LogFormatterResult:
        return super().item_error(_describe_record(response), exception, response, spider)


def _describe_record(response: Any) -> str:
    return f"the record of {response.request.url}" if response else "an item"

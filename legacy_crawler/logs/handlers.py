"""Collects a crawl's log for the store, from where the API serves it."""

import logging
import time
from collections import deque

from legacy_crawler.logs.formatters import SUMMARY_LOGGER_NAME
from legacy_crawler.model.limits import MEGABYTE

MAX_LOG_CHARACTERS = 10 * MEGABYTE
TRUNCATION_NOTICE = (
    "The stored log is full. Only the summary follows; the process's own log has the rest.\n"
)


class StartupRecordBuffer(logging.Handler):
    """Buffers records until the task is read, which determines the run and the log level."""

    def __init__(self) -> None:
        super().__init__()
        self.records: deque[logging.LogRecord] = deque(maxlen=1000)

    def emit(self, record: logging.LogRecord) -> None:
        self.records.append(record)


class LogBuffer(logging.Handler):
    def __init__(self, level: int, max_characters: int = MAX_LOG_CHARACTERS) -> None:
        super().__init__(level)
        # Apify's clients split a log into messages at timestamps in this format.
        line = "%(asctime)s.%(msecs)03dZ [%(name)s] %(levelname)s: %(message)s"
        self.formatter = logging.Formatter(line, "%Y-%m-%dT%H:%M:%S")
        self.formatter.converter = time.gmtime
        self._lines: list[str] = []
        self._remaining_characters = max_characters

    def emit(self, record: logging.LogRecord) -> None:
        if self._remaining_characters < 0 and record.name != SUMMARY_LOGGER_NAME:
            return
        try:
            line = self.format(record) + "\n"
        except Exception:
            self.handleError(record)
            return
        self._remaining_characters -= len(line)
        self._lines.append(
            line
            if self._remaining_characters >= 0 or record.name == SUMMARY_LOGGER_NAME
            else TRUNCATION_NOTICE
        )

    def drain_text(self) -> str:
        """Return and remove the text that was logged since the previous call."""
        assert self.lock
        with self.lock:
            lines, self._lines = self._lines, []
        return "".join(lines)

"""Log records that are safe for any handler, including those of the user's own project."""

import logging
import re
import traceback
from collections.abc import Mapping
from typing import Any

from scrapy.settings import BaseSettings

from legacy_crawler.logs.secrets import redact_secrets, register_setting_secrets

CONSOLE_LOGGER_NAME = "console"
"""The name of the logger for `console.log` in a task's functions."""

# Control characters, bidirectional overrides and lone surrogates.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_control_characters(text: str) -> str:
    """Return `text` with `UNPRINTABLE` characters as escape sequences, such as `\\u001b`."""
    return UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def sanitize_log_text(text: str) -> str:
    return escape_control_characters(redact_secrets(text))


def install_log_redaction(settings: BaseSettings, arguments: Mapping[str, Any]) -> None:
    register_setting_secrets(settings, arguments)
    is_tuned = settings.getbool("LEGACY_TUNE_PROCESS")
    logging.setLogRecordFactory(DemotingRecord if is_tuned else RedactedRecord)


class RedactedRecord(logging.LogRecord):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self._is_demoted():
            self.levelno, self.levelname = logging.DEBUG, "DEBUG"
        if self.exc_info and self.exc_info[1]:
            text = "".join(traceback.format_exception(*self.exc_info)).rstrip()
            self.exc_text = sanitize_log_text(text)

    def getMessage(self) -> str:  # noqa: N802
        message = sanitize_log_text(super().getMessage())
        # The indent prevents a page from forging a log line of the crawler.
        return message.replace("\n", "\n    ") if self.name == CONSOLE_LOGGER_NAME else message

    def _is_demoted(self) -> bool:
        """Scrapy's crawl command does not know that the feeds are written from the store."""
        return str(self.msg).startswith("The FeedExporter extension is not enabled")


class DemotingRecord(RedactedRecord):
    """Moves Scrapy's informational messages to the debug log."""

    def _is_demoted(self) -> bool:
        is_scrapy = (self.name or "").startswith(("scrapy.", "scrapy-playwright"))
        if is_scrapy and self.levelno == logging.INFO:
            return not str(self.msg).startswith("Received %(signame)s")
        return super()._is_demoted()

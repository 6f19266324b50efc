"""Chromium accepts a truncated compressed body. It is detected only if it decodes to nothing."""

from legacy_crawler.model.load_errors import LoadError, LoadErrorCode
from legacy_crawler.net.messages import HttpResponse

MAX_EMPTY_ENCODED_BYTES = 32
"""As in injected/js/browser/load_state.js."""
SCRIPT_ERROR_MESSAGE = "Error: truncated compressed body"
"""Thrown by `startVisit`, so that the check costs an intact page no round trip."""


def has_encoded_content(response: HttpResponse) -> bool:
    length = response.get_header("content-length")
    return length.isdecimal() and float(length) > MAX_EMPTY_ENCODED_BYTES


def build_truncation_error() -> LoadError:
    message = "The response's compressed body is truncated: it decodes to 0 bytes"
    return LoadError(message, LoadErrorCode.CLOSED)

"""Why a page did not load, with the codes of Qt's QNetworkReply::NetworkError."""

import time
from enum import IntEnum
from http.client import responses

from legacy_crawler.model.http_dates import parse_http_date
from legacy_crawler.model.urls import redact_credentials

MAX_WAIT_SECONDS = 600
MAX_SHOWN_URL_LENGTH = 500


class LoadErrorCode(IntEnum):
    REFUSED = 1
    CLOSED = 2
    UNKNOWN_HOST = 3
    TLS = 6
    PROXY_REFUSED = 101
    PROXY_AUTHENTICATION = 105
    OTHER = 999


ERROR_CODE_BY_STATUS = {
    401: 204,
    403: 201,
    404: 203,
    405: 202,
    407: 105,
    409: 206,
    410: 207,
    500: 401,
    501: 402,
    503: 403,
}


class LoadError(Exception):
    """A page or resource did not load. It may be retried unless `is_permanent`."""

    def __init__(
        self,
        message: str,
        code: int = LoadErrorCode.OTHER,
        *,
        is_permanent: bool = False,
        status: int | None = None,
        retry_after_seconds: float | None = None,
    ) -> None:
        super().__init__(message)
        self.code = int(code)
        self.is_permanent = is_permanent
        self.status = status
        """Of the response that caused the error, which may be a proxy's or that of robots.txt."""
        self.retry_after_seconds = retry_after_seconds
        self.has_partial_body = False

    @property
    def is_throttling(self) -> bool:
        """Whether the server asked for fewer requests."""
        return self.status in (429, 503)


class ProxyError(LoadError):
    """The proxy, not the site, is at fault."""


class DownloadTimeoutError(LoadError):
    pass


class StatusError(LoadError):
    """The page's response has a status that the page function must not see."""


class PageFaultError(LoadError):
    """The error concerns only this page, and says nothing about the state of its host."""


class TooManyRedirectsError(PageFaultError):
    pass


class NotAPageError(LoadError):
    """The URL is a download."""


class RobotsUnavailableError(LoadError):
    """robots.txt could not be read, so it allows nothing yet."""


class IncompleteRenderingError(Exception):
    """The page is to be rendered again, since these resources (URL and type) failed."""

    def __init__(self, resources: list[tuple[str, str]]) -> None:
        self.resources = resources


def parse_retry_after(header: str) -> float | None:
    """Return the delay in seconds, at most `MAX_WAIT_SECONDS`, or None if `header` has none."""
    if header.strip().isdecimal():
        delay_seconds = float(header)
    elif (date := parse_http_date(header)) is not None:
        delay_seconds = date - time.time()
    else:
        return None
    return min(max(delay_seconds, 0), MAX_WAIT_SECONDS)


def describe_status(status: int) -> str:
    return f"{status} ({responses[status]})" if status in responses else str(status)


def get_error_code(status: int) -> int:
    return ERROR_CODE_BY_STATUS.get(status, 499 if status >= 500 else 299)


def build_status_error(status: int, retry_after: str = "") -> StatusError:
    return StatusError(
        f"The server answered {describe_status(status)}",
        get_error_code(status),
        status=status,
        retry_after_seconds=parse_retry_after(retry_after),
    )


def build_resource_error(url: str, status: int) -> LoadError:
    shown_url = redact_credentials(url)[:MAX_SHOWN_URL_LENGTH]
    message = f"The page's request for {shown_url} was answered with {describe_status(status)}"
    return LoadError(message, status=status)


def build_empty_response_error(status: int) -> LoadError:
    message = f"The server answered {status} with an empty body"
    return PageFaultError(message, get_error_code(status))


def build_download_error(content_type: str) -> LoadError:
    return NotAPageError(f"The URL is a download ({content_type}), not a page", is_permanent=True)


def build_size_error(max_bytes: int) -> LoadError:
    return LoadError(
        f"The download is over the limit of {max_bytes // 2**20} MB", is_permanent=True
    )


def build_timeout_error(timeout_milliseconds: int) -> LoadError:
    return DownloadTimeoutError(
        f"The page did not load within pageLoadTimeout ({timeout_milliseconds} ms)"
    )

"""Which responses for managed resources may be shared between pages and identities."""

import re

from legacy_crawler.model.load_errors import LoadError, ProxyError
from legacy_crawler.net.messages import HttpRequest, HttpResponse

type DownloadResult = HttpResponse | LoadError

DYNAMIC_TYPES = ("XHR", "Fetch", "EventSource", "Ping")
# These depend on the client or the time of the request, and not on the resource.
UNCACHEABLE_STATUSES = (206, 304, 401, 403, 407, 408, 412, 429)
CACHEABLE_VARY_HEADERS = {"", "accept-encoding", "origin", "user-agent"}


def is_incomplete(result: DownloadResult) -> bool:
    """Return whether a retry may succeed."""
    return result.status >= 500 if isinstance(result, HttpResponse) else not result.is_permanent


def is_cacheable_request(request: HttpRequest, resource_type: str) -> bool:
    """Return whether another identity's response may be used for `request`."""
    has_credentials = "authorization" in request.headers or "@" in request.url.split("/")[2]
    # A frame is a page, and pages are often personalized without a Vary header.
    is_personalized = resource_type == "Document" and "cookie" in request.headers
    return request.method == "GET" and not (
        has_credentials or is_personalized or "range" in request.headers
    )


def is_cacheable_response(response: HttpResponse, resource_type: str) -> bool:
    """Return whether `response` may be used for other identities."""
    if (
        response.status >= 500
        or response.status in UNCACHEABLE_STATUSES
        or is_identity_specific(response)
    ):
        return False
    if resource_type not in DYNAMIC_TYPES:
        return True
    cache_control = response.get_header("cache-control").lower()
    is_fresh = bool(re.search(r'(?<![\w-])max-age="?0*[1-9]', cache_control))
    is_public = (
        not re.search("private|no-store", cache_control)
        and _parse_vary_header(response) <= CACHEABLE_VARY_HEADERS
    )
    return is_fresh and is_public


def depends_on_cookies(result: DownloadResult, resource_type: str) -> bool:
    """Return whether other cookies might have produced a different result."""
    if isinstance(result, LoadError):
        return False
    return resource_type == "Document" or result.status != 200 or _varies_by_identity(result)


def build_cache_key(request: HttpRequest) -> str:
    """A cross-origin response may depend on the Origin header, so the key includes it."""
    origin = request.headers.get("origin")
    return (
        f"{origin} {request.url}"
        if origin and not request.url.startswith(f"{origin}/")
        else request.url
    )


def is_identity_specific(result: DownloadResult) -> bool:
    if isinstance(result, LoadError):
        return isinstance(result, ProxyError)
    return bool(result.get_header_values("set-cookie")) or _varies_by_identity(result)


def _varies_by_identity(response: HttpResponse) -> bool:
    return bool(_parse_vary_header(response) & {"cookie", "authorization", "*"})


def _parse_vary_header(response: HttpResponse) -> set[str]:
    return {name.strip() for name in response.get_header("vary").lower().split(",")}


def allows_any_origin(response: HttpResponse) -> bool:
    return response.get_header("access-control-allow-origin") == "*"

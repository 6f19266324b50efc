"""Tasks and assertions that the tests of link discovery share."""

from tests.support.site import Site

LINK_SELECTOR = "a:not([rel=nofollow])"


def build_task(server: Site, *start_paths: str, **fields: object) -> dict:
    """Return a task that follows the links to /page/N, one page at a time in one tab."""
    return {
        "startUrls": [server.build_url(path) for path in start_paths or ["/"]],
        "crawlPurls": [server.build_url(r"/page/[\d+]")],
        "clickableElementsSelector": LINK_SELECTOR,
        "pageFunction": "() => document.title",
        "maxParallelRequests": 1,
    } | fields


def list_write_requests(*sites: Site) -> list[str]:
    requests = (request for server in sites for request in server.requests)
    return [
        f"{request.method} {request.path}"
        for request in requests
        if request.method not in ("GET", "OPTIONS")
    ]

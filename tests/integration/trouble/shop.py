"""A shop whose responses a test can replace for a time."""

import threading
import time

GET_TITLE = "function () { return document.title; }"
UNAVAILABLE = {"status": 503, "body": "<title>Service unavailable</title>"}
MODES = {
    "browser": {},
    "html": {"rendering": "HTML"},
    "auto": {"rendering": "AUTO"},
    "managed": {"managedResources": {}},
}


class Shop:
    """`/` links to each product. With `is_chain`, each page links only to the next."""

    def __init__(self, site, product_count, *, is_chain=False, host="127.0.0.1"):
        self.override = lambda request: None
        """Returns a response in place of the page's own, or None."""
        self.titles = {"/": "Home"} | {f"/p/{n}": f"Product {n}" for n in range(product_count)}
        paths = list(self.titles)
        self._links = {"/": paths[1:]}
        if is_chain:
            self._links = {path: paths[index + 1 : index + 2] for index, path in enumerate(paths)}
        self.server = site(dict.fromkeys(paths, self._build_response), host)
        self.task = {
            "startUrls": [self.server.build_url()],
            "crawlPurls": [self.server.build_url("/p/[.*]")],
            "clickableElementsSelector": "a",
            "pageFunction": GET_TITLE,
        }

    def schedule_outage(self, response, duration_seconds, *, after_request_count):
        lock, start_times = threading.Lock(), []

        def override(request):
            with lock:
                if not start_times and len(self.server.requests) > after_request_count:
                    start_times.append(time.monotonic())
                is_down = start_times and time.monotonic() < start_times[0] + duration_seconds
            return response if is_down else None

        self.override = override

    def _build_response(self, request):
        links = "".join(f'<a href="{path}">Link</a>' for path in self._links.get(request.path, ()))
        return self.override(request) or f"<title>{self.titles[request.path]}</title>{links}"

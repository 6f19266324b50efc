"""The interface between a visit and the loader of its page."""

import itertools
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import ada_url
import orjson

from legacy_crawler.browser.identity_context import IdentityContext
from legacy_crawler.browser.tab import Tab
from legacy_crawler.injected.events import Event, Links, Result
from legacy_crawler.injected.parameters import VisitParameters
from legacy_crawler.model.request import FORM_CONTENT_TYPE, Page
from legacy_crawler.net.headers import build_referer
from legacy_crawler.net.http_client import RedirectCheck
from legacy_crawler.net.identity import Identity
from legacy_crawler.net.messages import HttpRequest, HttpResponse
from legacy_crawler.net.robots import has_nofollow_directive

_ids = itertools.count(1)


@dataclass
class LoadContext:
    """What a loader needs for one page, and where it records the result."""

    page: Page
    identity_context: IdentityContext
    check_redirect: RedirectCheck
    event_handler: Callable[[Event, Tab | None], Awaitable[None]]
    check_status: Callable[[HttpResponse], None]
    """Raises `LoadError` for a response that the page function must not see."""
    referrer: Any = None
    """The linking page's Request object."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """For the document request only. Names are in lower case."""
    supplied_response: HttpResponse | None = None
    """Used in place of downloading the page."""
    keeps_source: bool = False
    """Whether a response that is not HTML needs its body, since the DOM is only a viewer."""
    resource_interval_seconds: float = 0
    """The minimum time between the page's own scripts and API calls, for a rate-limited host."""
    response: HttpResponse | None = None
    """Set by the loader. If the browser downloads it, it has a body only for `keeps_source`."""
    tab: Tab | None = None
    """Set by the loader if it renders the page."""
    id: int = field(default_factory=lambda: next(_ids))

    @property
    def identity(self) -> Identity:
        return self.identity_context.identity

    async def on_event(self, event: Event) -> None:
        await self.event_handler(event, self.tab)

    def build_http_request(self) -> HttpRequest:
        """Return the document request, without the headers that the identity adds."""
        request = self.page.request
        headers = {}
        if request.method == "POST":
            headers["content-type"] = request.content_type or FORM_CONTENT_TYPE
        if request.type == "FormSubmitted" and self.referrer:
            # Servers check these two headers against cross-site request forgery.
            source = ada_url.URL(orjson.loads(orjson.dumps(self.referrer))["loadedUrl"])
            headers["referer"] = build_referer(source, request.url)
            headers |= {"origin": source.origin} if request.method == "POST" else {}
        body = (request.post_data or "").encode()
        return HttpRequest(request.url, {**headers, **self.headers}, request.method, body)

    def get_headers(self, url: str) -> Mapping[str, str]:
        """Return the part of `headers` that is sent to `url` after a redirect or on a reload."""
        is_same_origin = ada_url.URL(url).origin == ada_url.URL(self.page.request.url).origin
        omitted = ("content-type",) if is_same_origin else ("content-type", "authorization")
        return {name: value for name, value in self.headers.items() if name not in omitted}

    def record_response(self, response: HttpResponse) -> None:
        self.response = response
        self.page.response_status = response.status
        self.page.response_headers = response.build_header_object()

    def check_response(self, response: HttpResponse) -> None:
        """Record the response. Raises `LoadError` if the page function must not see it."""
        self.record_response(response)
        self.check_status(response)

    def add_page_parameters(self, parameters: VisitParameters) -> VisitParameters:
        """Return `parameters` with those that are known once the page has loaded."""
        page = self.page
        headers = {name.lower(): value for name, value in (page.response_headers or {}).items()}
        request_object = page.build_request_object() | {"referrer": self.referrer}
        return parameters | {
            "id": self.id,
            "request": orjson.dumps(request_object).decode(),
            "nofollow": has_nofollow_directive(headers.get("x-robots-tag", "")),
            "refresh": headers.get("refresh", ""),
        }


class Loader(Protocol):
    """Handles one page. Call the methods in this order. Any of them may raise `LoadError`."""

    async def load(self) -> None: ...

    async def run_page_function(self, parameters: VisitParameters) -> Result: ...

    async def find_links(self) -> Links: ...

    def close(self) -> None: ...

"""The loader that downloads a page and parses it in the shared tab, without rendering it."""

import re
from dataclasses import replace

import ada_url

from legacy_crawler.browser.transport import Json
from legacy_crawler.injected.events import DocumentCookie, Links, Result, parse_events
from legacy_crawler.injected.parameters import VisitParameters
from legacy_crawler.loaders.base import LoadContext
from legacy_crawler.loaders.memory_budget import MemoryReservation
from legacy_crawler.loaders.page_downloader import PageDownloader
from legacy_crawler.loaders.script_downloader import ScriptDownloader
from legacy_crawler.loaders.shared_tab import SharedTab, encode_script_headers
from legacy_crawler.loaders.shared_tab_provider import SharedTabProvider
from legacy_crawler.model import load_errors
from legacy_crawler.model.fields import is_web_url
from legacy_crawler.model.load_errors import LoadError
from legacy_crawler.model.request import format_timestamp
from legacy_crawler.net.headers import build_referer
from legacy_crawler.net.identity import Identity
from legacy_crawler.net.messages import HttpRequest, HttpResponse

# The media types that a browser displays, and does not download.
DISPLAYED_MEDIA_TYPE = re.compile(
    r"$|text/(?!csv)|image/|application/(.+\+)?(json|xml|javascript)$"
)
# The browser's labels for the Python codecs whose names differ.
CHARSET_LABELS = {
    "big5hkscs": "big5",
    "cp874": "windows-874",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "euc_jp": "euc-jp",
    "iso2022_jp": "iso-2022-jp",
    "iso8859-16": "iso-8859-16",
    "mac-cyrillic": "x-mac-cyrillic",
    "mac-roman": "macintosh",
}


class HtmlLoader:
    response: HttpResponse
    """Set by `load`, or by the caller in place of loading."""

    def __init__(
        self,
        context: LoadContext,
        identity: Identity,
        shared_tabs: SharedTabProvider,
        page_downloader: PageDownloader,
        script_downloader: ScriptDownloader,
    ) -> None:
        self.identity = identity
        self._task = identity.task
        self._context = context
        self._shared_tabs = shared_tabs
        self._page_downloader = page_downloader
        self._script_downloader = script_downloader
        self._reservation = MemoryReservation(page_downloader.memory_budget)
        self._shared_tab: SharedTab | None = None
        self._result = Result()
        self._links: Links | None = None

    async def load(self) -> None:
        context = self._context
        response = await self._page_downloader.download_for_parser(
            context, self.identity, self._reservation
        )
        context.check_response(response)
        _validate_page_response(response)
        self.response = replace(response, url=ada_url.normalize_url(response.url))
        context.page.loaded_url = self.response.url
        context.page.loading_finished_at = format_timestamp()

    async def run_page_function(self, parameters: VisitParameters) -> Result:
        """Also finds the links, which saves a round trip."""
        context = self._context
        shared_tab = self._shared_tab = await self._shared_tabs.get_tab()
        shared_tab.download_handlers[context.id, False] = self._download_for_script
        parameters = context.add_page_parameters(parameters)
        await self._handle_events(
            await shared_tab.begin_visit(parameters, self._build_page_source())
        )
        while self._links is None:
            await self._handle_events(
                await shared_tab.script.call_entry_point("pollEvents", context.id)
            )
        return self._result

    async def find_links(self) -> Links:
        return self._links or Links()

    def close(self) -> None:
        self._reservation.close()
        if self._shared_tab:
            self._shared_tab.download_handlers.pop((self._context.id, False), None)
            if self._links is None:
                self._shared_tab.abandon_visit(self._context.id)

    def _build_page_source(self) -> Json:
        response, identity = self.response, self.identity
        charset, text = _decode_body(response)
        return {
            "url": response.url,
            "mediaType": response.media_type,
            "charset": charset,
            "status": response.status,
            "headers": encode_script_headers(response) if self._task.workers else [],
            "identity": identity.id,
            "cookies": identity.jar.build_cookie_header(response.url, for_scripts=True),
            "userAgent": identity.user_agent,
            "text": text,
        }

    async def _handle_events(self, batch: str) -> None:
        for event in parse_events(batch):
            match event:
                case Result():
                    self._result = event
                case Links():
                    self._links = event
                case DocumentCookie():
                    self.identity.jar.store_cookies(
                        self.response.url, [event.line], from_script=True
                    )
                case _:
                    await self._context.on_event(event)

    async def _download_for_script(
        self, request: HttpRequest, options: Json
    ) -> tuple[HttpResponse, Json]:
        """Send an XHR or fetch of the page function, under the same-origin policy."""
        if not is_web_url(request.url):
            raise LoadError("only http:// and https:// URLs are loaded")
        page_url, jar = self.response.url, self.identity.jar
        origin = ada_url.URL(page_url).origin

        def is_cross_origin(url: str) -> bool:
            return ada_url.URL(url).origin != origin and not self._task.disable_web_security

        jar.store_cookies(page_url, options["cookieLines"], from_script=True)
        is_cors_request = is_cross_origin(request.url)
        headers = {"accept": "*/*", "referer": build_referer(ada_url.URL(page_url), request.url)}
        headers |= {"origin": origin} if is_cors_request or request.method != "GET" else {}
        has_cookies = {"include": True, "omit": False}.get(
            options["credentials"], not is_cors_request
        )
        response = await self._script_downloader.fetch_for_page(
            replace(request, headers={**headers, **request.headers}),
            self.identity if has_cookies else self.identity.copy_without_cookies(),
        )
        allowed_origin = response.get_header("access-control-allow-origin")
        if is_cross_origin(response.url) and allowed_origin not in ("*", origin):
            if options.get("mode") != "no-cors":
                raise LoadError("the other origin does not allow it; see disableWebSecurity")
            response = HttpResponse(request.url, 200, [])
        return response, {"cookies": jar.build_cookie_header(page_url, for_scripts=True)}


def _validate_page_response(response: HttpResponse) -> None:
    if response.status in (204, 205) or (response.status >= 400 and not response.body):
        raise load_errors.build_empty_response_error(response.status)
    is_attachment = response.get_header("content-disposition").lower().startswith("attachment")
    if is_attachment or not DISPLAYED_MEDIA_TYPE.match(response.media_type):
        raise load_errors.build_download_error(response.media_type)


def _decode_body(response: HttpResponse) -> tuple[str, str]:
    """Return the browser's label for the charset, and the decoded body."""
    if response.media_type.startswith("image/") and not response.media_type.endswith("+xml"):
        return "utf-8", ""
    codec, text = response.decode()
    # URLs and forms are never sent as UTF-16.
    return "utf-8" if codec.startswith("utf") else CHARSET_LABELS.get(codec, codec), text
